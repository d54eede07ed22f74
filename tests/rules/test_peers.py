"""The same answers as an independent miner, set for set and rule for rule."""

import pytest

import punnet as pn
from tests.itemsets.naive import listed as listed_sets
from tests.rules.naive import listed as listed_rules
from tests.support import data_file

fim = pytest.importorskip("fim")


def lists_of(name):
    return [list(map(int, line.split())) for line in data_file(name).read_text(encoding="ascii").splitlines()]


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@pytest.mark.parametrize(("name", "min_count"), [("fimi/chess.dat", 2300), ("fimi/T40I10D10K.dat", 130)])
def test_itemsets_equal_pyfims(name, min_count, kind):
    lists = lists_of(name)
    theirs = fim.eclat(lists, target="s" if kind == "all" else kind[0], supp=-min_count)
    ours = listed_sets(pn.itemsets(lists, min_count=min_count, kind=kind))
    assert sorted(ours) == sorted((tuple(sorted(items)), count) for items, count in theirs)


def test_rules_equal_pyfims():
    lists = lists_of("fimi/chess.dat")
    theirs = fim.eclat(lists, target="r", supp=-2700, conf=93.7, zmin=2, report="ab", mode="o")
    ours = {rule: counts[:2] for rule, counts in listed_rules(pn.rules(lists, min_count=2700, min_confidence=0.937))}
    assert ours == {(tuple(sorted(x)), (y,)): (count, x_count) for y, x, count, x_count in theirs}
