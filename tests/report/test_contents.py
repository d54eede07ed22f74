"""What goes into a page, and what folds."""

from dataclasses import replace

import polars as pl
import pytest

import punnet as pn
from punnet.report import choosing
from punnet.report.contents import Contents
from punnet.report.views import view_of
from tests.support import data_file, spelled


def test_a_large_result_keeps_its_best_rows_and_says_what_it_left_out():
    found = pn.itemsets([list(range(size)) for size in range(1, 14)], min_count=1)
    view = view_of(found.findings)
    assert "4,000 of the 8,191" in view["leftOut"]
    assert "other 4,191" in view["leftOut"]
    counts = [row["values"][0] for row in view["rows"]]
    assert counts == found.to_polars()["count"].sort(descending=True).head(4_000).to_list()


def test_a_cut_keeps_pairs_that_keep_apart_and_every_items_best_pair(monkeypatch, shop):
    monkeypatch.setattr(choosing, "MOST_ROWS", 40)
    monkeypatch.setattr(choosing, "_BEST_OF_THEIR_SORT", 20)
    findings = pn.dependencies(shop, max_size=2).findings
    crowd = pl.concat([findings.frame.head(1)] * 100)
    rows, _ = choosing.choose_rows(replace(findings, frame=pl.concat([crowd, findings.frame])))
    assert len(rows) == 40
    assert {row["direction"] for row in rows} == {"positive", "negative"}
    assert {item for row in rows for item in row["items"]} == set(findings.frame["items"].explode())


def test_a_clique_is_one_family():
    found = pn.dependencies(spelled(pqr=60, st=60, u=200), control="none", direction="positive")
    families = {entry.name: entry.family for entry in Contents(found.findings).entries}
    assert families["p + q"] == families["p + r"] == families["q + r"] != families["s + t"]


def test_an_inherited_pair_folds_with_its_source():
    catalogue = data_file("shops/groceries_taxonomy.csv")
    taxonomy = pn.Taxonomy.read(catalogue, item="labels", levels=["level1", "level2"])
    found = pn.dependencies(data_file("shops/groceries.csv"), taxonomy=taxonomy, level="all", max_size=2)
    entries = Contents(found.findings).entries
    family_of = {tuple(entry.row["items"]): entry.family for entry in entries}
    heirs = [entry for entry in entries if entry.row["inherited_from"]]
    assert len(heirs) > 10
    assert all(heir.family == family_of[tuple(heir.row["inherited_from"])] for heir in heirs)
    assert not any(entries[entry.family].row["inherited_from"] for entry in entries)


@pytest.mark.parametrize("verb", [pn.dependencies, pn.rules, pn.itemsets])
def test_a_saved_result_of_a_stream_drills_down_by_group(verb, stream, tmp_path):
    verb(stream).write(tmp_path / "saved.parquet")
    nodes = view_of(pn.load(tmp_path / "saved.parquet").findings)["nodes"]
    assert [nodes[node["parent"]]["name"] for node in nodes if node["name"] == "flour"] == ["baking"]
