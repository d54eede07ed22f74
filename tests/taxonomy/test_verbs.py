from itertools import combinations

import numpy as np
import polars as pl
import pytest

import punnet as pn
from tests.support import data_file
from tests.taxonomy import naive

SCOPES = [
    {"level": 1},
    {"level": 2},
    {"level": "all"},
    {"level": "all", "across": 1},
    {"level": "all", "across": 2},
    {"level": "item", "across": 1},
    {"level": "all", "within": ("c0",)},
    {"level": "item", "within": ("c0",), "across": 2},
]


def case(seed, scope, n_baskets=30):
    """Random baskets with a taxonomy; the same as sets of paths; and the paths that are items."""
    rng = np.random.default_rng(seed)
    paths = {}
    while not any(path[0] == "c0" for path in paths.values()):
        paths = naive.random_paths(rng, 8, unbalanced=seed % 2)
    paths["deep"] = ("c0", "c01" if seed % 2 else "c1", "deep")
    held = rng.random((n_baskets, len(paths))) < rng.uniform(0.1, 0.5, len(paths))
    held[:, 0] |= held[:, -1] & (rng.random(n_baskets) < 0.8)
    held[:, 1] &= ~held[:, 2]
    lists = [[item for item, there in zip(paths, row, strict=True) if there] for row in held]
    nodes = naive.chosen_nodes(lists, paths, scope["level"], scope.get("within", ()))
    return lists, naive.taxonomy_of(paths, seed % 2), naive.lifted(lists, paths, nodes), nodes


def as_paths(result, *columns):
    path = naive.path_of(result)
    rows = result.to_polars().select(columns).rows()
    return [tuple(frozenset(map(path.get, cell)) if isinstance(cell, list) else cell for cell in row) for row in rows]


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@pytest.mark.parametrize("scope", SCOPES, ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_itemsets(seed, scope, kind):
    lists, taxonomy, baskets, nodes = case(seed, scope)
    counts = naive.frequent(baskets, nodes, 2, scope.get("across"))
    covers = {
        "all": lambda s, t: False,
        "closed": lambda s, t: counts[s] == counts[t],
        "maximal": lambda s, t: True,
    }
    wanted = {(s, n) for s, n in counts.items() if not any(s < t and covers[kind](s, t) for t in counts)}
    found = pn.itemsets(lists, min_count=2, kind=kind, taxonomy=taxonomy, **scope)
    assert sorted(as_paths(found, "items", "count"), key=hash) == sorted(wanted, key=hash)
    assert found.n_baskets == len(lists)


@pytest.mark.parametrize("scope", SCOPES, ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_rules(seed, scope):
    lists, taxonomy, baskets, nodes = case(seed, scope)
    counts = naive.frequent(baskets, nodes, 3, scope.get("across"))
    wanted = {
        (frozenset(left), s - set(left), n, counts[frozenset(left)])
        for s, n in counts.items()
        for size in range(1, len(s))
        for left in combinations(s, size)
        if n / counts[frozenset(left)] >= 0.6
    }
    found = pn.rules(lists, min_count=3, min_confidence=0.6, max_consequent_size=0, taxonomy=taxonomy, **scope)
    assert set(as_paths(found, "antecedent", "consequent", "count", "antecedent_count")) == wanted
    assert len(found) == len(wanted)


@pytest.mark.parametrize("scope", SCOPES, ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_dependencies(seed, scope):
    lists, taxonomy, baskets, nodes = case(seed, scope, n_baskets=300)
    nodes = [node for node in nodes if not all(node in basket for basket in baskets)]
    wanted = {}
    for pair in map(frozenset, combinations(nodes, 2)):
        if naive.may_meet(*pair, scope.get("across")):
            log_p, sign = naive.stratified(*([node in b for b in baskets] for node in pair), [0] * len(baskets))
            if log_p <= naive.log_threshold(len(nodes)):
                wanted[pair, "positive" if sign > 0 else "negative"] = log_p
    found = pn.dependencies(lists, control="none", max_size=2, taxonomy=taxonomy, **scope)
    assert {row[:2]: row[2] for row in as_paths(found, "items", "direction", "log_p")} == pytest.approx(wanted)
    for members, same_class in as_paths(found, "items", "same_class"):
        classes = {path[:-1] for path in members}
        assert same_class == (len(classes) == 1 and classes != {()})


@pytest.fixture(scope="module")
def groceries():
    taxonomy = pn.Taxonomy.read(data_file("shops/groceries_taxonomy.csv"), item="labels", levels=["level1", "level2"])
    return pn.read(data_file("shops/groceries.csv")), taxonomy


@pytest.mark.parametrize(("level", "n_itemsets", "n_rules"), [("level2", 625, 533), ("level1", 295, 493)])
def test_groceries_by_level(groceries, level, n_itemsets, n_rules):
    baskets, taxonomy = groceries
    assert len(pn.itemsets(baskets, min_count=99, taxonomy=taxonomy, level=level)) == n_itemsets
    assert len(pn.rules(baskets, min_count=99, taxonomy=taxonomy, level=level)) == n_rules


def test_groceries_at_all_levels(groceries):
    found = pn.dependencies(groceries[0], taxonomy=groceries[1], level="all", max_size=2)
    assert found.findings.tables["items"].height == 219
    assert len(found) == 129
    assert found.to_polars()["inherited_from"].count() == 75


LISTS = [["milk", "cod"], ["brie", "milk"], ["brie", "cod", "soap"], ["soap"]]
PATHS = {
    "milk": ("dairy", "fresh", "milk"),
    "brie": ("dairy", "cheese", "brie"),
    "cod": ("fish", "fresh", "cod"),
}
SHOP = naive.taxonomy_of(PATHS | {"rum": ("drink", "spirits", "rum")}, unbalanced=False)


def sets(**options):
    return {" + ".join(s) for s in pn.itemsets(LISTS, min_count=1, taxonomy=SHOP, **options).to_polars()["items"]}


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"within": "dairy"}, {"cheese", "fresh", "cheese + fresh"}),
        ({"within": "dairy", "level": "sku", "excluding": "cod"}, {"brie", "milk", "brie + milk"}),
        ({"excluding": "dairy"}, {"cod", "soap", "cod + soap"}),
        ({"containing": ["dairy > fresh", "cheese"]}, {"brie + milk"}),
        ({"level": "all", "excluding": ["dairy", "(not in catalogue)"]}, {"cod"}),
        (
            {"level": "LEVEL2", "max_size": 1},
            {"(not in catalogue)", "cheese", "dairy > fresh", "fish > fresh"},
        ),
    ],
)
def test_options_name_classes(options, wanted):
    assert sets(**options) == wanted


def test_the_sides_of_rules_name_classes():
    found = pn.rules(LISTS, min_count=1, taxonomy=SHOP, antecedent="dairy", consequent="fish")
    assert sorted(found.to_polars().select("antecedent", "consequent").rows()) == [
        (["brie"], ["cod"]),
        (["milk"], ["cod"]),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "aisle"}, "the levels are 'level1', 'level2', 'sku'"),
        ({"within": "drink"}, "hold nothing from it"),
        ({"within": "fresh"}, "ambiguous"),
        ({"within": "dairy", "level": "level1"}, "must lie below"),
        ({"within": "dairy", "across": "level1"}, "give `across` a lower level"),
        ({"within": "dairy", "containing": "cod"}, "outside `within`"),
        ({"level": "level1", "excluding": "milk"}, "part of 'dairy'"),
        ({"containing": "diary"}, "Did you mean 'dairy'"),
        ({"since": "2024-01-01"}, "periods of a stream"),
    ],
)
def test_options_that_cannot_apply(options, message):
    with pytest.raises(pn.PunnetError, match=message):
        sets(**options)


@pytest.mark.parametrize("options", [{"level": "aisle"}, {"within": "a"}, {"across": "b"}, {"taxonomy": "a.csv"}])
def test_scope_needs_a_taxonomy(options):
    with pytest.raises(pn.PunnetError, match="`taxonomy`"):
        pn.itemsets(LISTS, **options)


@pytest.mark.parametrize("verb", [pn.itemsets, pn.rules, pn.dependencies])
@pytest.mark.parametrize("level", [None, "level1", "all"])
@pytest.mark.parametrize("lists", [[], [[], []]])
def test_baskets_with_no_items(verb, level, lists):
    found = verb(lists, taxonomy=SHOP, level=level)
    assert (len(found), found.n_baskets) == (0, len(lists))


def test_labelled_items_answer_to_their_codes():
    lines = pl.DataFrame({"order": [1, 1, 2], "sku": [7, 8, 7], "name": ["tea", "jam", "tea"], "aisle": "food"})
    baskets = pn.read(lines, basket="order", item="sku", label="name")
    taxonomy = pn.Taxonomy.read(lines, item="sku", levels="aisle")
    found = pn.itemsets(baskets, min_count=1, taxonomy=taxonomy, level="all", excluding=8)
    assert sorted(found.to_polars().select("items", "count").rows()) == [(["food"], 2), (["tea"], 2)]
    assert found.findings.tables["items"].select("code", "level", "path").rows() == [
        (None, "aisle", ["food"]),
        (8, "sku", ["food", "jam"]),
        (7, "sku", ["food", "tea"]),
    ]


def test_a_saved_result_comes_back_whole(groceries, tmp_path):
    found = pn.dependencies(groceries[0], taxonomy=groceries[1], max_size=2)
    found.write(tmp_path / "found.parquet")
    loaded = pn.load(tmp_path / "found.parquet")
    assert loaded.to_polars().equals(found.to_polars())
    assert loaded.findings.tables["items"].equals(found.findings.tables["items"])
