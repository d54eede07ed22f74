from itertools import combinations

import polars as pl
import pytest

import punnet as pn
from tests.itemsets.naive import listed
from tests.support import data_file, spelled

FORTY = [list(range(40))]


def words(itemsets):
    return {"".join(items): count for items, count in listed(itemsets)}


@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        (spelled(pq=7, r=93), {"min_support": 0.07}, {"p": 7, "q": 7, "pq": 7, "r": 93}),
        ([["p", "p", "q"], ["q"]], {"min_count": 1}, {"p": 1, "q": 2, "pq": 1}),
        (spelled(xy=1, xz=1, z=2), {"min_count": 1, "kind": "maximal"}, {"xy": 1, "xz": 1}),
        (spelled(xyz=3), {"min_count": 1, "kind": "closed"}, {"xyz": 3}),
        (spelled(xyz=3, x=1), {"min_count": 1, "kind": "closed", "max_size": 2}, {"x": 4}),
        (spelled(xyz=3), {"min_count": 1, "kind": "closed", "excluding": "z"}, {"xy": 3}),
    ],
)
def test_small_cases(baskets, options, expected):
    assert words(pn.itemsets(baskets, **options)) == expected


def test_support_is_one_exact_division():
    assert pn.itemsets(spelled(p=7, r=93), min_count=1, containing="p").to_polars()["support"][0] == 0.07


@pytest.mark.parametrize("options", [{"min_count": 3}, {"min_count": 10**30}, {"min_size": 10**30}])
def test_nothing_frequent_keeps_the_columns(options):
    baskets = spelled(pq=2)
    empty = pn.itemsets(baskets, **options)
    assert len(empty) == 0
    assert empty.to_polars().schema == pn.itemsets(baskets, min_count=1).to_polars().schema


@pytest.mark.parametrize(("size", "n_sets"), [(5, 31), (11, 2047)])
def test_every_subset_of_one_basket(size, n_sets):
    assert len(pn.itemsets([list(range(size))] * 2, min_count=1)) == n_sets


@pytest.mark.parametrize("size", [40, 5000])
def test_one_long_basket(size):
    baskets = [list(range(size))]
    for kind in ("closed", "maximal"):
        assert listed(pn.itemsets(baskets, min_count=1, kind=kind)) == [(tuple(range(size)), 1)]
    for options in ({}, {"max_size": 20}):
        with pytest.raises(pn.PunnetError, match=r"`max_results`.*`max_size`.*closed"):
            pn.itemsets(baskets, min_count=1, **options)


def test_limits_prune_a_long_basket():
    assert len(pn.itemsets(FORTY, min_count=1, max_size=3)) == 40 + 780 + 9880
    assert len(pn.itemsets(FORTY, min_count=1, min_size=38)) == 780 + 40 + 1
    assert len(pn.itemsets(FORTY, min_count=1, containing=range(35))) == 32


def test_first_look_at_a_long_basket():
    found = pn.itemsets(FORTY)
    assert [len(items) for items, _ in listed(found)] == [1] * 40 + [2] * 780 + [3] * 180
    assert "first look" in " ".join(found.summary)


def test_max_results_is_exact():
    assert len(pn.itemsets(spelled(abcde=1), min_count=1, max_results=31)) == 31
    with pytest.raises(pn.PunnetError, match="max_results"):
        pn.itemsets(spelled(abcde=1), min_count=1, max_results=30)


def test_large_and_many_labels():
    found = pn.itemsets([[3_000_000_000, i] for i in range(70_000)], min_count=1)
    assert len(found) == 140_001
    assert listed(found.filter(count=70_000)) == [((3_000_000_000,), 70_000)]


def test_a_column_stands_for_its_values():
    table = pn.read(pl.DataFrame({"size": ["s", "l"], "colour": ["red", "red"]}), layout="table")
    assert words(pn.itemsets(table, min_count=1, containing=["size", "colour"])).keys() == {
        "colour=redsize=s",
        "colour=redsize=l",
    }
    assert words(pn.itemsets(table, min_count=1, excluding="size")) == {"colour=red": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "open"}, "`kind` must be one of"),
        ({"sort": "lift"}, "`sort` must be one of"),
        ({"containing": "z"}, "not an item"),
        ({"containing": "p", "excluding": "p"}, "in both"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pn.PunnetError, match=message):
        pn.itemsets(spelled(pq=2), **options)


@pytest.mark.parametrize(
    ("name", "min_count", "kind", "n_sets"),
    [
        ("shops/groceries.csv", 10, "all", 13_492),
        ("shops/groceries.csv", 10, "closed", 13_464),
        ("shops/groceries.csv", 10, "maximal", 7_794),
        ("fimi/retail.dat", 9, "all", 240_852),
        ("fimi/retail.dat", 5, "closed", 504_142),
        ("fimi/chess.dat", 1_598, "all", 1_272_932),
        ("fimi/chess.dat", 959, "maximal", 134_624),
        ("fimi/connect.dat", 20_268, "closed", 460_356),
        ("fimi/connect.dat", 13_512, "maximal", 32_571),
    ],
)
def test_public_data(name, min_count, kind, n_sets):
    assert len(pn.itemsets(pn.read(data_file(name)), min_count=min_count, kind=kind)) == n_sets


def test_a_count_in_mushroom():
    items = ["34", "39", "59", "63", "85", "86", "90"]
    found = pn.itemsets(pn.read(data_file("fimi/mushroom.dat")), min_count=813, containing=items, max_size=7)
    assert found.to_polars()["count"].to_list() == [2504]


@pytest.mark.parametrize("first", [-9, 120, 32_760, 2**40])
def test_items_ascend_in_long_sets_of_any_integer_type(first):
    labels = list(range(first, first + 19))
    baskets = [labels, labels[::2], labels[5:], labels[:3]]
    found = listed(pn.itemsets(baskets, min_count=1, min_size=15))
    assert sorted(found) == sorted((items, 1) for size in range(15, 20) for items in combinations(labels, size))
