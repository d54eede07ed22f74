import pandas as pd
import polars as pl
import pytest

import punnet as pn
from tests.support import data_file

CLEAN = "sku,department,aisle\n007,dairy,cheese\n7,dairy,fresh\n9,fish,fresh\n"
PATHS = [["dairy", "cheese", "007"], ["dairy", "fresh", "7"], ["fish", "fresh", "9"]]
COLUMNS = {"item": "sku", "levels": ["department", "aisle"]}


def leaves(taxonomy):
    return [taxonomy.path(node) for node in taxonomy.is_leaf.nonzero()[0]]


@pytest.fixture
def saved(tmp_path):
    def save(encoding="utf-8", **files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding=encoding)
        return [tmp_path / f"{name}.csv" for name in files]

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("sku,department", "SKU,Department"),
        "Product list\n\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
        CLEAN + "7,dairy,fresh\n9,,fresh\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_level_columns_as_people_save_them(saved, text, encoding):
    assert leaves(pn.Taxonomy.read(saved(encoding, products=text)[0], **COLUMNS)) == PATHS


def test_the_only_other_column_is_the_item(saved):
    taxonomy = pn.Taxonomy.read(saved(products=CLEAN), levels=["department", "aisle"])
    assert leaves(taxonomy) == PATHS
    assert repr(taxonomy) == "<Taxonomy: department (2) > aisle (3) > sku (3)>"


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_files_join_on_shared_columns(saved, order):
    files = saved(
        products="sku,aisle_id\n007,1\n7,2\n9,3\n",
        aisles="Aisle_ID;aisle;department_id\n1;cheese;1\n2;fresh;1\n3;fresh;2\n4;tins;2\n",
        departments="department_id,department\n1,dairy\n2,fish\n",
    )
    assert leaves(pn.Taxonomy.read(files[order], **COLUMNS)) == PATHS
    assert leaves(pn.Taxonomy.read(files[0].parent, **COLUMNS)) == PATHS


def test_files_of_the_same_columns_go_end_to_end(saved):
    files = saved(a="sku,department,aisle\n007,dairy,cheese\n7,dairy,fresh\n", b="aisle,sku,department\nfresh,9,fish\n")
    assert leaves(pn.Taxonomy.read(files, **COLUMNS)) == PATHS


def test_numbers_in_frames_match_their_text():
    products = pd.DataFrame({"sku": [1.0, 2.0, 3.0, None], "aisle_id": [5, None, 5, 5]})
    taxonomy = pn.Taxonomy.read(
        [products, pl.DataFrame({"aisle_id": ["5"], "aisle": ["tea"]})], item="sku", levels="aisle"
    )
    found = pn.itemsets([[1, 2], [3, 4]], min_count=1, max_size=1, taxonomy=taxonomy, level="aisle")
    assert sorted(found.to_polars().select("items", "count").rows()) == [
        (["(no aisle)"], 1),
        (["(not in catalogue)"], 1),
        (["tea"], 2),
    ]
    assert "With no aisle in the taxonomy, and kept under (no aisle): 1 item." in found.summary


def test_baskets_read_without_case_match_the_catalogue():
    taxonomy = pn.Taxonomy.read(pl.DataFrame({"sku": ["Weißbier"], "aisle": ["Beer"]}), levels="aisle")
    baskets = pn.read([["WEISSBIER"], ["weißbier"]], ignore_case=True)
    found = pn.itemsets(baskets, min_count=1, taxonomy=taxonomy, level="aisle")
    assert found.to_polars().select("items", "count").rows() == [(["Beer"], 2)]


def test_pairs_of_any_depth(saved):
    files = saved(pairs="child,parent\nbrie,cheese\ncheese,dairy\nmilk,dairy\nsoap,\n")
    taxonomy = pn.Taxonomy.read(files, child="child", parent="parent", levels=["department", "aisle"])
    assert leaves(taxonomy) == [["dairy", "cheese", "brie"], ["dairy", "milk"], ["soap"]]
    lists = [["brie", "milk"], ["cheese", "soap"]]
    found = pn.itemsets(lists, min_count=1, max_size=1, taxonomy=taxonomy, level="aisle")
    assert sorted(found.to_polars().select("items", "count").rows()) == [
        (["cheese"], 2),
        (["milk"], 1),
        (["soap"], 1),
    ]


@pytest.mark.parametrize("source", [None, "baskets", "frame"])
def test_prefixes(source):
    baskets = pn.read([[8512, 8513], [8512, 8613], [7]])
    source = {"baskets": baskets, "frame": pl.DataFrame({"code": [8512, 8513, 8613, 7]})}.get(source)
    taxonomy = pn.Taxonomy.read(source, prefixes=[2, 1])
    found = pn.itemsets(baskets, min_count=1, max_size=1, taxonomy=taxonomy, level="prefix2")
    assert sorted(found.to_polars().select("items", "count").rows()) == [(["7"], 1), (["85"], 2), (["86"], 1)]


def test_classes_in_the_order_lines(saved):
    lines = "order,sku,department,aisle\n1,007,dairy,cheese\n1,7,dairy,fresh\n2,9,fish,fresh\n2,7,dairy,\n"
    baskets = pn.read(saved(lines=lines), basket="order", item="sku")
    assert pn.Taxonomy.read(baskets, **COLUMNS) == pn.Taxonomy.read(saved(products=CLEAN), **COLUMNS)
    found = pn.itemsets(baskets, min_count=2, taxonomy=pn.Taxonomy.read(levels="department"), level="department")
    assert found.to_polars()["items"].to_list() == [["dairy"]]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (
            {"a": CLEAN + "7,fish,fresh\n"},
            COLUMNS,
            "more than one class.*row 2 of a.csv has 'dairy' > 'fresh' > '7'; row 4 of a.csv has 'fish'",
        ),
        (
            {"a": "sku,aisle\n1,x\n2,y\n", "b": "aisle,department\nx,p\ny,p\nx,q\n"},
            COLUMNS,
            "row 1 of a.csv with row 1 of b.csv has 'p'.*row 1 of a.csv with row 3 of b.csv has 'q'",
        ),
        (
            {"a": "c,p\nx,y\nz,y\nx,w\n"},
            {"child": "c", "parent": "p"},
            "'x' has more than one parent.*row 1.*row 3",
        ),
        (
            {"a": "c,p\nleaf,x\nx,y\nok,top\ny,z\nz,x\n"},
            {"child": "c", "parent": "p"},
            "cycle.*: row 2 of a.csv has 'y' > 'x'; row 4 .*; row 5 of a.csv has 'x' > 'z'\\.",
        ),
        ({"a": "c,p\nx,x\n"}, {"child": "c", "parent": "p"}, "cycle"),
        (
            {"a": "sku,aisle\n1,x\n", "b": "shelf,department\nx,p\n"},
            COLUMNS,
            "b.csv shares no column with a.csv",
        ),
        (
            {"a": "sku,aisle,n\n1,x,a\n", "b": "aisle,department,n\nx,p,b\n"},
            COLUMNS,
            "No row of b.csv matches",
        ),
        ({"a": "sku,department,aisle\n,a,b\n"}, COLUMNS, "empty"),
        ({"a": CLEAN}, {"item": "sku", "levels": "isle"}, "Did you mean 'aisle'"),
        ({"a": CLEAN}, {"item": "sku"}, "Say where the taxonomy's classes are"),
        ({"a": CLEAN}, {"levels": "aisle"}, "Say which column holds the items"),
        ({"a": CLEAN}, {"item": "sku", "levels": ["aisle", "AISLE"]}, "twice"),
        ({"a": CLEAN}, {"child": "sku"}, "both `child` and `parent`"),
        ({"a": CLEAN}, {"item": "sku", "prefixes": [0]}, "whole number"),
    ],
)
def test_mistakes_are_explained(saved, files, options, message):
    with pytest.raises(pn.PunnetError, match=message):
        pn.Taxonomy.read(saved(**files), **options)


def test_complete_journey():
    levels = ["department", "product_category", "product_type"]
    taxonomy = pn.Taxonomy.read(data_file("shops/journey_products.parquet"), item="product_id", levels=levels)
    baskets = pn.read(data_file("shops/journey_lines.parquet"), basket="basket_id", item="product_id")
    found = pn.itemsets(baskets, min_count=1, max_size=1, taxonomy=taxonomy, level="department")
    lines, products = (pl.read_parquet(data_file(f"shops/journey_{name}.parquet")) for name in ("lines", "products"))
    departments = lines.join(products, on="product_id", how="left").group_by(
        pl.col("department").fill_null("(not in catalogue)")
    )
    wanted = dict(departments.agg(pl.col("basket_id").n_unique()).rows())
    assert {items[0]: count for items, count in found.to_polars().select("items", "count").rows()} == wanted
    assert any("(not in catalogue): 17 items" in sentence for sentence in found.summary)
