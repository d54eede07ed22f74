"""Check a result that came from a file, since its numbers go on to kernels that check nothing."""

import polars as pl

from punnet.model.findings import Findings
from punnet.model.labels import Labels

_ITEMS, _COUNT, _NUMBER = "a list of items", "a count", "a number"
_REQUIRED = {
    "itemsets": {"items": _ITEMS, "count": _COUNT, "support": _NUMBER},
    "rules": {
        **dict.fromkeys(["antecedent", "consequent"], _ITEMS),
        **dict.fromkeys(["count", "antecedent_count", "consequent_count"], _COUNT),
        **dict.fromkeys(["support", "confidence", "lift"], _NUMBER),
    },
    "dependencies": {
        "items": _ITEMS,
        "count": _COUNT,
        **dict.fromkeys(["expected", "lift", "log_p"], _NUMBER),
    },
}
_REQUIRED_OF_COLUMNS = {"major_count": _COUNT, **dict.fromkeys(["chi2", "cramers_v", "log_p"], _NUMBER)}
_WHOLE_PARAMETERS = ("min_count", "min_size", "max_size", "top")


def check_findings(findings: Findings) -> None:
    """Raise an error, saying what is wrong, unless `findings` is fit to be used."""
    _check_description(findings)
    of_columns = findings.parameters.get("of") == "columns"
    required = _REQUIRED_OF_COLUMNS if of_columns else _REQUIRED.get(findings.kind, {})
    item_type = _item_type(findings) if _ITEMS in required.values() else pl.Null()
    for name, meaning in required.items():
        _require(name in findings.frame.columns, f"it has no column {name}")
        column = findings.frame[name]
        if meaning == _ITEMS:
            sound = column.dtype == pl.List(item_type) and _are_sets(column, findings.tables["items"]["item"])
        else:
            sound = _are_counts(column, findings.n_baskets) if meaning == _COUNT else column.dtype.is_float()
        _require(sound, f"a row of {name} is not {meaning}")
    if findings.kind == "rules":
        margin = pl.min_horizontal("antecedent_count", "consequent_count")
        _require(findings.frame.select((pl.col("count") <= margin).all()).item(), "its counts disagree")


def _check_description(findings: Findings) -> None:
    _require(isinstance(findings.kind, str) and findings.kind.isidentifier(), "it names no kind of result")
    _require(_is_whole(findings.n_baskets), "its number of baskets is not a count")
    _require(all(isinstance(sentence, str) for sentence in findings.summary), "its summary is not text")
    _require(isinstance(findings.parameters, dict), "its parameters have no names")
    for name in _WHOLE_PARAMETERS:
        value = findings.parameters.get(name)
        _require(value is None or _is_whole(value), f"its parameter {name} is not a count")


def _item_type(findings: Findings) -> pl.DataType:
    """The type that the table of items, once checked, gives to an item in a row."""
    _require("items" in findings.tables, "it has no table of items")
    names, counts = findings.tables["items"]["item"], findings.tables["items"]["count"]
    _require(names.dtype == pl.String or names.dtype.is_integer(), "its items are neither text nor integers")
    _require(not names.has_nulls() and bool((names[1:] > names[:-1]).all()), "its items are out of order")
    _require(_are_counts(counts, findings.n_baskets), "an item's count is not a count")
    return Labels(names).dtype


def _are_sets(lists: pl.Series, names: pl.Series) -> bool:
    """Whether each list holds known items, at least one, in strictly ascending order."""
    if lists.has_nulls() or (lists.list.len() == 0).any():
        return False
    if lists.is_empty():
        return True
    items = lists.explode()
    if items.has_nulls() or (names.dtype.is_integer() and not items.is_in(names.implode()).all()):
        return False
    values = items.to_physical().to_numpy()
    ascends = values[1:] > values[:-1]
    ascends[lists.list.len().cast(pl.Int64).cum_sum().to_numpy()[:-1] - 1] = True
    return bool(ascends.all())


def _are_counts(column: pl.Series, n_baskets: int) -> bool:
    return (
        column.dtype.is_integer()
        and not column.has_nulls()
        and column.cast(pl.Int64).is_between(0, n_baskets).all()
    )


def _is_whole(value: object) -> bool:
    return type(value) is int and 0 <= value < 2**63


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
