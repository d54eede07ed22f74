"""`inspect`, and reading a table one block at a time."""

import shlex

import numpy as np
import pytest

import punnet as pn
from punnet.reading.options import ReadOptions
from punnet.reading.pipeline import baskets_of
from punnet.reading.sources import open_table
from tests.reading.naive import sets_of

EXPORT = "Order;Product;Qty\n1;tea;1\n1;jam;-1\n2;;1\n3;tea;2\n3;\x1b[2Jbun;1\n"


def test_the_report(saved):
    path = saved(EXPORT, "my shop.csv")
    inspection = pn.inspect(path, basket="Order", item="Product", where="Qty > 0")
    report = str(inspection)
    for fact in ("separator semicolon", "orders", "2, from 5 rows", "least 1", "most 2", "2  100.0%  tea"):
        assert fact in report
    assert "\x1b" not in report
    assert inspection.dropped.rows() == [(2, "fails the where condition"), (3, "no Product")]
    command = [
        "punnet",
        "dependencies",
        str(path),
        "--basket",
        "Order",
        "--item",
        "Product",
        "--where",
        "Qty > 0",
    ]
    assert shlex.split(report.splitlines()[-1]) == command


def test_an_unclear_layout_is_reported_with_commands(saved):
    inspection = pn.inspect(saved(EXPORT))
    assert inspection.baskets is None
    assert "--basket Order --item Product" in str(inspection)


@pytest.mark.parametrize("data", [[["p"], []], np.eye(2), pn.read([["p"]])])
def test_data_in_memory_gets_python_to_try(data):
    assert str(pn.inspect(data)).endswith("pn.dependencies(pn.read(data))")


def test_an_unknown_option():
    with pytest.raises(pn.PunnetError, match="Did you mean `basket`"):
        pn.inspect([["p"]], baskets="order")


def test_blocks_give_the_baskets_of_the_whole(saved, small_chunks):
    path = saved("".join(f"{n} {n + 1}\n" for n in range(300)), "d.dat")
    table = open_table(path, options := ReadOptions())
    parts = [baskets_of(table.part(block), options) for block in table.blocks(table.columns)]
    assert len(parts) > 2
    assert [basket for part in parts for basket in sets_of(part)] == sets_of(pn.read(path))


def test_a_state_is_described_and_is_not_read_as_baskets(tmp_path):
    path = tmp_path / "shop.punnet"
    pn.Stream().update([["tea", "jam"], ["tea"]]).save(path)
    assert "holds 2 baskets of 2 items" in str(pn.inspect(path))
    with pytest.raises(pn.PunnetError, match="is a state"):
        pn.read(path)
