from dataclasses import replace

import polars as pl
import pytest

import punnet as pn
from tests.rules.naive import listed
from tests.support import spelled

BASKETS = spelled(abcd=3, abc=2, ab=2, cd=1, a=1)


@pytest.mark.parametrize("baskets", [BASKETS, [[ord(item) for item in basket] for basket in BASKETS]])
def test_reloaded_itemsets_answer_a_higher_support(baskets, tmp_path):
    pn.itemsets(baskets, min_count=2).write(tmp_path / "kept.parquet")
    found = pn.rules(pn.load(tmp_path / "kept.parquet"), min_support=0.5, min_confidence=0.7)
    assert sorted(listed(found)) == sorted(listed(pn.rules(baskets, min_count=5, min_confidence=0.7)))
    assert len(found) == 8


@pytest.mark.parametrize(
    ("mined", "same_as"),
    [
        ({"min_count": 4}, {"min_count": 4}),
        ({"min_count": 1, "max_size": 2}, {"min_count": 1, "max_size": 2}),
        ({"min_count": 1, "excluding": "b"}, {"min_count": 1, "excluding": "b"}),
        ({"top": 5}, {"min_count": 6}),
        ({}, {"min_count": 1}),
    ],
)
def test_open_options_come_from_the_itemsets(mined, same_as):
    found = pn.rules(pn.itemsets(BASKETS, **mined))
    assert sorted(listed(found)) == sorted(listed(pn.rules(BASKETS, **same_as)))


@pytest.mark.parametrize(
    ("mined", "asked", "message"),
    [
        ({"min_count": 4}, {"min_count": 3}, "complete only from a count of 4"),
        ({"top": 5}, {"min_count": 5}, "complete only from a count of 6"),
        ({"kind": "closed"}, {}, "only the closed"),
        ({"containing": "a"}, {}, "`containing`"),
        ({"min_size": 2}, {}, "`min_size`"),
        ({"max_size": 1}, {}, "single items"),
        ({"max_size": 2}, {"max_size": 3}, "stop at 2 items"),
        ({"max_size": 2}, {"keep": "essential"}, "stop at 2 items"),
        ({"excluding": "b"}, {"keep": "essential"}, "`excluding`"),
        ({"excluding": "b"}, {"consequent": "b"}, "`excluding`"),
        ({"sort": "items", "top": 3}, {}, "another order"),
        ({}, {"level": "aisle"}, "`level`"),
    ],
)
def test_questions_that_they_cannot_answer(mined, asked, message):
    kept = pn.itemsets(BASKETS, **mined)
    with pytest.raises(pn.PunnetError, match=message):
        pn.rules(kept, **asked)


def test_filtered_itemsets_are_refused():
    with pytest.raises(pn.PunnetError, match="filtered"):
        pn.rules(pn.itemsets(BASKETS).filter(pl.col("count") < 8))


@pytest.mark.parametrize(
    "damage",
    [
        lambda frame: frame.slice(1),
        lambda frame: frame.vstack(frame.tail(1)),
        lambda frame: frame.with_columns(pl.col("count").reverse()),
        lambda frame: frame.with_columns(pl.col("count") * 9),
        lambda frame: frame.with_columns(pl.col("items").list.head(0)),
    ],
)
def test_damaged_itemsets_are_refused(damage):
    findings = pn.itemsets(BASKETS).findings
    with pytest.raises(pn.PunnetError, match="These itemsets"):
        pn.rules(pn.Itemsets(replace(findings, frame=damage(findings.frame))))
