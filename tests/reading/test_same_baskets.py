"""The same baskets in every layout and format give the same result."""

import gzip
import io
import json
import random
import sys

import pandas as pd
import polars as pl
import pytest

from tests.reading.naive import read_sets

GOODS = ["007", "7", "crème brûlée", 'pizza 12"', "salt, coarse", "tea", "whole milk", "#1 seller"]
ORDERS = {"basket": "order", "item": "product"}


@pytest.fixture(params=[1, 2], scope="module")
def baskets(request):
    chance = random.Random(request.param)
    return [chance.sample(GOODS, chance.randint(1, 5)) for _ in range(60)]


def order_lines(baskets):
    lines = [(f"A{number}", item) for number, basket in enumerate(baskets) for item in basket]
    return pl.DataFrame(lines, ["order", "product"], orient="row"), ORDERS


def one_hot(baskets):
    return pl.DataFrame({item: [int(item in basket) for basket in baskets] for item in GOODS}), {}


def padded(baskets):
    rows = [basket + [None] * (5 - len(basket)) for basket in baskets]
    return pl.DataFrame(rows, {f"Item {n}": pl.String for n in range(1, 6)}, orient="row"), {}


def written(method, name, **options):
    def write(frame, folder):
        getattr(frame, method)(folder / name, **options)
        return folder / name

    return write


def zipped(frame, folder):
    (folder / "d.csv.gz").write_bytes(gzip.compress(frame.write_csv().encode()))
    return folder / "d.csv.gz"


def in_parts(frame, folder):
    frame[:25].write_csv(folder / "1.csv")
    frame[25:].write_csv(folder / "2.csv", separator=";")
    (folder / "3.csv").touch()
    (folder / ".hidden").write_text("x")
    return folder


FORMATS = {
    "csv": written("write_csv", "d.csv"),
    "quoted": written("write_csv", "d.csv", quote_style="always"),
    "tsv": written("write_csv", "d.tsv", separator="\t"),
    "parquet": written("write_parquet", "d[1].parquet"),
    "jsonl": written("write_ndjson", "d.jsonl"),
    "xlsx": written("write_excel", "d.xlsx"),
    "gzip": zipped,
    "folder": in_parts,
    "files": lambda frame, folder: sorted(in_parts(frame, folder).glob("*.csv")),
    "pattern": lambda frame, folder: f"{in_parts(frame, folder)}/*.csv",
    "file object": lambda frame, folder: io.StringIO(frame.write_csv()),
    "polars": lambda frame, folder: frame,
    "pandas": lambda frame, folder: pd.DataFrame(frame.to_dict(as_series=False)),
    "arrow": lambda frame, folder: frame.to_arrow(),
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("layout", [order_lines, one_hot, padded])
def test_every_layout_in_every_format(baskets, layout, form, tmp_path):
    frame, options = layout(baskets)
    assert read_sets(FORMATS[form](frame, tmp_path), **options) == list(map(set, baskets))


@pytest.mark.parametrize("form", ["csv", "quoted", "jsonl", "gzip"])
@pytest.mark.parametrize("layout", [order_lines, one_hot, padded])
def test_in_many_blocks(baskets, layout, form, tmp_path, small_chunks):
    frame, options = layout(baskets)
    assert read_sets(FORMATS[form](frame, tmp_path), **options) == list(map(set, baskets))


@pytest.mark.parametrize("form", ["csv", "gzip", "parquet", "jsonl", "xlsx"])
def test_from_standard_input(baskets, form, tmp_path, monkeypatch):
    with FORMATS[form](order_lines(baskets)[0], tmp_path).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert read_sets("-", **ORDERS) == list(map(set, baskets))


def test_lines_of_items(baskets, saved):
    expected = list(map(set, baskets))
    assert read_sets(saved("\n".join(map(json.dumps, baskets)), "d.jsonl")) == expected
    assert read_sets(saved("\n".join(map("\t".join, baskets)), "d.basket")) == expected
    assert read_sets(saved("\n".join(map(";".join, baskets)))) == expected


@pytest.mark.parametrize("spell", [";".join, json.dumps, repr])
def test_items_written_in_one_cell(baskets, spell):
    plain = [[item.replace('"', "") for item in basket if item.isascii()] or ["tea"] for basket in baskets]
    frame = pl.DataFrame({"n": range(len(plain)), "bought": list(map(spell, plain))})
    assert read_sets(frame, layout="lines", item="bought") == list(map(set, plain))


def test_order_lines_in_any_order(baskets):
    frame = order_lines(baskets)[0].sample(fraction=1, shuffle=True, seed=3)
    first_seen = frame["order"].unique(maintain_order=True)
    assert read_sets(frame, **ORDERS) == [set(baskets[int(key[1:])]) for key in first_seen]
