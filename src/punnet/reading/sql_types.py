"""What type each column and quoted value of an SQL expression is meant as, judged by its neighbours.

Columns of a file are all text. `code = '007'` must keep them so, while `code > 7` needs numbers.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import polars as pl

from punnet.errors import PunnetError
from punnet.reading.cells import Kind
from punnet.reading.dates import parse_clocks

_ORDERINGS = {"<", "<=", ">", ">=", "between"}
_COMPARISONS = {"=", "==", "<>", "!=", "<=>", "in", *_ORDERINGS}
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
_DATE_FUNCTIONS = {
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "dayofweek",
    "hour",
    "minute",
    "strftime",
    "date",
}


class Token(NamedTuple):
    kind: str
    """`column`, `text` in quotes, `number`, `word` or `sign`."""
    text: str


def use_of(tokens: Sequence[Token], at: int, content: Kind) -> Kind:
    """How the column at `at` is meant there, given what its `content` looks like."""
    before, after, function = _word(tokens, at - 1), _word(tokens, at + 1), function_round(tokens, at)
    sign_at = at + 1 + (after == "not")
    sign = _word(tokens, sign_at)
    if sign in _TEXT_SIGNS or before in _TEXT_SIGNS or function in _TEXT_FUNCTIONS:
        return "text"
    if content == "clock":
        return "text" if sign in _COMPARISONS and tokens[min(sign_at + 1, len(tokens) - 1)].text == "''" else content
    if content == "date" or function in _DATE_FUNCTIONS or (before, after) == ("from", ")"):
        return "date"
    if content == "other":
        return content
    if sign in _COMPARISONS:
        other_at = sign_at + 1 + (_word(tokens, sign_at + 1) in ("(", "-"))
    else:
        sign, other_at = before, at - 2 if before in _COMPARISONS else -1
    other = _word(tokens, other_at)
    if other == "<text>":
        if _as_time(tokens[other_at].text) and (sign in _ORDERINGS or content == "number"):
            return "date"
        return content if sign in _ORDERINGS else "text"
    if other in ("date", "timestamp"):
        return "date"
    if other in ("true", "false"):
        return "flag"
    if other == "<number>" or _ARITHMETIC & {before, after} or (function in _NUMBER_FUNCTIONS and after == ")"):
        return "number"
    # Mixed codes, such as 536365 and C536379, can be counted and tested for null as they are.
    is_tested = after == "is" and "null" in (_word(tokens, at + 2), _word(tokens, at + 3))
    return "nullable" if is_tested or before == "distinct" or function == "count" else content


def function_round(tokens: Sequence[Token], at: int) -> str:
    """The function whose first argument starts at `at`, if any."""
    return _word(tokens, at - 2) if _word(tokens, at - 1) == "(" else ""


def typed_literal(tokens: Sequence[Token], at: int, uses: Mapping[int, Kind], option: str) -> str:
    """The quoted value at `at`, as a time or a number if it is compared with one. `uses` is by position."""
    literal = tokens[at].text
    # Codes in a long list: there is no need to look for its start.
    if _word(tokens, at - 1) == "," and _as_time(literal) is None and "clock" not in uses.values():
        return literal
    start = _start_of_comparison(tokens, at)
    if _word(tokens, start) in _COMPARISONS:
        other_at = start - 1 - (_word(tokens, start - 1) == "not")
    elif _word(tokens, at + 1) in _COMPARISONS:
        other_at = at + 2
    else:
        return literal
    use, time = uses.get(other_at), _as_time(literal)
    if use == "number" and re.fullmatch(r"'-?\d+(\.\d+)?'", literal):
        return literal[1:-1]
    if use in ("clock", None) and "clock" in uses.values() and not _is_formatted(tokens, other_at):
        if (clock := parse_clocks(pl.Series([literal[1:-1].strip()]))[0]) is not None:
            return f"CAST('{clock:%H:%M:%S.%f}' AS TIME)"
        if use == "clock":
            raise PunnetError(f"In `{option}`, write the time of day {literal} as hours:minutes: '8:30'.")
    if use == "date" and time is None:
        raise PunnetError(f"In `{option}`, write the date {literal} as year-month-day: '2024-03-31'.")
    if time is None or use == "text" or "date" not in uses.values() or _is_formatted(tokens, other_at):
        return literal
    return f"CAST('{time:%Y-%m-%dT%H:%M:%S.%f}' AS TIMESTAMP)"


def compared_with_numbers(tokens: Sequence[Token]) -> Iterator[slice]:
    """Each part of the expression that is compared with a number other than 0."""
    for at in range(len(tokens)):
        for step in (-1, 1) if _word(tokens, at) in _COMPARISONS else ():
            number_at = at - step - step * (_word(tokens, at - step) in ("(", "-"))
            if _word(tokens, number_at) == "<number>" and (
                float(tokens[number_at].text) or _word(tokens, at) == "between"
            ):
                end = _end_of_operand(tokens, at + step, step)
                yield slice(end + 1, at) if step < 0 else slice(at + 1, end)


def _end_of_operand(tokens: Sequence[Token], at: int, step: int) -> int:
    depth = 0
    while word := _word(tokens, at):
        depth += {"(": step, ")": -step}.get(word, 0)
        if depth < 0 or (depth == 0 and word in ("and", "or", "not", "when", "then", "else", ",")):
            break
        at += step
    return at


def _start_of_comparison(tokens: Sequence[Token], at: int) -> int:
    """The place before the value at `at`, or before the list or the range that it is part of."""
    if (_word(tokens, at - 3), _word(tokens, at - 1)) == ("between", "and"):
        return at - 3
    at -= 1
    while _word(tokens, at) in (",", "<text>"):
        at -= 1
    return at - (_word(tokens, at) == "(")


def _is_formatted(tokens: Sequence[Token], at: int) -> bool:
    """Whether the call that ends or starts at `at` makes text."""
    depth = 0
    while _word(tokens, at) == ")" or (depth and at >= 0):
        depth += {")": 1, "(": -1}.get(_word(tokens, at), 0)
        at -= 1
    return _word(tokens, at) in ("strftime", *_TEXT_FUNCTIONS)


def _word(tokens: Sequence[Token], at: int) -> str:
    """A sign or a word in lower case, or the kind of any other token; nothing beyond the ends."""
    if not 0 <= at < len(tokens):
        return ""
    kind, text = tokens[at]
    return text.lower() if kind in ("sign", "word") else f"<{kind}>"


def _as_time(literal: str) -> datetime | None:
    try:
        return datetime.fromisoformat(literal[1:-1]) if re.match(r"'\d{4}-\d\d-\d\d", literal) else None
    except ValueError:
        return None
