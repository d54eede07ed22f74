"""What a saved result of each kind must hold, and what each column and parameter must be."""

import math
from collections.abc import Callable
from typing import Any

import polars as pl

from punnet.model.findings import Findings

_NEEDED = {
    "itemsets": {"": "items count support", "items": "item count"},
    "rules": {
        "": "antecedent consequent count antecedent_count consequent_count support confidence lift",
        "items": "item count",
    },
    "dependencies": {
        "": "items direction count expected lift log_p chi2 cells "
        "major_present major_absent major_count major_expected",
        "items": "item count",
    },
    "dependencies of columns": {
        "": "items chi2 degrees_of_freedom cramers_v log_p major_present major_count major_expected",
        "items": "item count",
    },
    "changes": {
        "": "items direction old_count new_count old_expected new_expected old_lift new_lift log_p",
        "items": "item count",
        "new_items": "item",
        "delisted_items": "item",
    },
    "contingency": {
        "": "present absent observed expected interest contribution",
        "items": "item count",
        "tests": "test statistic degrees_of_freedom log_p direction",
    },
    "recommendations": {"": "rank item score because count lift"},
    "evaluation": {"": "held absent"},
}
_NEEDED_IF_PRESENT = {
    "confidences": "given then confidence",
    "groups": "group n_baskets",
    "paths": "path",
    "group_items": "group item count",
}
_GO_TOGETHER = {
    "antecedent": "consequent",
    "base_rate": "base_rate target rate condition_count",
    "periods_held": "n_periods",
}


def needed_columns(findings: Findings) -> dict[str, list[str]]:
    """By the name of each table that must be there. The rows' own is ""."""
    of_columns = " of columns" if findings.parameters.get("of") == "columns" else ""
    by_table = _NEEDED.get(findings.kind + of_columns) or _NEEDED.get(findings.kind, {})
    by_table = by_table | {name: need for name, need in _NEEDED_IF_PRESENT.items() if name in findings.tables}
    needed = {table: columns.split() for table, columns in ({"": ""} | by_table).items()}
    present = findings.frame.columns
    needed[""] += [other for name in present for other in _GO_TOGETHER.get(name, "").split()]
    if findings.kind == "evaluation":
        needed[""] += [f"new_{name[4:]}" for name in present if name.startswith("old_")]
        needed[""] += [name for name in ("old_support", "old_confidence", "old_rate") if name in present]
        needed[""] += ["antecedent" if "antecedent" in present else "items"]
        needed[""] += ["old_count"] if "old_support" in present else []
    if findings.kind in ("itemsets", "rules", "dependencies") and "groups" in findings.tables:
        needed[""] += ["group"]
    return needed


def _is_label(dtype: pl.DataType) -> bool:
    return dtype.is_integer() or dtype in (pl.String, pl.Enum, pl.Categorical)


def _are_lists(column: pl.Series, of: Callable[[pl.DataType], bool], least: int = 0) -> bool:
    return (
        isinstance(column.dtype, pl.List)
        and of(column.dtype.inner)  # type: ignore[arg-type]
        and bool((column.list.len() >= least).all())
        and bool((column.list.len() == column.list.drop_nulls().list.len()).all())
    )


def _are_numbers(low: float, high: float) -> Callable[[pl.Series], bool]:
    """NaN passes: it stands for a ratio of two zeros."""
    return lambda column: column.dtype.is_float() and column.fill_nan(None).is_between(low, high).all()


_COLUMNS: dict[str, tuple[Callable[[pl.Series], bool], str]] = {
    "a set of items": (lambda c: _are_lists(c, _is_label, least=1), "items antecedent consequent because"),
    "a list of items": (
        lambda c: _are_lists(c, _is_label),
        "present absent major_present major_absent inherited_from",
    ),
    "a list of names": (lambda c: _are_lists(c, lambda dtype: dtype == pl.String), "path"),
    "a list of counts": (lambda c: _are_lists(c, lambda dtype: dtype == pl.Int64), "cells"),
    "a name": (lambda c: _is_label(c.dtype), "item code column target group test given then"),
    "a direction": (
        lambda c: c.dtype in (pl.String, pl.Enum) and c.is_in(["positive", "negative"]).all(),
        "direction",
    ),
    "a count": (
        lambda c: c.dtype.is_integer() and c.is_between(0, 2**63 - 1).all(),
        "count antecedent_count consequent_count condition_count major_count observed rank "
        "degrees_of_freedom n_baskets n_customers n_periods periods_held",
    ),
    "a share": (_are_numbers(0, 1 + 1e-9), "support confidence score rate base_rate p_adjusted cramers_v"),
    "a number": (
        _are_numbers(-math.inf, math.inf),
        "expected major_expected major_interest lift interest contribution chi2 statistic extra_value",
    ),
    "the logarithm of a chance": (_are_numbers(-math.inf, 1e-6), "log_p"),
    "true or false": (lambda c: c.dtype == pl.Boolean, "held same_class symmetric"),
}
COLUMNS = {name: (meaning, test) for meaning, (test, names) in _COLUMNS.items() for name in names.split()}
"""Each known column's meaning, and a test of the values that are there. `old_` and `new_` change neither."""


def is_whole(value: object) -> bool:
    return type(value) is int and 0 <= value < 2**63


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e308


def _list_of(*kinds: type) -> Callable[[Any], bool]:
    return lambda value: type(value) is list and all(type(each) in kinds for each in value)


def _named(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: type(value) is dict and all(map(test, value.values()))


def unsound_parameters(parameters: dict[str, Any]) -> list[str]:
    return [
        name
        for test, names in _PARAMETERS
        for name in names.split()
        if name in parameters and not (test(parameters[name]) or (parameters[name] is None and name not in _NEVER_NONE))
    ]


_NEVER_NONE = ("alpha", "control", "by_group")
_PARAMETERS: list[tuple[Callable[[Any], bool], str]] = [
    (is_whole, "min_count min_size max_size top least_count complete_from"),
    (lambda value: _is_number(value) and 0 <= value <= 1, "alpha min_support min_confidence"),
    (_is_number, "phi"),
    (lambda value: _is_number(value) or value == math.inf, "min_lift"),
    (lambda value: type(value) is str, "sort noun of method correction keep kind"),
    (_list_of(str), "control"),
    (_list_of(str, int), "containing excluding items"),
    (_named(_is_number), "log_divisors"),
    (_named(lambda own: type(own) is dict and not unsound_parameters(own)), "by_group"),
]
