"""Users' SQL: one expression over a table's columns, with no way to reach anything else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import polars as pl

from punnet.errors import PunnetError
from punnet.model.rows import Ids
from punnet.reading.cells import Cells, Kind
from punnet.reading.limits import MAX_SQL_TOKENS
from punnet.reading.names import find_column, match_column, shortened

_TOKEN = re.compile(
    r"""\s*(?:(?P<text>'(?:[^']|'')*')|(?P<quoted>"(?:[^"]|"")*"|`[^`]*`)"""
    r"""|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!\w))|(?P<word>\w+)"""
    r"""|(?P<sign><=>|<=|>=|<>|!=|==|\|\||::|!?~\*?|[-+*/%<>=(),])|(?P<other>\S))"""
)
# Polars runs a subquery, and opens any file that it names, while it parses.
_QUERY_WORDS = {"select", "table", "with", "values", "join", "union", "lateral"}
_KEYWORDS = {"and", "or", "not", "in", "is", "null", "true", "false", "like", "ilike", "between", "as"}
_KEYWORDS |= {"case", "when", "then", "else", "distinct", "from", "where"}
_COMPARISONS = {"=", "==", "<>", "!=", "<=>", "<", "<=", ">", ">=", "in", "between"}
_ARITHMETIC = {"+", "-", "*", "/", "%"}
_TEXT_SIGNS = {"like", "ilike", "rlike", "regexp", "~", "~*", "!~", "!~*", "||"}
_TEXT_FUNCTIONS = {"lower", "upper", "length", "char_length", "left", "right", "substr", "substring", "trim"}
_TEXT_FUNCTIONS |= {
    "ltrim",
    "rtrim",
    "starts_with",
    "ends_with",
    "regexp_like",
    "replace",
    "concat",
    "strpos",
}
_TEXT_FUNCTIONS |= {"split_part", "strptime", "initcap", "reverse"}
_NUMBER_FUNCTIONS = {"sum", "avg", "abs", "round", "floor", "ceil", "median", "stddev", "ln", "sqrt"}
_DATE_FUNCTIONS = {"year", "quarter", "month", "week", "day", "dayofweek", "hour", "minute", "strftime"}
_GROUP = "basket"


class Token(NamedTuple):
    kind: str
    """`column`, or a group of `_TOKEN`."""
    text: str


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
        if len(found) > MAX_SQL_TOKENS:
            raise PunnetError(f"`{option}` passes the limit of {MAX_SQL_TOKENS:,} words and signs.")
        sql = cls(source, option, [_resolved(found, at, columns, option) for at in range(len(found))])
        sql._check_names(columns)
        return sql

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(token.text for token in self.tokens if token.kind == "column"))

    def evaluate(self, cells: Cells, baskets: Ids | None = None, wanted: Kind | None = None) -> pl.Series:
        """A value for each row. With `baskets`, functions such as `sum` run over each row's basket."""
        kinds = {column: cells.kind(column) for column in self.columns}
        inputs: dict[str, pl.Series] = {}
        words, compared = [], None
        for at, token in enumerate(self.tokens):
            if token.kind == "column":
                compared = (wanted if len(self.tokens) == 1 else None) or self._use(at, kinds[token.text])
                words.append(name := f"{compared}_{self.columns.index(token.text)}")
                if name not in inputs:
                    read = {"number": cells.numbers, "date": cells.dates, "text": cells.text}
                    inputs[name] = read.get(compared, cells.raw)(token.text)
            elif token.kind == "text" and "date" in (compared, *kinds.values()):
                words.append(self._date_or_text(at, compared))
            else:
                words.append(token.text)
        frame = pl.DataFrame(inputs or None, height=len(cells))
        expression = self._expression(words)
        if baskets is not None:
            frame, expression = frame.with_columns(pl.Series(_GROUP, baskets)), expression.over(_GROUP)
        try:
            return frame.with_columns(expression.alias("result")).get_column("result")
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise self._failure(error) from None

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
        try:
            return pl.sql_expr(" ".join(words))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise self._failure(error) from None

    def _failure(self, error: BaseException) -> PunnetError:
        reason = re.sub(r" at Line: \d+, Column: \d+", "", str(error).strip().partition("\n")[0])[:200]
        return PunnetError(
            f"Cannot work out `{self.option}` {shortened(self.source, 200)}: {reason}. In SQL, text goes in "
            "'single quotes', and a column name with spaces in \"double quotes\"."
        )

    def _word(self, at: int) -> str:
        """A sign or a word in lower case, or the kind of any other token; nothing beyond the ends."""
        if not 0 <= at < len(self.tokens):
            return ""
        kind, text = self.tokens[at]
        return text.lower() if kind in ("sign", "word") else f"<{kind}>"

    def _use(self, at: int, kind: Kind) -> Kind:
        """How the column at `at` is meant there: `code = '007'` is text, though the column is all digits."""
        before, after = self._word(at - 1), self._word(at + 1)
        function = self._word(at - 2) if before == "(" else ""
        ahead = at + 1 + (after == "not")
        sign = self._word(ahead)
        if sign in _TEXT_SIGNS or before in _TEXT_SIGNS or function in _TEXT_FUNCTIONS:
            return "text"
        if kind == "date" or function in _DATE_FUNCTIONS or (before, after) == ("from", ")"):
            return "date"
        if kind == "other":
            return kind
        if sign in _COMPARISONS:
            other = ahead + 1 + (self._word(ahead + 1) in ("(", "-"))
        else:
            sign, other = before, at - 2 if before in _COMPARISONS else -1
        if self._word(other) == "<text>":
            if _as_time(self.tokens[other].text) and kind == "number":
                return "date"
            ordered = sign in ("<", "<=", ">", ">=", "between")
            return kind if ordered else "text"
        if self._word(other) in ("true", "false"):
            return "other"
        counted = self._word(other) == "<number>" or (function in _NUMBER_FUNCTIONS and after == ")")
        if counted or _ARITHMETIC & {before, after}:
            return "number"
        # Mixed codes, such as 536365 and C536379, can be counted and tested for null as they are.
        return (
            "text"
            if (after == "is" and kind != "number") or before == "distinct" or function == "count"
            else kind
        )

    def _date_or_text(self, at: int, compared: Kind | None) -> str:
        """A quoted literal, as a time if it is one that a date column is compared with."""
        literal = self.tokens[at].text
        start = at - 1
        while self._word(start) in ("(", ",", "<text>", "and"):
            start -= 1
        if self._word(start) not in _COMPARISONS and self._word(at + 1) not in _COMPARISONS:
            return literal
        beside = self._word(start - 1 - (self._word(start - 1) == "not"))
        if compared == "date" and beside == "<column>" and not _as_time(literal):
            raise PunnetError(
                f"In `{self.option}`, write the date {literal} as year-month-day: '2024-03-31'."
            )
        time = _as_time(literal)
        is_formatted = any(token.text.lower() == "strftime" for token in self.tokens)
        if time is None or (compared == "text" and beside == "<column>") or (is_formatted and beside == ")"):
            return literal
        return f"CAST('{time:%Y-%m-%dT%H:%M:%S.%f}' AS TIMESTAMP)"


def _as_time(literal: str) -> datetime | None:
    try:
        return datetime.fromisoformat(literal[1:-1]) if re.match(r"'\d{4}-\d\d-\d\d", literal) else None
    except ValueError:
        return None


def _resolved(tokens: Sequence[Token], at: int, columns: Sequence[str], option: str) -> Token:
    kind, text = tokens[at]
    before = tokens[at - 1].text.lower() if at else ""
    after = tokens[at + 1] if at + 1 < len(tokens) else Token("", "")
    word = text.lower()
    if kind == "other":
        advice = (
            "Close the quote." if text in "'\"`" else 'Put a column name that holds it in "double quotes".'
        )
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
