import numpy as np
import polars as pl
import pytest

import punnet as pn
from punnet.model.labels import Labels
from punnet.model.placement import place
from punnet.model.taxonomy import ROOT, Tree
from tests.taxonomy.naive import is_under, random_paths, taxonomy_of

SHOP = {
    "milk": ("dairy", "fresh", "milk"),
    "brie": ("dairy", "cheese", "brie"),
    "cod": ("fish", "fresh", "cod"),
    "rolls/buns": ("bakery", "bread", "rolls/buns"),
    "bread": ("bakery", "bread", "bread"),
    "fish": ("bakery", "pies", "fish"),
}


@pytest.fixture
def shop():
    return taxonomy_of(SHOP, unbalanced=False)


@pytest.mark.parametrize("seed", range(20))
def test_arrays_agree_with_paths(seed):
    paths = random_paths(np.random.default_rng(seed), 12, unbalanced=seed % 2)
    tree = taxonomy_of(paths, unbalanced=seed % 2)
    nodes = [tuple(tree.path(node)) for node in range(len(tree))]
    assert nodes == sorted({path[:depth] for path in paths.values() for depth in range(4)})
    leaves = sorted(paths.values())
    for node, path in enumerate(nodes):
        assert tree.depths[node] == len(path)
        assert nodes[node : tree.stops[node]] == [other for other in nodes if is_under(other, path)]
        assert leaves[slice(*tree.leaf_ranges[node])] == [leaf for leaf in leaves if is_under(leaf, path)]
        assert [nodes[child] for child in tree.children(node)] == [o for o in nodes[1:] if o[:-1] == path]
    shown = tree.display_names(range(1, len(tree)))
    assert [tree.find(name, "within") for name in shown] == list(range(1, len(tree)))
    assert Tree.from_frame(tree.to_frame()) == tree


def test_the_order_of_rows_does_not_matter(shop):
    assert taxonomy_of(dict(reversed(SHOP.items())), unbalanced=False) == shop
    assert taxonomy_of(SHOP | {"cod": ("fish", "frozen", "cod")}, unbalanced=False) != shop


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("cheese", ["dairy", "cheese"]),
        (" Cheese ", ["dairy", "cheese"]),
        ("fish", ["fish"]),
        ("pies > fish", ["bakery", "pies", "fish"]),
        ("fish>fresh", ["fish", "fresh"]),
        ("dairy/fresh", ["dairy", "fresh"]),
        (("dairy", "fresh"), ["dairy", "fresh"]),
        ("bread/rolls/buns", ["bakery", "bread", "rolls/buns"]),
    ],
)
def test_a_node_is_found_by_name_or_path(shop, name, path):
    assert shop.path(shop.find(name, "within")) == path


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fresh", "ambiguous.*'dairy > fresh', 'fish > fresh'"),
        ("diary", "Did you mean 'dairy'"),
        ("buns", "not in the taxonomy"),
        ("", "top level is 'bakery', 'dairy', 'fish'"),
        ("milk", "needs a class"),
    ],
)
def test_an_unclear_class_is_explained(shop, name, message):
    with pytest.raises(pn.PunnetError, match=message):
        shop.find(name, "within", classes_only=True)


def test_names_that_hold_the_separator_stay_distinct():
    paths = {"x": ("a", "b", "x"), "y": ("c", "b", "y"), "a > b": ("d", "e", "a > b")}
    tree = taxonomy_of(paths, unbalanced=False)
    assert tree.display_names(range(1, len(tree))).is_unique().all()


def test_items_are_placed_by_code_then_by_name(shop):
    labels = Labels(pl.Series(["Atlantic cod", "brie", "soap"]), pl.Series(["cod", "17", "18"]))
    placement = place(shop, labels)
    assert [placement.tree.path(leaf) for leaf in placement.leaves] == [
        ["fish", "fresh", "Atlantic cod"],
        ["dairy", "cheese", "brie"],
        ["(not in catalogue)", "(not in catalogue)", "soap"],
    ]
    assert len(placement.tree.children(ROOT)) == 3
    assert "1 item ('soap')" in placement.notes[0]


def test_a_catalogue_of_other_items_is_refused(shop):
    with pytest.raises(pn.PunnetError, match="No item of these baskets is in the taxonomy: they hold 1, 2"):
        place(shop, Labels(pl.Series([1, 2])))


def test_classes_that_differ_only_in_case_are_noted(shop):
    labels = Labels(pl.Series(["brie", "milk"]))
    assert place(shop, labels).notes == ()
    shouted = taxonomy_of(SHOP | {"brie": ("DAIRY", "cheese", "brie")}, unbalanced=False)
    assert "such as 'DAIRY', 'dairy'" in place(shouted, labels).notes[0]


def test_a_long_chain():
    names = [f"n{number}" for number in range(3000)]
    tree = pn.Taxonomy.read(pl.DataFrame({"c": names[1:], "p": names[:-1]}), child="c", parent="p")
    assert tree.path(tree.find("n2999", "within")) == names


@pytest.mark.parametrize("seed", range(60))
def test_a_damaged_frame_is_refused_or_sound(shop, seed):
    rng = np.random.default_rng(seed)
    frame = shop.to_frame()
    column = frame.columns[seed % 4]
    choices = {"parent": [-5, -1, 0, 3, 99], "is_item": [True, False]}.get(column, ["milk", "zz", ""])
    frame[int(rng.integers(len(frame))), column] = [*choices, None][rng.integers(len(choices) + 1)]
    try:
        tree = Tree.from_frame(frame)
    except pn.PunnetError:
        return
    assert tree.to_frame().equals(frame)
    assert (tree.parents < np.arange(len(tree))).all()
    assert tree.is_item[tree.is_leaf].all()


@pytest.mark.parametrize("damage", [pl.DataFrame.clear, pl.DataFrame.reverse, lambda frame: frame.drop("name")])
def test_a_frame_that_is_no_tree_is_refused(shop, damage):
    with pytest.raises(pn.PunnetError, match="damaged"):
        Tree.from_frame(damage(shop.to_frame()))


def test_one_word_of_a_class_suggests_it():
    taxonomy = pn.Taxonomy.read(pl.DataFrame({"sku": ["milk"], "aisle": ["dairy produce"]}), item="sku", levels="aisle")
    with pytest.raises(pn.PunnetError, match="Did you mean 'dairy produce'"):
        pn.itemsets([["milk"]], taxonomy=taxonomy, within="dairy")
