"""Check a result that came from a file, since its numbers go on to kernels that check nothing."""

import polars as pl

from punnet.model.findings import Findings
from punnet.model.labels import Labels
from punnet.writing.schemas import COLUMNS, is_whole, needed_columns, unsound_parameters

_APPLIED_KINDS = ("itemsets", "rules", "dependencies")
"""These go on to `rules`, `recommend` and `evaluate`."""
_OUT_OF_ALL_BASKETS = ("count", "antecedent_count", "consequent_count", "major_count")
_MAY_BE_EMPTY = ("held", "lift", "interest", "contribution", "n_periods", "periods_held")


def check_findings(findings: Findings) -> None:
    """Raise an error, saying what is wrong, unless `findings` is fit to be used."""
    _check_description(findings)
    tables = {**findings.tables, "": findings.frame}
    for name, needed in needed_columns(findings).items():
        _require(name in tables, f"it has no table of {name}")
        _check_table(tables[name], needed, may_have_gaps=name not in ("", "items", "groups", "paths", "group_items"))
    if findings.kind in _APPLIED_KINDS:
        _check_items(findings)
        _check_counts(findings)


def _check_description(findings: Findings) -> None:
    _require(isinstance(findings.kind, str) and findings.kind.isidentifier(), "it names no kind of result")
    _require(is_whole(findings.n_baskets), "its number of baskets is not a count")
    _require(all(isinstance(sentence, str) for sentence in findings.summary), "its summary is not text")
    _require(isinstance(findings.parameters, dict), "its parameters have no names")
    for name in unsound_parameters(dict(findings.parameters)):
        raise ValueError(f"its parameter {name} is not what it should be")


def _check_table(table: pl.DataFrame, needed: list[str], may_have_gaps: bool) -> None:
    for name in needed:
        _require(name in table.columns, f"it has no column {name}")
        if not (may_have_gaps or name.removeprefix("old_") in _MAY_BE_EMPTY or _is_recounted(table, name)):
            _require(not table[name].has_nulls(), f"a row of {name} is empty")
    for column in table:
        if known := COLUMNS.get(column.name.removeprefix("old_").removeprefix("new_")):
            meaning, test = known
            _require(test(column), f"a row of {column.name} is not {meaning}")


def _is_recounted(table: pl.DataFrame, name: str) -> bool:
    """An evaluation has no new figures for a finding that could not be rechecked."""
    return name == "new_lift" or ("held" in table and (name.startswith("new_") or name == "absent"))


def _check_items(findings: Findings) -> None:
    frame, names = findings.frame, findings.tables["items"]["item"]
    _require(names.dtype == pl.String or names.dtype.is_integer(), "its items are neither text nor integers")
    _require(bool((names[1:] > names[:-1]).all()), "its items are out of order")
    if findings.parameters.get("of") == "columns":
        _require(findings.kind == "dependencies" and (frame["items"].list.len() == 2).all(), "a row is no pair")
        return
    lists = [column for column in frame if column.name in ("items", "antecedent", "consequent")]
    if "target" in frame:
        lists.append(frame.select(pl.concat_list("target")).to_series())
    for column in lists:
        sound = column.dtype == pl.List(Labels(names).dtype) and _are_sets(column, names)
        _require(sound, f"a row of {column.name} is not a set of its items")
    if findings.kind == "dependencies":
        sizes = frame["items"].list.len().cast(pl.Int64)
        _require((sizes >= 2).all(), "a dependency has one item")
        _require(frame["cells"].list.len().eq_missing(2.0**sizes).all(), "a table has too few or many cells")


def _check_counts(findings: Findings) -> None:
    frame = findings.frame
    _require("lift" not in frame or not frame["lift"].has_nulls(), "a row of lift is empty")
    _require(findings.n_baskets > 0 or frame.is_empty(), "it has findings but no baskets")
    counts = [findings.tables["items"]["count"], *(frame[name] for name in _OUT_OF_ALL_BASKETS if name in frame)]
    for column in counts:
        _require((column <= findings.n_baskets).all(), f"a row of {column.name} is above the number of baskets")
    if findings.kind == "rules":
        margin = pl.min_horizontal("antecedent_count", "consequent_count")
        _require(frame.select((pl.col("count") <= margin).all()).item(), "its counts disagree")
    if "paths" in findings.tables:
        own = findings.tables.get("group_items", findings.tables["items"])
        _require(findings.tables["paths"].height == own.height, "its paths are not those of its items")
    if "groups" in findings.tables:
        groups = findings.tables["groups"]["group"].cast(pl.String)
        known = frame["group"].cast(pl.String).is_in(groups.implode())
        _require(groups.is_unique().all() and known.all(), "its groups disagree")
    if "group_items" in findings.tables and findings.parameters.get("of") != "columns":
        _require("group" in frame and _fit_their_groups(findings), "its items are not those of its groups")


def _fit_their_groups(findings: Findings) -> bool:
    frame, members = findings.frame, findings.tables["group_items"].select("group", "item")
    names = members["item"].unique().sort()
    if members.is_duplicated().any() or not names.equals(findings.tables["items"]["item"], check_dtypes=True):
        return False
    if members.schema["group"] != frame.schema["group"]:
        return False
    lists = (name for name in ("items", "antecedent", "consequent") if name in frame)
    used = pl.concat(frame.select("group", item=name).explode("item").drop_nulls().unique() for name in lists)
    return used.cast({"item": names.dtype}).join(members, on=members.columns, how="anti").is_empty()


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


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
