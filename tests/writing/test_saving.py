import random
from dataclasses import replace
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import punnet as pn
from punnet.api.result import Result
from punnet.writing import parquet
from tests.support import spelled
from tests.writing.samples import AWKWARD, itemsets, result, rule

BASKETS = spelled(ab=50, c=50, abd=20, cd=20)
VERBS = {
    "itemsets": lambda baskets: pn.itemsets(baskets, min_count=1),
    "rules": lambda baskets: pn.rules(baskets, min_count=1, keep="essential"),
    "dependencies": lambda baskets: pn.dependencies(baskets),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.parquet"


def assert_comes_back(found, path):
    found.write(path)
    loaded = pn.load(path)
    assert type(loaded) is type(found)
    assert (loaded.n_baskets, loaded.parameters, loaded.summary) == (
        found.n_baskets,
        found.parameters,
        found.summary,
    )
    assert_frame_equal(loaded.to_polars(), found.to_polars())
    assert loaded.findings.tables.keys() == found.findings.tables.keys()
    for name, table in found.findings.tables.items():
        assert_frame_equal(loaded.findings.tables[name], table)
    assert repr(loaded) == repr(found)


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("spelling", [str, ord, lambda letter: AWKWARD[ord(letter) % 8], lambda letter: None])
def test_a_result_comes_back_whole(path, verb, spelling):
    found = VERBS[verb]([[spelling(letter) for letter in basket] for basket in BASKETS])
    assert_comes_back(found, path)
    assert_comes_back(found.filter(pl.lit(False)), path)


def test_other_results_come_back_whole(path):
    assert_comes_back(pn.contingency(BASKETS, ["a", "c"]), path)
    assert_comes_back(result("baskets", [{"items": ["punnet-result/9/00000000"]}]), path)
    table = pn.read(pl.DataFrame({"x": list("abc") * 30, "y": list("def") * 30}), layout="table")
    assert_comes_back(pn.dependencies(table, of="columns"), path)


@pytest.mark.parametrize("verb", VERBS)
def test_version_1_files_still_load(verb):
    loaded = pn.load(Path(__file__).parent / "version_1" / f"{verb}.parquet")
    fresh = VERBS[verb](BASKETS)
    assert type(loaded) is type(fresh)
    shared = [name for name in ("items", "antecedent", "consequent", "count") if name in fresh.to_polars()]
    assert sorted(loaded.to_polars()[shared].rows()) == sorted(fresh.to_polars()[shared].rows())
    assert "a + b" in repr(loaded) or "a <=> b" in repr(loaded)


def test_version_1_itemsets_still_give_rules():
    rules = pn.rules(pn.load(Path(__file__).parent / "version_1" / "itemsets.parquet"), min_count=50)
    assert sorted(rules.to_polars()["antecedent", "consequent"].rows()) == [(["a"], ["b"]), (["b"], ["a"])]


def test_other_tools_read_the_rows(path):
    itemsets(("ab", 5)).write(path)
    assert pq.ParquetFile(path).read().to_pylist() == [{"items": ["a", "b"], "count": 5, "support": 0.005}]


def test_files_that_are_no_result_are_explained(path):
    with pytest.raises(pn.PunnetError, match="No such file"):
        pn.load(path)
    path.write_text("a,b\n")
    with pytest.raises(pn.PunnetError, match="not a Parquet file"):
        pn.load(path)
    pl.DataFrame({"a": [1]}).write_parquet(path)
    with pytest.raises(pn.PunnetError, match="no saved result"):
        pn.load(path)


def test_a_newer_file_asks_for_an_upgrade(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(parquet, "VERSION", 2)
        itemsets(("a", 5)).write(path)
    with pytest.raises(pn.PunnetError, match=r"version 2.*Upgrade"):
        pn.load(path)


def test_a_file_that_another_tool_rewrote_is_refused(path):
    itemsets(("a", 5), ("b", 5)).write(path)
    pl.read_parquet(path).head(1).write_parquet(path, metadata={"punnet": pl.read_parquet_metadata(path)["punnet"]})
    with pytest.raises(pn.PunnetError, match="another program changed it"):
        pn.load(path)


def test_any_damage_is_a_punnet_error(path):
    itemsets(("ab", 5), ("c", 7)).write(path)
    whole, chance = path.read_bytes(), random.Random(1)
    places = [*range(8), *chance.sample(range(len(whole)), 300), *range(len(whole) - 9, len(whole))]
    flipped = [whole[:i] + bytes([whole[i] ^ chance.randrange(1, 256)]) + whole[i + 1 :] for i in places]
    cut = [whole[:i] + whole[i + chance.randrange(1, 2000) :] for i in places]
    for content in flipped + cut:
        path.write_bytes(content)
        with pytest.raises(pn.PunnetError):
            pn.load(path)


def test_damage_under_a_good_seal_is_a_punnet_error_or_harmless(path):
    whole, chance = (Path(__file__).parent / "version_1" / "rules.parquet").read_bytes(), random.Random(1)
    n_refused = 0
    for _ in range(150):
        content = bytearray(whole)
        content[chance.randrange(whole.index(b"punnet-result/"))] = chance.randrange(256)
        path.write_bytes(parquet.sealed(memoryview(content)))
        try:
            assert "rule" in repr(pn.load(path))
        except pn.PunnetError:
            n_refused += 1
    assert n_refused > 50


def changed(**columns):
    return lambda findings: replace(findings, frame=findings.frame.with_columns(**columns))


@pytest.mark.parametrize(
    "spoil",
    [
        changed(count=-1),
        changed(count=1001),
        changed(count=1.5),
        changed(count=pl.lit(None, pl.Int64)),
        changed(support=pl.lit("high")),
        changed(items=pl.col("items").list.reverse()),
        changed(items=pl.col("items").list.head(0)),
        changed(items=pl.col("items").list.gather([0, 0])),
        changed(items=pl.col("items").list.shift(1)),
        changed(items=pl.col("items").shift(1)),
        changed(items=pl.col("items").cast(pl.List(pl.String))),
        lambda findings: replace(findings, frame=findings.frame.drop("count")),
        lambda findings: replace(findings, tables={}),
        lambda findings: replace(findings, tables={"items": findings.tables["items"].reverse()}),
        lambda findings: replace(findings, tables={"items": findings.tables["items"].head(1)}),
        lambda findings: replace(findings, n_baskets="many"),
        lambda findings: replace(findings, parameters={"min_count": "x"}),
        lambda findings: replace(findings, parameters={"of": "columns"}),
        lambda findings: replace(findings, summary=(1,)),
    ],
)
@pytest.mark.parametrize("items", ["abc", [1, 2, 3]])
def test_unsound_content_under_a_good_seal_is_refused(path, spoil, items):
    Result(spoil(itemsets((items[:2], 5), (items[1:], 7)).findings)).write(path)
    with pytest.raises(pn.PunnetError, match="damaged"):
        pn.load(path)


def test_rules_whose_counts_disagree_are_refused(path):
    result("rules", [rule("a", "b", count=30, left_count=40, right_count=20)]).write(path)
    with pytest.raises(pn.PunnetError, match="counts disagree"):
        pn.load(path)
