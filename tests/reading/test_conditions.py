"""`where`, `having` and the other options of order lines; numbers and dates within them."""

from datetime import datetime
from io import StringIO

import polars as pl
import pytest

import punnet as pn
from tests.reading.naive import notes_of, read_sets, refusal, sets_of

EXPORT = """\
Order,Code,Name,Qty,Unit Price,Day,Buyer,Country
1,007,tea,10,2.5,2024-01-31 09:00,ann,UK
1,7,jam,2,1,2024-01-31 08:00,ann,UK
1,007,tea,1,2.5,2024-01-31 09:00,,UK
C2,7,Jam (old),-1,1,2024-02-01 10:00,bo,France
3,7,jam,9,1,2024-02-13 10:00,,France
3,8,jam,1,,2024-02-13 10:00,,France
4,9,,1,30,2024-03-01 00:00,ann,UK
"""
ORDERS = {"basket": "Order", "item": "Code"}


@pytest.fixture
def export(saved):
    return saved(EXPORT)


@pytest.mark.parametrize(
    ("where", "orders"),
    [
        ("Qty > 9", ["1"]),
        ("9 <= qty", ["1", "3"]),
        ("QTY > '9'", ["1"]),
        ('"unit  price" * qty >= 25', ["1", "4"]),
        ("`Unit Price` is null", ["3"]),
        ("Code = '007'", ["1"]),
        ("Code in ('7', '8')", ["1", "C2", "3"]),
        ("Code = 7 and Qty between -1 and 1", ["1", "C2"]),
        ("Order not like 'C%' and Country <> 'UK'", ["3"]),
        ("length(Code) = 3", ["1"]),
        ("lower(Name) like 'jam (%'", ["C2"]),
        ("Buyer is not null and Name is null", ["4"]),
        ("Day >= '2024-02-01' and Day < '2024-03-01'", ["C2", "3"]),
        ("Day between '2024-01-31 08:30' and '2024-02-02'", ["1", "C2"]),
        ("'2024-02-02' < Day", ["3", "4"]),
        ("Day in ('2024-03-01', '2024-02-01 10:00')", ["C2", "4"]),
        ("Day >= date '2024-03-01'", ["4"]),
        ("cast(Day as date) = '2024-02-13'", ["3"]),
        ("date(Day) = '2024-02-13'", ["3"]),
        ("Day like '2024-02%'", ["C2", "3"]),
        ("extract(month from Day) = 2 and day(day) = 1", ["C2"]),
        ("strftime(Day, '%Y-%m-%d') = '2024-03-01'", ["4"]),
        ("Day > '2024-02-01' and Country = 'UK'", ["4"]),
        ("case when Country = 'UK' then Qty else 0 end > 5", ["1"]),
        ("Name <> 'select'  and Qty > 9", ["1"]),
    ],
)
def test_where(export, where, orders):
    assert pn.read(export, **ORDERS, where=where).source.keys()["Order"].to_list() == orders


@pytest.mark.parametrize(
    ("having", "orders"),
    [
        ('sum(Qty * "Unit Price") >= 29.5', ["1", "4"]),
        ("count(*) = 2", ["3"]),
        ("count(distinct Code) = 2", ["1", "3"]),
        ("max(Name = 'tea')", ["1"]),
        ("Country = 'France'", ["C2", "3"]),
        ("min(Day) > '2024-02-02'", ["3", "4"]),
    ],
)
def test_having(export, having, orders):
    assert pn.read(export, **ORDERS, having=having).source.keys()["Order"].to_list() == orders


def test_having_comes_after_where_and_unused_items_go(export):
    baskets = pn.read(export, **ORDERS, where="Qty > 1", having="count(*) = 1")
    assert sets_of(baskets) == [{"7"}]
    assert baskets.n_items == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": "Qtty > 0"}, "Did you mean 'Qty'"),
        ({"where": "Country = UK"}, "single quotes"),
        ({"where": 'Country = "UK"'}, "single quotes"),
        ({"where": "Unit Price > 0"}, "double quotes"),
        ({"where": "Country = 'UK"}, "Close the quote"),
        ({"where": "Qty >"}, "Cannot work out `where`"),
        ({"where": "Qty + 1"}, "true or false"),
        ({"where": "Order > 1"}, "row 4 of the data, 'C2'"),
        ({"where": "Day > '01/02/2024'"}, "year-month-day"),
        ({"where": "Qty > 99"}, "Dropped 7 rows by `where`"),
        ({"where": "(" * 5000 + "Qty > 0" + ")" * 5000}, "`where`"),
        ({"where": "Qty" + " + 1" * 9000 + " > 0"}, "`where`"),
        ({"having": "Qty > 1"}, "one value a basket"),
        ({"time": "Country"}, "not a date"),
        ({"value": "Name"}, "not a number"),
        ({"unit": "sentence"}, "does not apply to the orders layout"),
        ({"layout": "cube"}, "must be one of"),
    ],
)
def test_a_mistake_is_named(export, options, cause):
    assert cause in refusal(export, **ORDERS, **options)


@pytest.mark.parametrize(
    "template",
    [
        "Code in (select Code from read_csv('{}'))",
        "Code in (from read_csv('{}'))",
        "Code in (SeLeCt Code from \"read_csv\"('{}'))",
        "exists (/**/ select 1 from read_csv('{}'))",
        "Code in (select (Code) from scan_csv('{}'))",
    ],
)
def test_sql_opens_no_other_file(export, saved, template, monkeypatch):
    other = saved("Code\n7\n", "other.csv")
    monkeypatch.setattr(pl, "sql_expr", None)
    assert "one expression" in refusal(export, **ORDERS, where=template.format(other))


def test_conditions_on_lines_of_items():
    lists = [["tea", "bag"], ["bag"], [], ["tea", "jam", "bun"]]
    assert read_sets(lists, where="item <> 'bag'") == [{"tea"}, set(), {"tea", "jam", "bun"}]
    assert read_sets(lists, having="count(*) >= 2") == [{"tea", "bag"}, {"tea", "jam", "bun"}]
    assert read_sets(lists, having="count(*) < 2") == [{"bag"}, set()]
    frame = pl.DataFrame({"shop": list("NSNN"), "bought": lists})
    assert read_sets(frame, where="shop = 'N'", having="max(bought = 'jam')") == [{"tea", "jam", "bun"}]


def test_labels_are_the_commonest_name_with_the_code_where_names_collide(export):
    labels = pn.read(export, **ORDERS, label="Name").labels
    assert dict(zip(labels.codes, labels.names, strict=True)) == {
        "9": "9",
        "7": "jam (7)",
        "8": "jam (8)",
        "007": "tea",
    }
    assert labels.matching("007", "containing").tolist() == labels.matching("tea", "containing").tolist()


def test_customers_times_and_values(export):
    baskets = pn.read(export, **ORDERS, label="Name", customer="Buyer", time="Day", value='Qty * "Unit Price"')
    assert sets_of(baskets) == [{"jam (7)", "tea"}, {"jam (7)"}, {"jam (7)", "jam (8)"}, {"9"}]
    assert baskets.customers.tolist() == [0, 1, -1, 0]
    assert baskets.times[0] == datetime(2024, 1, 31, 8)
    assert baskets.values.tolist() == [2, 27.5, -1, 9, 0, 30]
    assert "1 row had no `value`" in notes_of(baskets)


def test_a_key_of_several_columns(export):
    baskets = pn.read(export, basket=["Buyer", "Country"], item="Code")
    assert sets_of(baskets) == [{"007", "7", "9"}, {"7"}]
    assert "Dropped 3 rows with no Buyer or Country" in notes_of(baskets)


def test_questions_asked_after_reading(export):
    source = pn.read(export, **ORDERS, where="Qty > 0").source
    assert source.date_columns == ["Day"]
    assert source.by_basket("country").to_list() == ["UK", "France", "UK"]
    assert source.by_basket("month(Day)").to_list() == [1, 2, 3]
    assert source.by_basket("sum(Qty) > 10").to_list() == [True, False, False]
    assert source.by_item(["name"]).rows() == [(0, "tea"), (1, "jam"), (2, "jam"), (3, None)]
    with pytest.raises(pn.PunnetError, match="one value a basket"):
        source.by_basket("Name")


def column_read(spellings, separator=",", **options):
    frame = pl.DataFrame({"o": range(len(spellings)), "i": "p", "x": spellings})
    return pn.read(StringIO(frame.write_csv(separator=separator)), basket="o", item="i", **options)


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "spellings",
    [
        ["1234.5", "-2", "0.125"],
        ["1234,5", "-2", "0,125"],
        ["1,234.50", "(2)", ".125"],
        ["1.234,50 €", "2-", "0,125 €"],
        ["$1,234.50", "-$2", "12.5%"],
        ["1\u202f234,5", "\u22122", "1,25E-1"],
        ["1'234.5", "-2.0", "+0.125"],
    ],
)
def test_numbers_in_any_spelling(spellings, separator):
    assert column_read(spellings, separator, value="x").values.tolist() == [1234.5, -2, 0.125]


def test_a_mark_that_could_be_either():
    for spelling, separator in [("1,234", ","), ("1.234", ";")]:
        with pytest.raises(pn.PunnetError, match="`decimal="):
            column_read([spelling, "5"], separator, value="x")
    assert column_read(["1,234", "5"], value="x", decimal=".").values.tolist() == [1234, 5]
    assert column_read(["1,234", "5"], value="x", decimal=",").values.tolist() == [1.234, 5]
    assert column_read(["1.234", "5"], value="x").values.tolist() == [1.234, 5]


@pytest.mark.parametrize(
    "spellings",
    [
        ["2024-02-01 15:04:00", "2024-02-13"],
        ["2024-02-01T15:04:00.000+02:00", "2024-02-13T00:00:00Z"],
        ["2024/2/1 15:04", "20240213"],
        ["01/02/2024 15:04", "13/02/2024"],
        ["2/1/24 3:04 PM", "2/13/24 12:00 am"],
        ["01.02.2024 15:04", "13.2.2024"],
        ["1 Feb 2024 15:04", "13-FEB-24"],
        ["Thursday, February 1st, 2024 3:04pm", "Feb 13, 2024"],
    ],
)
def test_dates_in_any_spelling(spellings):
    assert column_read(spellings, time="x").times.to_list() == [
        datetime(2024, 2, 1, 15, 4),
        datetime(2024, 2, 13),
    ]
    assert len(column_read(spellings, where="x > '2024-02-02'")) == 1


def test_day_against_month():
    spellings = ["01/02/2024 10:30", "03/02/2024 11:00"]
    with pytest.raises(pn.PunnetError, match='`date_format="%d/%m/%Y"`'):
        column_read(spellings, time="x")
    assert column_read(spellings, time="x", date_format="%d/%m/%Y").times[1] == datetime(2024, 2, 3, 11)
    assert column_read(spellings, time="x", date_format="%m/%d/%Y %H:%M").times[1] == datetime(2024, 3, 2, 11)


def test_rows_that_are_dropped_still_settle_day_against_month():
    assert column_read(["01/02/2024", "13/02/2024"], time="x", where="o = 0").times[0] == datetime(2024, 2, 1)


@pytest.mark.parametrize("where", ["x", "x = true", "x is true", "not x = false", "x is not null and x"])
def test_true_and_false_in_a_file(where):
    assert column_read(["TRUE", "false", "NA"], where=where).source.keys()["o"].to_list() == ["0"]


def test_a_long_list_of_values(export):
    codes = ", ".join(f"'{n}'" for n in range(8, 20_000))
    assert read_sets(export, **ORDERS, where=f"Code in ({codes})") == [{"8"}, {"9"}]
