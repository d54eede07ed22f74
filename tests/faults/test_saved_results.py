"""A saved result with a good seal and unsound content is refused, or works."""

import math
import random
from contextlib import suppress
from dataclasses import replace
from functools import cache

import polars as pl
import pytest

import punnet as pn
from punnet.api.result import Result
from tests.support import spelled

OLD = spelled(ab=40, abd=7, c=50, cd=3)
NEW = spelled(ac=40, abe=7, b=50, ce=3)
PARITY = spelled(abc=60, a=60, b=60, c=60)
TABLE = pl.DataFrame({"x": list("aabb") * 30, "y": list("ccdd") * 30, "z": list("efg") * 40})
N_SPOILT = 40


@cache
def table():
    return pn.read(TABLE, layout="table")


@cache
def stream():
    catalogue = pl.DataFrame({"item": list("abcde"), "aisle": list("xxyyy")})
    return pn.Stream(pn.Taxonomy.read(catalogue, item="item", levels=["aisle"])).update(OLD)


KINDS = {
    "itemsets": lambda: pn.itemsets(OLD, min_count=2),
    "rules": lambda: pn.rules(OLD, min_count=2),
    "dependencies": lambda: pn.dependencies(OLD),
    "triples": lambda: pn.dependencies(PARITY, control="none"),
    "columns": lambda: pn.dependencies(table(), of="columns"),
    "target": lambda: pn.dependencies(table(), target="y"),
    "groups": lambda: pn.dependencies(stream()),
    "changes": lambda: pn.compare(OLD, NEW),
    "contingency": lambda: pn.contingency(OLD, ["a", "b"]),
    "recommendations": lambda: pn.dependencies(OLD).recommend([["a"], ["b", "d"]]),
    "evaluation": lambda: pn.dependencies(OLD).evaluate(NEW),
    "evaluation of rules": lambda: pn.rules(OLD, min_count=2).evaluate(NEW),
    "evaluation of itemsets": lambda: pn.itemsets(OLD, min_count=2).evaluate(NEW),
    "recommendations by rules": lambda: pn.rules(OLD, min_count=2).recommend([["a"], ["b", "d"]]),
    "evaluation of columns": lambda: pn.dependencies(table(), of="columns").evaluate(table()),
    "evaluation of a target": lambda: pn.dependencies(table(), target="y").evaluate(table()),
}
ODD_VALUES = [None, -1, 0, 2**62, 2**70, 0.5, math.nan, math.inf, "x", "columns", [], ["x"], [[]], {"2": "x"}]


def spoilt_columns(column):
    yield from (column.shift(1), column.clear(len(column)), column.reverse())
    yield from (pl.Series([value] * len(column)) for value in ("x", 1, 1.5, True, ["x"], [9]))
    if column.dtype.is_float():
        yield from (column * 0 + value for value in (0, -1, 1e300, math.nan, math.inf, -math.inf))
    elif column.dtype.is_integer():
        yield from (column * 0, column.cast(pl.Int64) * 0 - 1, column.cast(pl.Int64) + 2**62)
    elif column.dtype == pl.List:
        yield from (column.list.head(0), column.list.head(1), column.list.shift(1), column.list.concat(column))


def spoilt_tables(frame):
    yield "no rows", frame.clear()
    yield "rows twice", pl.concat([frame, frame])
    for column in frame:
        yield f"no {column.name}", frame.drop(column.name)
        for spoilt in spoilt_columns(column) if frame.height else ():
            yield f"{column.name} = {spoilt.to_list()[:2]}", frame.with_columns(spoilt.alias(column.name))


def spoilt_findings(findings):
    for how, frame in spoilt_tables(findings.frame):
        yield how, replace(findings, frame=frame)
    for name, side in findings.tables.items():
        yield f"no {name}", replace(findings, tables={k: v for k, v in findings.tables.items() if k != name})
        for how, frame in spoilt_tables(side):
            yield f"{name}: {how}", replace(findings, tables={**findings.tables, name: frame})
    for value in ODD_VALUES:
        yield f"n_baskets = {value}", replace(findings, n_baskets=value)
        for name in dict.fromkeys([*findings.parameters, "of", "sort", "top", "by_group", "within"]):
            yield f"{name}: {value}", replace(findings, parameters={**findings.parameters, name: value})
    for kind in ("itemsets", "rules", "dependencies", "changes", "contingency", "evaluation", "stream"):
        yield f"kind = {kind}", replace(findings, kind=kind)


def uses(result, folder):
    yield from (result.__repr__, result._repr_html_, lambda: result.write(folder / "out.csv"))
    if hasattr(result, "recommend"):
        yield lambda: repr(result.recommend(["a", "x=a"]))
    if hasattr(result, "evaluate"):
        data = table() if result.parameters.get("noun") == "row" else NEW
        yield lambda: repr(result.evaluate(stream() if "groups" in result.findings.tables else data))
    if isinstance(result, pn.Itemsets):
        yield lambda: repr(pn.rules(result))


def is_refused(findings, folder):
    """Whether loading refuses it. If not, each use may refuse it too, and fail in no other way."""
    Result(findings).write(folder / "saved.parquet")
    try:
        loaded = pn.load(folder / "saved.parquet")
    except pn.PunnetError:
        return True
    for use in uses(loaded, folder):
        with suppress(pn.PunnetError):
            use()
    return False


@pytest.mark.parametrize("kind", KINDS)
def test_spoilt_content_is_refused_or_harmless(kind, tmp_path):
    sound = KINDS[kind]().findings
    assert sound.frame.height
    assert not is_refused(sound, tmp_path)
    assert not is_refused(replace(sound, frame=sound.frame.clear()), tmp_path)
    chosen = random.Random(kind).sample(list(spoilt_findings(sound)), N_SPOILT)
    assert sum(is_refused(findings, tmp_path) for _, findings in chosen) >= 5
