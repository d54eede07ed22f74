"""Results made by hand, so that each test knows what a file or a display must hold."""

import math

import polars as pl

from punnet.api.result import Result
from punnet.model.findings import Findings
from punnet.model.labels import Labels

AWKWARD = [
    "=1+1",
    "-2",
    "@x",
    "a,b",
    'say "hi"',
    "back\\slash",
    "two\nlines",
    "\x1b[31m",
    "<r>&</r>",
    "café 茶",
    "007",
]


def result(kind, rows, n_baskets=1000, **parameters):
    lists = [name for name, value in rows[0].items() if isinstance(value, list) or name == "inherited_from"]
    labels = Labels(pl.Series(sorted({item for row in rows for name in lists for item in row[name] or []})))
    frame = pl.DataFrame(rows, infer_schema_length=None).cast(dict.fromkeys(lists, pl.List(labels.dtype)))
    items = labels.to_frame().with_columns(count=pl.lit(n_baskets, pl.Int64))
    return Result(Findings(kind, frame, n_baskets, parameters, ("Made by hand.",), {"items": items}))


def itemsets(*sets, **parameters):
    rows = [{"items": sorted(items), "count": count, "support": count / 1000} for items, count in sets]
    return result("itemsets", rows, **parameters)


def rule(left, right, count=10, left_count=10, right_count=20, **more):
    confidence = count / left_count
    return {
        "antecedent": [left],
        "consequent": [right],
        "count": count,
        "antecedent_count": left_count,
        "consequent_count": right_count,
        "support": count / 1000,
        "confidence": confidence,
        "lift": confidence / (right_count / 1000),
        "conviction": math.inf if confidence == 1 else (1 - right_count / 1000) / (1 - confidence),
        **more,
    }


def dependency(items, log_p=-40.0, count=49, expected=13.0, **more):
    return {
        "items": list(items),
        "direction": "positive" if count > expected else "negative",
        "count": count,
        "expected": expected,
        "lift": count / expected,
        "log_p": log_p,
        "p_adjusted": math.exp(log_p + math.log(100)),
        "major_present": list(items[:2]),
        "major_absent": list(items[2:]),
        "major_count": count,
        "major_expected": expected,
        **more,
    }


def dependencies(*rows, **parameters):
    parameters = {"log_divisors": {"2": math.log(100)}, **parameters}
    return result("dependencies", sorted(rows, key=lambda row: row["log_p"]), **parameters)
