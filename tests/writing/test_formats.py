import csv
import json
import sys
from dataclasses import replace

import fastexcel
import polars as pl
import pytest

from punnet.api.result import Result
from punnet.errors import PunnetError
from punnet.writing import workbook
from punnet.writing.formats import FORMATS
from tests.writing.samples import AWKWARD, itemsets, result, rule


def csv_rows(found, folder):
    found.write(folder / "out.csv")
    with (folder / "out.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("items", [AWKWARD, [-5, 7, 3_000_000_000]])
def test_csv_holds_item_lists_as_json(tmp_path, items):
    rows = csv_rows(itemsets((items, 5), (items[:1], 7)), tmp_path)
    assert [json.loads(row["items"]) for row in rows] == [sorted(items), items[:1]]
    assert [(row["count"], row["support"]) for row in rows] == [("5", "0.005"), ("7", "0.007")]


def test_csv_keeps_empty_and_missing_lists_apart(tmp_path):
    found = result("other", [{"items": items, "n": 1} for items in (["a"], [], None)])
    assert [row["items"] for row in csv_rows(found, tmp_path)] == ['["a"]', "[]", ""]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@sum", "\tx", "\rx", " =1"])
@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_no_csv_cell_starts_a_formula(tmp_path, text, dtype):
    frame = pl.DataFrame({text: pl.Series([text, "a=b"], dtype=dtype), "number": [-1.5, 2]})
    rows = csv_rows(Result(replace(itemsets(("a", 1)).findings, frame=frame)), tmp_path)
    assert rows == [{f"'{text}": f"'{text}", "number": "-1.5"}, {f"'{text}": "a=b", "number": "2.0"}]


@pytest.mark.parametrize(("name", "read"), [("out.csv", pl.read_csv), ("out.jsonl", pl.read_ndjson)])
def test_rows_of_several_slices_are_all_written_once(tmp_path, name, read):
    frame = pl.DataFrame({"n": pl.int_range(450_000, eager=True)})
    Result(replace(itemsets(("a", 1)).findings, frame=frame)).write(tmp_path / name)
    assert read(tmp_path / name).equals(frame)


def test_json_lines_are_strict_json(tmp_path):
    result("rules", [rule(item, "z") for item in AWKWARD]).write(tmp_path / "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line, parse_constant=pytest.fail) for line in lines]
    assert [row["antecedent"] for row in rows] == [[item] for item in AWKWARD]
    assert {row["conviction"] for row in rows} == {None}


def test_a_workbook_holds_text_as_text(tmp_path):
    result("rules", [rule(item, "z") for item in AWKWARD]).write(tmp_path / "out.xlsx")
    book = fastexcel.read_excel(tmp_path / "out.xlsx")
    assert book.sheet_names == ["rules", "summary"]
    sheet = book.load_sheet("rules").to_polars()
    assert sheet["antecedent"].to_list() == AWKWARD
    assert sheet.select("count", "conviction").unique().rows() == [(10, "inf")]


def test_a_workbook_never_cuts_rows_or_text(tmp_path, monkeypatch):
    with pytest.raises(PunnetError, match="32,767 characters"):
        itemsets((["x" * 40_000], 1)).write(tmp_path / "out.xlsx")
    monkeypatch.setattr(workbook, "SHEET_ROWS", 1)
    with pytest.raises(PunnetError, match="1 rows, not 2"):
        itemsets(("a", 1), ("b", 1)).write(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", FORMATS)
def test_an_empty_result_is_written_in_every_format(tmp_path, name):
    itemsets(("a", 1)).filter(count=0).write(tmp_path / "out", format=name)
    assert ((tmp_path / "out").stat().st_size == 0) == (name == "jsonl")


@pytest.mark.parametrize(("name", "format"), [("out.json", None), ("out", None), ("out.csv", "xml")])
def test_an_unknown_format_is_refused(tmp_path, name, format):
    with pytest.raises(PunnetError, match="parquet"):
        itemsets(("a", 1)).write(tmp_path / name, format)


def test_pandas_gets_plain_lists():
    frame = itemsets(("ab", 5), ("c", 7)).to_pandas()
    assert frame.to_dict("list") == {"items": [["a", "b"], ["c"]], "count": [5, 7], "support": [0.005, 0.007]}


def test_missing_pandas_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(PunnetError, match="pip install pandas"):
        itemsets(("a", 1)).to_pandas()
