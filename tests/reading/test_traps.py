"""Input that a plain reading would get wrong without a word."""

from datetime import date, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import punnet as pn
from tests.reading.naive import notes_of, read_sets, refusal, sets_of

ORDERS = {"basket": "o", "item": "i"}
BASKETS = [["tea", "jam", "milk", "bun"][n % 2 :][: 1 + n % 3] for n in range(60)]
PADDED = pd.DataFrame([[*basket, None, None][:3] for basket in BASKETS])


def orders_with(odd_item, mark=","):
    """Twelve orders of one item, of which the third and the tenth are odd."""
    rows = [["o", "i", "note"], *([str(n), odd_item if n in (2, 9) else "tea", "x"] for n in range(12))]
    return "".join(mark.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ('"12" pizza"', '12 pizza"'),
        ('12" pizza', '12" pizza'),
        ('"12\\" pizza, hot"', '12" pizza, hot'),
        ('"a\\"', "a\\"),
    ],
)
def test_an_inch_mark_swallows_no_rows(saved, written, label):
    assert read_sets(saved(orders_with(written)), **ORDERS) == [{label if n in (2, 9) else "tea"} for n in range(12)]


@pytest.mark.parametrize("mark", ",;\t")
def test_two_lone_quotes_are_refused_with_their_line(saved, mark):
    assert "Line 4 of data.csv opens a quote" in refusal(saved(orders_with('"', mark)), **ORDERS)


def test_a_quote_that_runs_over_lines_of_items_is_refused(saved):
    assert "Line 2 of data.txt opens a quote" in refusal(saved('a,b\n"c,d\ne,12"\n', "data.txt"))


@pytest.mark.parametrize(
    "cell",
    [
        "12 Main St\nSpringfield, IL, USA",
        "1,000\nor 2,000",
        "Flat 1,Rose Court,\n12 High St,Leeds,\nUK",
        "\nA,b,c",
        '{"a":1,"b":2,\n"c":3,"d":4,\n}',
    ],
)
def test_a_cell_may_still_hold_lines(saved, cell):
    text = pl.DataFrame({"o": [1, 2], "i": [cell, "tea"], "note": "x"}).write_csv()
    assert read_sets(saved(text), **ORDERS) == [{cell.strip()}, {"tea"}]


@pytest.mark.parametrize("key", ["NULL", "\\N"])
def test_a_key_that_spells_no_value_joins_no_rows(saved, key):
    path = saved(f"o,i\n{key},tea\n1,jam\n{key},milk\n")
    assert read_sets(path, **ORDERS) == [{"jam"}]
    assert pn.Stream(**ORDERS).update(path).notes == ("Counted 1 new basket.", "Dropped 2 rows with no o.")


@pytest.mark.parametrize(
    "text",
    [
        PADDED.to_csv(),
        PADDED.add_prefix("item").rename_axis("id").to_csv(),
        "".join(f"T{n},{','.join(basket)}\n" for n, basket in enumerate(BASKETS)),
    ],
)
def test_the_id_of_a_line_is_no_item(saved, text):
    baskets = pn.read(saved(text))
    assert sets_of(baskets) == list(map(set, BASKETS))
    assert "taken for its id" in notes_of(baskets)


@pytest.mark.parametrize("mark", "|;")
def test_lines_split_on_their_own_mark_though_names_hold_commas(saved, mark):
    baskets = [["Milch 1,5%", "Cola 0,5l", "Eier"][: 1 + n % 3] for n in range(30)] + [["Bier 0,3l"]] * 10
    assert read_sets(saved("\n".join(map(mark.join, baskets)), "data.txt")) == list(map(set, baskets))


@pytest.mark.parametrize(
    "cells",
    [
        ["('a', 'b')", "('a',)"],
        ['c("a", "b")', 'c("a")'],
        ["frozenset({'a', 'b'})", "{'a'}"],
        ['c("a", "b")', "a"],
        ['["\\u0061", "b"]', '["a"]'],
    ],
)
def test_printed_collections(cells):
    assert read_sets(pl.DataFrame({"x": cells}), item="x") == [{"a", "b"}, {"a"}]


def test_one_hot_order_lines_are_not_taken_for_baskets():
    dummies = pd.get_dummies(pd.DataFrame({"o": [1, 1, 2], "i": ["tea", "jam", "tea"]}), columns=["i"])
    assert "'o' is '1' on several" in refusal(dummies, basket="o")


@pytest.mark.parametrize("name", ["All", "Grand Total"])
def test_the_margins_of_a_pivot_table_are_left_out(saved, name):
    crossed = pd.crosstab([7, 7, 8, 9], ["tea", "jam", "tea", "jam"], margins=True, margins_name=name)
    baskets = pn.read(saved(crossed.to_csv()), layout="onehot", basket=1)
    assert sets_of(baskets) == [{"tea", "jam"}, {"tea"}, {"jam"}]
    assert "Dropped 1 row of totals" in notes_of(baskets)
    assert read_sets(crossed, layout="onehot") == sets_of(baskets)


@pytest.mark.parametrize("below", ["Total,,9\n\nSource: survey,,\n", ",Total,9\n", "Note: ages in years,,\n"])
def test_totals_and_footnotes_are_no_rows_of_a_table(saved, below):
    text = "town,sex,age\n" + "a,m,1\nb,f,2\n" * 3
    assert read_sets(saved(text + below), layout="table") == read_sets(saved(text), layout="table")


@pytest.mark.parametrize(
    "values",
    [
        ["250.0", "250.00", "401.1"],
        ["$10", "€10"],
        ["1 2", "12", "3"],
        ["5'10", "6'1"],
        ["89441000300012345671", "89441000300012345672"],
        pd.Categorical([str(10115 + 100 * n) for n in range(12)]),
    ],
)
def test_codes_in_a_table_are_not_taken_for_numbers(values):
    assert read_sets(pd.DataFrame({"x": values}), layout="table", columns=["x"]) == [{f"x={v}"} for v in values]


def test_missing_values_in_another_spelling():
    assert read_sets(pl.DataFrame({"x": [-99.0, 0.5]}), layout="table", missing=[-99]) == [{"x=(missing)"}, {"x=0.5"}]
    assert read_sets([["POSTAGE", "Tea"]], ignore_case=True, missing=["postage"]) == [{"tea"}]


def test_a_table_has_no_size_to_control_for():
    with pytest.raises(pn.PunnetError, match="same size"):
        pn.dependencies(pn.read(pl.DataFrame({"a": [1, 2], "b": [1, 2]}), layout="table"), control="size")


def test_only_a_source_without_nulls_spells_them(saved):
    frame = pl.DataFrame({"o": [1, 2], "i": ["tea", "jam"], "country": ["NA", None]})
    assert read_sets(frame, **ORDERS, where="country is null") == [{"jam"}]
    assert read_sets(saved(frame.write_csv()), **ORDERS, where="country is null") == [{"tea"}, {"jam"}]


SHIPPED = pl.DataFrame(
    {"o": [1, 2], "i": ["tea", "jam"], "a": date(2024, 1, 1), "b": [date(2024, 1, 2), date(2024, 1, 9)]}
)


@pytest.mark.parametrize(
    "condition", ["b - a > 3", "o > 0 and 3 <= (b - a)", "b - a between 0 and 3", "b - a in (1, 2)"]
)
def test_a_length_of_time_needs_its_unit(saved, condition):
    for source in (SHIPPED, saved(SHIPPED.write_csv())):
        assert "interval '3 days'" in refusal(source, **ORDERS, where=condition)
        assert read_sets(source, **ORDERS, where="b - a > interval '3 days' and day(b) - 1 > 3") == [{"jam"}]


@pytest.mark.parametrize(
    "condition",
    [
        "t < '12:00'",
        "hour(t) = 8",
        "t between '8:00' and '9:00 am'",
        "t in ('1:00', '08:30')",
        "t <> '' and min(t) < '12:00'",
    ],
)
def test_times_of_day_compare_as_times(saved, tmp_path, condition):
    frame = pl.DataFrame({"o": [1, 2], "i": ["tea", "jam"], "t": [time(8, 30), time(17, 30)]})
    with xlsxwriter.Workbook(tmp_path / "data.xlsx") as book:
        frame.write_excel(book)
    for source in (frame, saved("o,i,t\n1,tea,8:30\n2,jam,5:30 PM\n"), tmp_path / "data.xlsx"):
        assert read_sets(source, **ORDERS, having=condition) == [{"tea"}]


@pytest.mark.parametrize("mark", "-/")
def test_a_short_year_that_may_come_first_is_asked_about(saved, mark):
    year_first, year_last = (
        saved(f"o,i,d\n1,tea,{first}\n2,jam,{second}\n".replace("-", mark), f"{first}.csv")
        for first, second in (("24-01-15", "24-02-20"), ("15-01-24", "20-02-24"))
    )
    options = ORDERS | {"where": "d < '2024-02-01'"}
    assert "year could come first or last" in refusal(year_first, **options)
    assert read_sets(year_first, **options, date_format=mark.join(["%y", "%m", "%d"])) == [{"tea"}]
    assert read_sets(year_last, **options) == [{"tea"}]


def test_a_file_is_known_by_its_content_not_its_name(saved, tmp_path):
    assert read_sets(saved("o\ti\n1\ttea\n", "export.xls"), **ORDERS) == [{"tea"}]
    SHIPPED.to_pandas().to_csv(tmp_path / "orders.csv.zip")
    assert "Unpack it" in refusal(tmp_path / "orders.csv.zip")


def test_what_only_looks_like_a_trap_is_read_as_it_is(saved):
    assert read_sets(saved("region,o,i\nNA,1,tea\nEU,1,jam\n"), basket=["region", "o"], item="i") == [{"tea"}, {"jam"}]
    assert len(pn.read(saved("a,b\nx,Part\ny,Part\nx,Total\n"), layout="table")) == 3
    baskets = [[item.replace("jam", "jam | red") for item in basket] for basket in BASKETS]
    assert read_sets(saved("\n".join(map(",".join, baskets)))) == list(map(set, baskets))


def test_a_short_file_has_line_ids_if_a_longer_one_does(saved):
    lines = [f"T{n},{','.join(basket)}\n" for n, basket in enumerate(BASKETS)]
    paths = [saved("".join(lines[:55]), "a.csv"), saved("".join(lines[55:]), "b.csv")]
    assert read_sets(paths) == list(map(set, BASKETS))


def test_null_is_no_class(saved):
    with_nulls, blank = (saved(f"c,p\nfood,{top}\n10,food\n", f"{top}x.csv") for top in ("NULL", ""))
    assert pn.Taxonomy.read(with_nulls, child="c", parent="p") == pn.Taxonomy.read(blank, child="c", parent="p")
