"""`punnet report`."""

import json
import re
import sys

import pytest

import punnet as pn
from punnet.cli.app import run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("tea milk\n" * 50 + "beer\n" * 50)
    return tmp_path


def kinds_in(path):
    data = re.search(r'<script id="data" type="application/json">(.*?)</script>', path.read_text())[1]
    return [view["kind"] for view in json.loads(data)["views"]]


def test_data_and_states_get_two_views_and_a_saved_result_one(folder):
    pn.itemsets("in.txt", min_count=1).write("saved.parquet")
    pn.Stream().update("in.txt").save("in.punnet")
    both = ["dependencies", "rules"]
    for source, kinds in (("in.txt", both), ("in.punnet", both), ("saved.parquet", ["itemsets"])):
        assert run(["report", source, "-o", "out.html"]) == 0
        assert kinds_in(folder / "out.html") == kinds
    assert "default-src 'none'" in (folder / "out.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in.txt", "--output"),
        ("in.txt -o in.txt", "also an input"),
        ("in.txt -o saved.parquet", "end its name with .html"),
        ("in.txt -o nowhere/out.html", "no folder"),
        ("saved.parquet -o out.html --min-count 3", "--min-count cannot apply"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(folder, capsys, arguments, message):
    pn.itemsets("in.txt", min_count=1).write("saved.parquet")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run(["report", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_without_the_extra_the_message_names_it_before_any_reading(folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly.offline", None)
    assert run(["report", "absent.csv", "-o", "out.html"]) == 2
    assert "punnet[report]" in capsys.readouterr().err
