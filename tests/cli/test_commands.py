import inspect
import json

import polars as pl
import pytest

import punnet as pn
from punnet.cli.discovery import command_named
from punnet.cli.messages import respell
from punnet.cli.options.groups import fraction
from punnet.cli.options.reading import Reading

ORDERS = "orders.csv --basket order --item sku"


def sets(ran):
    return ["".join(json.loads(row["items"])) for row in ran.rows]


def test_rows_go_to_standard_output_best_first_and_the_summary_to_standard_error(punnet):
    ran = punnet("itemsets baskets.txt --min-support 7%")
    assert sets(ran) == ["c", "a", "b", "ab", "d", "ad", "bd", "abd"]
    assert "Read 100 baskets of 4 items from baskets.txt." in ran.err


@pytest.mark.parametrize("verb", ["dependencies", "itemsets", "rules"])
def test_a_command_gives_what_python_gives(punnet, verb):
    ran = punnet(f"{verb} {ORDERS} --where 'odd = 1' --min-count 2 --top 9 -o found.parquet")
    baskets = pn.read("orders.csv", basket="order", item="sku", where="odd = 1")
    expected = getattr(pn, verb)(baskets, min_count=2, top=9)
    assert len(expected) > 0
    assert pn.load("found.parquet").to_polars().equals(expected.to_polars())
    assert ran.out == ""
    assert f"Wrote {len(expected)} rows to found.parquet." in ran.err


@pytest.mark.parametrize("name", ["contingency", "dependencies", "generate", "itemsets", "rules"])
def test_every_option_of_python_is_a_flag(name):
    functions = [getattr(pn, name)] if name == "generate" else [getattr(pn, name), pn.read]
    options = {option for function in functions for option in inspect.signature(function).parameters}
    assert options - set(inspect.signature(command_named(name)).parameters) <= {"data", "source"}


def test_a_percentage_is_the_very_same_number():
    assert [fraction(f"{n}%") for n in range(101)] == [n / 100 for n in range(101)]


def test_items_repeat_and_columns_split(punnet, folder):
    (folder / "commas.csv").write_text('shop,order,sku\n1,1,"a,b"\n1,1,c\n2,1,d\n')
    ran = punnet("itemsets commas.csv --basket shop,order --item sku --containing a,b --containing c")
    assert sets(ran) == ["a,bc"]


def test_bins():
    assert Reading(bins=["5"]).read_options() == {"bins": 5}
    assert Reading(bins=["a=3", "b=c=1,2.5", "d=7,"]).read_options() == {"bins": {"a": 3, "b=c": [1, 2.5], "d": [7]}}


def test_several_files(punnet, folder):
    (folder / "more.txt").write_text("c e\n")
    assert punnet("itemsets baskets.txt more.txt --top 1").rows[0]["count"] == "54"


def test_rules_from_saved_itemsets(punnet):
    punnet("itemsets baskets.txt --min-count 2 -o sets.parquet")
    assert punnet("rules sets.parquet --min-count 5").rows == punnet("rules baskets.txt --min-count 5").rows != []
    assert "--where cannot apply" in punnet("rules sets.parquet --where x").error
    assert "saved itemsets, not baskets" in punnet("dependencies sets.parquet").error


@pytest.mark.parametrize(
    "flags",
    [
        "--taxonomy-levels aisle",
        "--taxonomy classes.csv --taxonomy-item code --taxonomy-levels aisle",
    ],
)
def test_a_taxonomy_from_a_file_or_from_the_order_lines(punnet, folder, flags):
    (folder / "classes.csv").write_text("code,aisle\na,abs\nb,abs\nc,cds\nd,cds\n")
    assert sets(punnet(f"itemsets {ORDERS} {flags} --level aisle --min-count 10")) == ["cds", "abs"]


def test_taxonomy_errors_name_the_taxonomy_flags(punnet, folder):
    (folder / "classes.csv").write_text("code,aisle\na,abs\n")
    ran = punnet(f"itemsets {ORDERS} --taxonomy classes.csv --taxonomy-item nope --taxonomy-levels aisle")
    assert "--taxonomy-item" in ran.error


def test_contingency(punnet):
    assert [row["observed"] for row in punnet("contingency baskets.txt --items a --items d").rows] == [
        "50",
        "40",
        "3",
        "7",
    ]


def test_inspect(punnet):
    ran = punnet(f"inspect {ORDERS}")
    assert ran.status == 0
    assert "100" in ran.out
    assert "punnet dependencies" in ran.out


def test_generated_lines_are_data_for_other_commands(punnet):
    assert "synthetic" in punnet("generate --baskets 50 --seed 3 -o shop.parquet").err
    assert pl.read_parquet("shop.parquet").equals(pn.generate(baskets=50, seed=3))
    assert "Read 50 baskets" in punnet("itemsets shop.parquet --basket basket --item item --top 1").err


def test_an_empty_result_is_no_error(punnet):
    assert punnet("itemsets baskets.txt --min-count 999")[:2] == (0, "items,count,support\n")
    assert "No rules found." in punnet("rules baskets.txt --min-count 999 --format table").out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("itemsets absent.txt", "absent.txt"),
        ("itemsets baskets.txt --min-support 5", "--min-support must be"),
        ("itemsets baskets.txt --min-support lots", "a share like 2%"),
        ("itemsets baskets.txt --min-suport 1", "--min-support"),
        ("itemsets baskets.txt --containing \x1b", "--containing"),
        ("itemsets baskets.txt --bins x", "--bins takes"),
        ("itemsets a.punnet baskets.txt", "only input"),
        ("itemsets", "INPUT"),
        ("rulez", "rules"),
        # Options and the output are judged before the input is looked for.
        ("itemsets absent.txt --min-support 5", "--min-support must be"),
        ("itemsets absent.txt --level aisle", "needs a --taxonomy"),
        ("rules absent.txt --sort best", "--sort must be"),
        ("dependencies absent.txt --alpha 2", "--alpha must be"),
        ("dependencies absent.txt --sort best", "--sort must be"),
        ("compare absent.txt absent.txt --sort lift", "--sort must be"),
        ("compare absent.txt absent.txt --direction up", "--direction must be"),
        ("contingency absent.txt --items a", "from 2 to 16"),
        ("stream absent.txt --state s.punnet --period age", "--period must be"),
        ("itemsets absent.txt -o out.doc", "--format"),
        ("itemsets absent.txt --format doc", "--format must be"),
        ("itemsets absent.txt -o nowhere/out.csv", "no folder"),
    ],
)
def test_a_mistake_gets_one_line(punnet, line, words):
    *_, last = error = punnet(line).error.splitlines()
    assert last.startswith("Error: ")
    assert words in last
    assert "\x1b" not in "".join(error)


@pytest.mark.parametrize(
    "line",
    [
        f"{ORDERS} -o ./orders.csv",
        f"{ORDERS} -o link.csv",
        ". -o orders.csv",
        "*.csv -o orders.csv",
        "baskets.txt --taxonomy orders.csv -o orders.csv",
        "baskets.txt --stop-words orders.csv -o orders.csv",
    ],
)
def test_an_input_is_never_overwritten(punnet, folder, line):
    (folder / "link.csv").symlink_to("orders.csv")
    before = (folder / "orders.csv").read_bytes()
    assert "also an input" in punnet(f"itemsets {line}").error
    assert (folder / "orders.csv").read_bytes() == before


def test_running_out_of_memory_is_explained(punnet, monkeypatch):
    monkeypatch.setattr("punnet.api.reading.read", lambda *_, **__: bytearray(2**62))
    assert "Out of memory" in punnet("itemsets baskets.txt").error


def test_options_are_respelled_as_flags():
    said = '`min_count` `layout="table"` `ignore_case=True` `time="Sold on"` `basket=["a", "b"]` `top=N` `other`'
    assert (
        respell(said)
        == "--min-count --layout table --ignore-case --time 'Sold on' --basket a --basket b --top N `other`"
    )
