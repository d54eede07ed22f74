"""Every public data set reads with its known shape."""

import pytest

import punnet as pn
from tests.reading.naive import notes_of
from tests.support import data_file

RETAIL = {"basket": "InvoiceNo", "item": "StockCode"}
TABLE = {"layout": "table"}


@pytest.mark.parametrize(
    ("name", "options", "n_baskets", "n_items"),
    [
        ("fimi/retail.dat", {}, 88_162, 16_470),
        ("fimi/BMS-WebView-2.dat", {}, 77_512, 3_340),
        ("fimi/chess.dat", {}, 3_196, 75),
        ("fimi/connect.dat", {}, 67_557, 129),
        ("fimi/mushroom.dat", {}, 8_124, 119),
        ("fimi/T10I4D100K.dat", {}, 100_000, 870),
        ("fimi/T40I10D10K.dat", {}, 10_000, 940),
        ("shops/groceries.csv", {}, 9_835, 169),
        ("shops/ragged.csv", {}, 7_501, 119),
        ("shops/bakery.csv", {"basket": "Transaction", "item": "Item", "time": "Date"}, 9_531, 95),
        ("shops/online_retail.csv.gz", RETAIL, 25_900, 4_070),
        ("shops/online_retail.csv.gz", RETAIL | {"item": "Description"}, 24_446, 4_211),
        ("shops/journey_lines.parquet", {"basket": "basket_id", "item": "product_id"}, 155_848, 68_509),
        ("tables/mushrooms.csv", TABLE, 8_124, 119),
        ("tables/census_1998.csv", {}, 30_370, 10),
    ],
)
def test_shape(name, options, n_baskets, n_items):
    baskets = pn.read(data_file(name), **options)
    assert (baskets.n_baskets, baskets.n_items) == (n_baskets, n_items)


@pytest.mark.parametrize(
    ("name", "options", "n_rows"),
    [
        ("shops/online_retail_sample.xlsx", RETAIL | {"time": "InvoiceDate"}, 40_000),
        ("shops/groceries_taxonomy.csv", TABLE, 169),
        ("shops/journey_products.parquet", TABLE, 92_331),
        ("tables/census_1998_table3.csv", TABLE, 45),
        ("text/federalist.csv", {"text": "text"}, 85),
        ("text/news.csv.gz", {"text": "text"}, 3_824),
    ],
)
def test_rows(name, options, n_rows):
    assert pn.read(data_file(name), **options).details["rows"] == n_rows


def test_the_daily_files_are_the_first_days_of_the_whole():
    days = pn.read(data_file("shops/online_retail_days"), **RETAIL)
    whole = pn.read(data_file("shops/online_retail.csv.gz"), **RETAIL, where="InvoiceDate < '2010-12-10'")
    assert days.labels.names.to_list() == whole.labels.names.to_list()
    assert days.rows.items.tolist() == whole.rows.items.tolist()


def test_adult():
    baskets = pn.read(data_file("tables/adult.data"), **TABLE)
    assert baskets.n_baskets == 32_561
    assert "'column_3' (id-like); 'column_5' (a recoding of 'column_4')" in notes_of(baskets)
    assert {"column_11=0", "column_13=40", "column_2=(missing)"} <= set(baskets.labels.names)
    assert (baskets.labels.columns == "column_11").sum() == 5


def test_titanic():
    baskets = pn.read(data_file("tables/titanic.csv"), **TABLE)
    assert baskets.n_baskets == 891
    assert "'PassengerId', 'Name', 'Ticket', 'Cabin'" in notes_of(baskets)


def test_a_few_long_documents_get_few_words_and_advice():
    baskets = pn.read(data_file("text/federalist.csv"), text="text")
    assert 300 < baskets.n_items <= 4 * 85
    assert '`unit="paragraph"`' in notes_of(baskets)
