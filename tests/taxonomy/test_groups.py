from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import punnet as pn
from punnet.mining.dependence.find import find_dependencies
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.groups import mine_groups
from punnet.model.scope import Scope

N_AISLES, WIDTH = 4, 3
CATALOGUE = pl.DataFrame({"sku": range(8, 8 + N_AISLES * WIDTH)}).with_columns(
    aisle=pl.format("a{}", (pl.col("sku") - 8) // WIDTH)
)
TAXONOMY = pn.Taxonomy.read(CATALOGUE, item="sku", levels="aisle")
AISLES = CATALOGUE["aisle"].unique().sort().to_list()


def shop(n_baskets=600):
    """Integer items, on both sides of 10. In each aisle the second follows the first."""
    rng = np.random.default_rng(0)
    held = rng.random((n_baskets, N_AISLES, WIDTH)) < [0.15, 0.1, 0.3]
    held[:, :, 1] |= held[:, :, 0] & (rng.random((n_baskets, N_AISLES)) < 0.7)
    held[:, 0, 2] |= held[:, 0, 0]
    return [(8 + np.flatnonzero(basket)).tolist() for basket in held.reshape(n_baskets, -1)]


@pytest.fixture(scope="module")
def stream():
    return pn.Stream(TAXONOMY).update(shop())


def as_text(frame, *columns):
    return sorted(
        tuple(tuple(sorted(map(str, cell))) if isinstance(cell, list) else cell for cell in row)
        for row in frame.select(columns).rows()
    )


@pytest.mark.parametrize(
    ("verb", "columns"),
    [(pn.itemsets, ["items", "count", "support"]), (pn.rules, ["antecedent", "consequent", "lift"])],
)
def test_every_group_equals_the_batch(stream, verb, columns):
    found = verb(stream, min_support=0.02).to_polars()
    assert set(found["group"]) == {"(root)", *AISLES}
    for group in set(found["group"]):
        scope = {"level": "aisle"} if group == "(root)" else {"within": group}
        batch = verb(shop(), min_support=0.02, taxonomy=TAXONOMY, **scope).to_polars()
        assert as_text(found.filter(group=group), *columns) == as_text(batch, *columns)


def test_one_group_is_like_the_batch(stream):
    found = pn.dependencies(stream, within="a0", control="none").to_polars()
    batch = pn.dependencies(shop(), taxonomy=TAXONOMY, within="a0", control="none").to_polars()
    assert found.columns == batch.columns
    assert found.rows() == batch.rows()
    assert found["same_class"].to_list() == [True] * 3


def test_groups_share_alpha(stream):
    every = pn.dependencies(stream, control="none").to_polars()
    alone = pn.dependencies(stream, within="a1", control="none").to_polars()
    assert every.filter(group="a1")["p_adjusted"].to_list() == pytest.approx(
        (alone["p_adjusted"] * 5).to_list(), rel=1e-9, abs=0
    )
    assert every["log_p"].is_sorted()
    some = pn.dependencies(stream, control="none", containing=11).to_polars()
    assert some["p_adjusted"].to_list() == every.filter(group="a1")["p_adjusted"].to_list()


def test_tables_follow_integers_that_become_text(stream):
    found = pn.dependencies(stream, control="none").to_polars().filter(group="a0")
    assert ["10", "8"] in found["items"].to_list()
    for items, cells in found.select("items", "cells").rows():
        a, b = map(int, items)
        assert cells == np.bincount([(a in basket) + 2 * (b in basket) for basket in shop()], minlength=4).tolist()


@pytest.mark.parametrize("options", [{"top": 7}, {"top": 5, "sort": "lift"}, {"sort": "confidence"}])
def test_the_best_are_taken_over_all_groups(stream, options):
    column = options.get("sort", "count")
    every = pn.rules(stream, min_count=5).to_polars()[column].sort(descending=True)
    found = pn.rules(stream, min_count=5, **options)
    assert found.to_polars()[column].to_list() == every.to_list()[: options.get("top")]
    assert found.parameters["top"] == options.get("top")


def test_max_results_is_for_the_whole(stream):
    n_rows = len(pn.itemsets(stream, min_count=1))
    assert len(pn.itemsets(stream, min_count=1, max_results=n_rows)) == n_rows
    with pytest.raises(pn.PunnetError, match="max_results"):
        pn.itemsets(stream, min_count=1, max_results=n_rows - 1)


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        ({"containing": 9}, {"a0"}),
        ({"containing": "a1 > 12"}, {"a1"}),
        ({"containing": "a1"}, {"(root)", "a1"}),
        ({"excluding": ["a0", "a1", 14]}, {"(root)", "a2", "a3"}),
    ],
)
def test_options_name_items_of_some_groups(stream, options, groups):
    assert set(pn.itemsets(stream, min_count=1, **options).to_polars()["group"]) == groups


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"excluding": "a9"}, "^`excluding` names 'a9'"),
        ({"containing": [8, 12]}, "No tracked group has 8, 12"),
    ],
)
def test_items_that_no_group_has(stream, options, message):
    with pytest.raises(pn.PunnetError, match=message):
        pn.itemsets(stream, **options)


def test_each_group_has_its_own_denominator():
    stream = pn.Stream(TAXONOMY, track="a0").update([[8, 9]] * 6).track("a1").update([[11], [8]])
    found = pn.itemsets(stream, min_count=1, max_size=1)
    assert sorted(found.to_polars().select("group", "items", "support").rows()) == [
        ("a0", [8], 7 / 8),
        ("a0", [9], 6 / 8),
        ("a1", [11], 1 / 2),
    ]
    assert found.findings.tables["groups"].rows() == [("a0", 8), ("a1", 2)]


def test_many_groups_have_a_short_summary():
    catalogue = pl.DataFrame({"sku": [f"s{n}" for n in range(180)], "aisle": [f"a{n // 6}" for n in range(180)]})
    rng = np.random.default_rng(1)
    stream = pn.Stream(pn.Taxonomy.read(catalogue, levels="aisle"), track="aisle")
    stream.update([rng.choice(catalogue["sku"], 200).tolist() for _ in range(40)])
    first_look = pn.itemsets(stream)
    assert len(first_look) == 1000
    assert len(first_look.summary) < 10
    assert len(pn.dependencies(stream, min_count=26).summary) < 10


@pytest.mark.parametrize("verb", [pn.itemsets, pn.rules, pn.dependencies])
def test_a_state_file_in_and_a_saved_result_out(stream, verb, tmp_path):
    stream.save(tmp_path / "shop.punnet")
    found = verb(tmp_path / "shop.punnet", min_count=5)
    assert found.to_polars().equals(verb(stream, min_count=5).to_polars())
    found.write(tmp_path / "found.parquet")
    assert repr(pn.load(tmp_path / "found.parquet")) == repr(found)


def test_a_group_of_pair_counts_does_not_stop_the_others(stream):
    groups = dict(stream.groups())
    groups["a2"] = replace(groups["a2"], pairs_only=True)

    def mined(**options):
        query = DependenceQuery(**options)
        return mine_groups(groups, TAXONOMY, Scope(), query, lambda name, baskets, own: find_dependencies(baskets, own))

    found = mined()
    assert "a2" not in found.tables["groups"]["group"]
    assert found.summary[-1].startswith("Left out 'a2'.")
    assert "a2" in mined(control="none").frame["group"]
    with pytest.raises(pn.PunnetError, match=r"In the group 'a2'.*pair counts"):
        mined(containing=14)
