"""Numbers and findings in an analyst's words, the same in a terminal, a notebook and a report."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from punnet.words import counted, listed
from punnet.writing.display.page import Page, Row

EVERY_ROW_IN_PYTHON = "`.to_polars()` or `.write(path)` gives every row"
BREAKS = (re.compile(r" (?=(?:vs|=>|<=>|without) )"), re.compile(r" (?=\+ )"))
"""Where a name made here may be broken over lines, the best places first."""

_LEAST_EXACT_P = 1e-300


def number(value: float | None) -> str:
    """As many digits as matter to a reader: 1,204 or 13 or 3.8 or 1.04 or 0.0031."""
    if value is None or math.isnan(value):
        return "-"
    size = abs(value)
    if size == 0 or 9.95 <= size < 1e12:
        return f"{value:,.0f}"
    if 0.095 <= size < 9.95:
        return f"{value:.2f}" if size < 1.95 else f"{value:.1f}"
    return f"{value:.2g}"


def percent(share: float) -> str:
    """Never 0% or 100% unless exactly so."""
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.1%}".replace("100.0", "100") if share >= 0.001 else f"{100 * share:.2g}%"


def any_value(value: Any) -> str:
    """A cell of a column that no display knows."""
    if isinstance(value, list):
        return joined(value)
    if isinstance(value, float) or value is None:
        return number(value)
    return f"{value:,}" if type(value) is int else str(value)


def joined(items: Sequence[Any], between: str = " + ") -> str:
    return between.join(map(str, items))


def cell_name(present: Sequence[Any], absent: Sequence[Any]) -> str:
    """One cell of a contingency table: tea + milk without sugar. Items may have "and" in their names."""
    with_, without = joined(present), listed(absent, "or")
    if not present:
        return f"neither {absent[0]} nor {absent[1]}" if len(absent) == 2 else f"none of {without}"
    return f"{with_} without {without}" if absent else with_


def times(lift: float | None) -> str:
    """How often against expectation, for a table: 3.8x."""
    if lift is None or math.isnan(lift):
        return "-"
    return "never" if lift == 0 else f"{number(lift)}x"


def against_expected(count: int, expected: float, noun: str = "basket") -> str:
    """49 baskets, where 13 would be expected (3.8 times as often)."""
    seen = f"{counted(count, noun)}, where {number(expected)} would be expected"
    return f"{seen} ({number(count / expected)} times as often)" if count and expected else seen


def pair_name(row: Row) -> str:
    """Only two items of one class are called substitutes."""
    if row["direction"] == "positive":
        return joined(row["items"])
    return joined(row["items"], " vs ") + (" (substitutes)" if row.get("same_class") else "")


def clique(members: Sequence[Any], direction: str) -> str:
    """What to add under a pair, the first two `members`, when all of them depend on each other."""
    relation = "go together" if direction == "positive" else "keep apart"
    return f"also {listed(members[2:], most=4)}: all {len(members)} {relation}"


def some_pairs(count: int, adjective: str, example: Row) -> str:
    return f"{counted(count, f'{adjective} pair')}{', such as' if count > 1 else ':'} {pair_name(example)}"


def major_cell(row: Row, noun: str = "basket") -> str:
    """The combination that stands out most in a dependent set."""
    cell = cell_name(row["major_present"], row.get("major_absent", []))
    return f"{cell}: {against_expected(row['major_count'], row['major_expected'], noun)}"


def expected_rate(row: Row) -> float:
    """The rate of a target's value that the test expected where the conditions hold."""
    return float(row["expected"] / row["condition_count"])


def p_value(log_p: float | None) -> str:
    """From its natural logarithm, so that no p is ever shown as 0: 0.012 or 6e-14 or 2e-1444."""
    if log_p is None or not math.isfinite(log_p):
        return "-"
    if log_p >= math.log(0.001):
        return f"{math.exp(min(0, log_p)):.2g}"
    exponent = math.floor(log_p / math.log(10))
    digit = round(math.exp(log_p - exponent * math.log(10)))
    return f"1e{exponent + 1}" if digit == 10 else f"{digit}e{exponent}"


def adjusted_p(row: Row, parameters: Mapping[str, Any]) -> str:
    """A dependency's corrected p, also where the column `p_adjusted` has underflowed."""
    if row.get("p_adjusted") is None or parameters.get("method") == "classic":
        return p_value(row["log_p"])
    if row["p_adjusted"] >= _LEAST_EXACT_P:
        return p_value(math.log(row["p_adjusted"]))
    # Each group of a stream has a divisor of its own.
    log_divisor = None if "group" in row else (parameters.get("log_divisors") or {}).get(str(len(row["items"])))
    return f"<{_LEAST_EXACT_P}" if log_divisor is None else p_value(row["log_p"] + log_divisor)


def meaning_of_p(parameters: Mapping[str, Any]) -> str:
    if parameters.get("method") == "classic":
        return "p is not corrected for the many sets tested, so some of these may be chance."
    if parameters.get("correction") == "fdr":
        return "p is the share of false findings to expect among those at least this strong."
    return "p is how often chance alone would give a finding this strong, allowing for all that was tested."


def rule_name(row: Row, both_ways: bool = False) -> str:
    return f"{joined(row['antecedent'])} {'<=>' if both_ways else '=>'} {joined(row['consequent'])}"


def rule_in_words(row: Row, noun: str = "basket") -> str:
    """of the 17 baskets with rice + sugar, 12 (70.6%) have milk: 2.8 times the rate in all baskets."""
    return (
        f"of the {counted(row['antecedent_count'], noun)} with {joined(row['antecedent'])}, "
        f"{row['count']:,} ({percent(row['confidence'])}) also have {joined(row['consequent'])}: "
        f"{number(row['lift'])} times the rate in all {noun}s."
    )


def basket_noun(parameters: Mapping[str, Any]) -> str:
    """What one basket is to the reader: a basket, a row of a table, a document or a sentence."""
    return str(parameters.get("noun", "basket"))


def footer(page: Page, every_row: str) -> list[str]:
    """How to read the page, and how to get the rows that it leaves out."""
    if not page.n_hidden:
        return list(page.legend)
    return [*page.legend, f"{counted(page.n_hidden, 'more row')} not shown: {every_row}."]
