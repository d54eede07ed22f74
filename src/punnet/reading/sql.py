"""Users' SQL: one expression over a table's columns, with no way to reach anything else."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.rows import Ids
from punnet.reading.cells import Cells, Kind
from punnet.reading.limits import MAX_SQL_OPERATIONS
from punnet.reading.names import find_column, match_column
from punnet.reading.sql_types import Token, compared_with_numbers, function_round, typed_literal, use_of
from punnet.words import shortened

_TOKEN = re.compile(
    r"""\s*(?:(?P<text>'(?:[^']|'')*')|(?P<quoted>"(?:[^"]|"")*"|`[^`]*`)"""
    r"""|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!\w))|(?P<word>\w+)"""
    r"""|(?P<sign><=>|<=|>=|<>|!=|==|\|\||::|!?~\*?|[-+*/%<>=(),])|(?P<other>\S))"""
)
# Polars runs a subquery, and opens any file that it names, while it parses.
_QUERY_WORDS = {"select", "table", "with", "values", "join", "union", "lateral"}
_KEYWORDS = {"and", "or", "not", "in", "is", "null", "true", "false", "like", "ilike", "between", "as"}
_KEYWORDS |= {"case", "when", "then", "else", "distinct", "from", "where"}
_AGGREGATE = re.compile(
    r"sum|total|avg|min|max|count|median|stdd?ev\w*|(co)?var(iance|_\w+)?|corr|quantile\w*|approx_\w+|first|last"
    r"|\w+_value|\w*agg|group_concat|bool_\w+|every|row_number"
)
_GROUP = "basket"


@dataclass(frozen=True)
class Sql:
    """An expression whose names have been matched to columns.

    Polars never sees the user's text, only these tokens spelled out again, so it cannot read them otherwise.
    """

    source: str
    option: str
    tokens: Sequence[Token]

    @classmethod
    def parse(cls, source: str, columns: Sequence[str], option: str) -> "Sql":
        """`source` may also be just a column's name, with no quotes whatever it holds."""
        if (column := match_column(source, columns)) is not None:
            return cls(source, option, [Token("column", column)])
        found = [Token(str(m.lastgroup), m[str(m.lastgroup)]) for m in _TOKEN.finditer(source.rstrip())]
        tokens = [_resolved(found, at, columns, option) for at in range(len(found))]
        if sum(kind in ("sign", "word") and text != "," for kind, text in tokens) > MAX_SQL_OPERATIONS:
            raise PunnetError(
                f"`{option}` passes the limit of {MAX_SQL_OPERATIONS} operations. For many values, use IN."
            )
        sql = cls(source, option, tokens)
        sql._check_names(columns)
        return sql

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(token.text for token in self.tokens if token.kind == "column"))

    def check_needs_no_other_basket(self) -> None:
        """A stream and Spark see some baskets at a time, so an average or a window would be of those alone."""
        words = [text.lower() for kind, text in self.tokens if kind == "word"]
        if "over" in words or (self.option == "where" and any(map(_AGGREGATE.fullmatch, words))):
            raise PunnetError(
                f"`{self.option}` {shortened(self.source, 200)} has a window or an aggregate that may look at all "
                "rows at once, which neither a stream nor Spark can do. Work out that figure first, or filter the "
                "rows beforehand."
            )

    def evaluate(self, cells: Cells, baskets: Ids | None = None, wanted: Kind | None = None) -> pl.Series:
        """A value for each row. With `baskets`, functions such as `sum` run over each row's basket."""
        frame, expression = self._bound(cells, wanted)
        if baskets is not None:
            frame, expression = frame.with_columns(pl.Series(_GROUP, baskets)), expression.over(_GROUP)
        with self._failures():
            return frame.with_columns(expression.alias("result")).get_column("result")

    def of_no_rows(self, cells: Cells) -> object:
        """The value for an empty basket, such as 0 for `count(*)`; None if there is none."""
        frame, expression = self._bound(cells.take(np.empty(0, np.int64)), None)
        with self._failures():
            return frame.select(expression).to_series().first()

    def _bound(self, cells: Cells, wanted: Kind | None) -> tuple[pl.DataFrame, pl.Expr]:
        """The columns, each typed as it is used, and the expression over them."""
        kinds = {column: cells.kind(column) for column in self.columns}
        words, inputs, uses = [token.text for token in self.tokens], {}, {}
        for at, (kind, column) in enumerate(self.tokens):
            if kind == "column":
                uses[at] = wanted if wanted and len(words) == 1 else use_of(self.tokens, at, kinds[column])
                words[at] = f"{uses[at]}_{self.columns.index(column)}"
                if words[at] not in inputs:
                    inputs[words[at]] = cells.typed(column, uses[at])
                if function_round(self.tokens, at) == "date":
                    words[at - 2], words[at] = "CAST", f"{words[at]} AS DATE"
        for at, token in enumerate(self.tokens):
            if token.kind == "text":
                words[at] = typed_literal(self.tokens, at, uses, self.option)
        frame = pl.DataFrame(inputs or None, height=len(cells))
        if {"date", "clock"} & {*uses.values()} or pl.Duration in frame.dtypes:
            self._check_units(frame, words)
        return frame, self._expression(words)

    def _check_units(self, frame: pl.DataFrame, words: Sequence[str]) -> None:
        """Polars would take a number beside a length of time for microseconds."""
        for part in compared_with_numbers(self.tokens):
            with suppress(pl.exceptions.PolarsError):  # A part that is no expression by itself.
                if frame.clear().select(pl.sql_expr(" ".join(words[part]))).dtypes == [pl.Duration]:
                    raise PunnetError(
                        f"`{self.option}` compares a length of time with a bare number. "
                        "Give its unit, as in interval '3 days'."
                    )

    def _check_names(self, columns: Sequence[str]) -> None:
        """Refuse, before any reading, bad syntax and names that are not columns."""
        words = ["_" if token.kind == "column" else token.text for token in self.tokens]
        for name in self._expression(words).meta.root_names():
            if name != "_":
                try:
                    find_column(name, columns, self.option)
                except PunnetError as error:
                    raise PunnetError(f"{error} In SQL, text goes in 'single quotes'.") from None

    def _expression(self, words: Sequence[str]) -> pl.Expr:
        with self._failures():
            return pl.sql_expr(" ".join(words))

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            reason = re.sub(r" at Line: \d+, Column: \d+", "", str(error).strip().partition("\n")[0])[:200]
            raise PunnetError(
                f"Cannot work out `{self.option}` {shortened(self.source, 200)}: {reason}. In SQL, text goes "
                "in 'single quotes', and a column name with spaces in \"double quotes\"."
            ) from None


def _resolved(tokens: Sequence[Token], at: int, columns: Sequence[str], option: str) -> Token:
    kind, text = tokens[at]
    before = tokens[at - 1].text.lower() if at else ""
    after = tokens[at + 1] if at + 1 < len(tokens) else Token("", "")
    word = text.lower()
    if kind == "other":
        advice = "Close the quote." if text in "'\"`" else 'Put a column name that holds it in "double quotes".'
        raise PunnetError(f"`{option}` cannot have {text!r} there. {advice}")
    if kind == "quoted":
        try:
            return Token("column", find_column(text[1:-1].replace('""', '"'), columns, option))
        except PunnetError as error:
            raise PunnetError(f"{error} In SQL, text goes in 'single quotes'.") from None
    if kind != "word":
        return tokens[at]
    is_syntax = (
        word in _KEYWORDS
        or before in ("as", "::")
        or after.text == "("
        or after.kind == "text"  # DATE '2024-03-31'
        or (after.text.lower() == "from" and before == "(")  # EXTRACT(month FROM ...)
        or (word == "end" and any(token.text.lower() == "case" for token in tokens))
    )
    if not is_syntax and (column := match_column(text, columns)) is not None:
        return Token("column", column)
    if word in _QUERY_WORDS or (word, before) == ("from", "(") or re.match("(read|scan)_|columns$", word):
        raise PunnetError(f"`{option}` takes one expression over the columns, so it cannot have {text!r}.")
    return tokens[at]
