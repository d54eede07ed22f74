"""Real data with known answers, and the 1998 paper's own examples and tables."""

from collections import Counter

import polars as pl
import pytest

import punnet as pn
from tests.dependence.naive import baskets_from_cells
from tests.support import data_file

ONLINE_RETAIL = {"basket": "InvoiceNo", "item": "Description"}


@pytest.mark.parametrize(
    ("name", "reading", "options", "expected"),
    [
        ("tables/census_1998.csv", {}, {}, {"pairs": 36, "triples": 0}),
        ("shops/groceries.csv", {}, {}, {"positive": 37, "negative": 6, "triples": 0}),
        ("shops/groceries.csv", {}, {"control": "none"}, {"positive": 347, "negative": 9}),
        ("fimi/mushroom.dat", {}, {}, {"pairs": 4084, "triples": 133}),
        ("shops/online_retail.csv.gz", ONLINE_RETAIL, {},
         {"baskets": 24446, "positive": 13807, "negative": 836, "triples": 0}),
        ("shops/online_retail.csv.gz", ONLINE_RETAIL, {"control": "none"}, {"positive": 534458, "negative": 49}),
        ("fimi/retail.dat", {}, {"control": "none"}, {"positive": 9240, "negative": 11, "triples": 4}),
        ("fimi/retail.dat", {}, {"max_size": 2}, {"positive": 5584, "negative": 38}),
        ("fimi/T10I4D100K.dat", {}, {"control": "none"}, {"positive": 9932, "negative": 373, "triples": 1388}),
    ],
)  # fmt: skip
def test_known_counts(name, reading, options, expected):
    found = pn.dependencies(pn.read(data_file(name), **reading), **options)
    pairs = found.to_polars().filter(pl.col("items").list.len() == 2)
    tally = Counter(pairs["direction"], pairs=pairs.height, triples=len(found) - pairs.height, baskets=found.n_baskets)
    assert {key: tally[key] for key in expected} == expected
    assert found.by_size["size"].max() == options.get("max_size", 3)
    assert ((pairs["lift"] > 1) == (pairs["direction"] == "positive")).all()


def test_known_pairs_of_groceries():
    frame = pn.dependencies(data_file("shops/groceries.csv")).to_polars()
    log_p = {tuple(items): log_p for items, log_p in frame.select("items", "log_p").iter_rows()}
    assert log_p["flour", "sugar"] == pytest.approx(-40.6948, abs=1e-4)
    assert log_p["UHT-milk", "whole milk"] == pytest.approx(-54.5069, abs=1e-4)


def contingency_of(cells):
    return pn.contingency(baskets_from_cells(cells), ["a", "b"])


def chi2_of(table):
    return table.tests.filter(test="chi-squared")["statistic"].item()


def confidences_of(table):
    return {(given, then): confidence for given, then, confidence in table.confidences.iter_rows()}


def test_example_1_tea_lowers_the_chance_of_coffee_despite_a_confidence_of_80_percent():
    table = contingency_of([5, 5, 70, 20])
    assert confidences_of(table)["a", "b"] == 0.8
    assert table.to_polars()["interest"][3] == pytest.approx(0.89, abs=0.005)
    assert table.phi < 0


def test_example_3_nine_people_show_no_dependence():
    table = contingency_of([2, 4, 2, 1])
    assert chi2_of(table) == pytest.approx(0.9)
    assert sorted(table.to_polars()["contribution"]) == pytest.approx([0.133, 0.167, 0.267, 0.333], abs=5e-4)
    assert len(pn.dependencies(baskets_from_cells([2, 4, 2, 1]), method="classic")) == 0


def test_examples_4_and_5_veterans_are_over_40():
    """a is a veteran and b is over 40. The paper prints a table that does not give its own statistic."""
    assert chi2_of(contingency_of([17918, 911, 9111, 2430])) != pytest.approx(2006.34, abs=1)
    cells = [17891, 829, 9231, 2419]
    assert contingency_of(cells).to_polars()["interest"].to_list() == pytest.approx(
        [1.070, 0.414, 0.887, 1.942], abs=5e-4
    )
    row = pn.dependencies(baskets_from_cells(cells), method="classic").to_polars().row(0, named=True)
    assert row["chi2"] == pytest.approx(2006.34, abs=0.005)
    assert (row["major_present"], row["major_absent"]) == (["a", "b"], [])


@pytest.fixture(scope="module")
def census():
    return pn.read(data_file("tables/census_1998.csv"))


@pytest.fixture(scope="module")
def table_3():
    return pl.read_csv(data_file("tables/census_1998_table3.csv")).rows(named=True)


def test_table_3(census, table_3):
    found = pn.dependencies(census, method="classic", max_size=2).to_polars()
    printed = {tuple(sorted((row["a"], row["b"]))): row["chi2"] for row in table_3 if row["chi2"] >= 3.84}
    assert len(printed) == 38
    assert dict(zip(map(tuple, found["items"].to_list()), found["chi2"], strict=True)) == pytest.approx(
        printed, abs=0.006
    )
    for row in table_3:
        table = pn.contingency(census, [row["a"], row["b"]])
        interest = {tuple(cell["present"]): cell["interest"] for cell in table.to_polars().iter_rows(named=True)}
        cells = tuple(sorted((row["a"], row["b"]))), (row["b"],), (row["a"],), ()
        interests = [row[f"interest_{cell}"] for cell in ("both", "b_only", "a_only", "neither")]
        assert [interest[cell] for cell in cells] == pytest.approx(interests, abs=6e-4)
        assert chi2_of(table) == pytest.approx(row["chi2"], abs=0.006)


def test_table_4(census, table_3):
    printed = [[float(number) for number in line.split()] for line in TABLE_4.splitlines()]
    for row, numbers in zip(table_3, printed, strict=True):
        a, b = row["a"], row["b"]
        table = pn.contingency(census, [a, b])
        share = {frozenset(cell): 100 * n / 30370 for cell, n in table.to_polars()["present", "observed"].iter_rows()}
        assert [share[frozenset(cell)] for cell in ([a, b], [b], [a], [])] == pytest.approx(numbers[:4], abs=0.051)
        not_a, not_b, confidence = f"no {a}", f"no {b}", confidences_of(table)
        rules = (a, b), (not_a, b), (a, not_b), (not_a, not_b), (b, a), (b, not_a), (not_b, a), (not_b, not_a)
        assert [confidence[rule] for rule in rules] == pytest.approx(numbers[4:], abs=0.0051)


# Silverstein, Brin and Motwani (1998), Table 4: four supports in percent, then eight confidences.
TABLE_4 = """\
16.6 73.6 1.4 8.5 0.92 0.90 0.08 0.10 0.18 0.82 0.14 0.86
15.0 74.3 3.0 7.7 0.83 0.91 0.17 0.09 0.17 0.83 0.28 0.72
16.0 72.9 1.9 9.2 0.89 0.89 0.11 0.11 0.18 0.82 0.17 0.83
1.1 5.5 16.9 76.5 0.06 0.07 0.94 0.93 0.16 0.84 0.18 0.82
16.1 73.5 1.9 8.5 0.90 0.90 0.10 0.10 0.18 0.82 0.18 0.82
7.1 18.1 10.8 64.0 0.40 0.22 0.60 0.78 0.28 0.72 0.14 0.86
9.7 51.9 8.2 30.2 0.54 0.63 0.46 0.37 0.16 0.84 0.21 0.79
9.6 36.7 8.3 45.3 0.54 0.45 0.46 0.55 0.21 0.79 0.16 0.84
10.3 30.5 7.7 51.6 0.57 0.37 0.43 0.63 0.25 0.75 0.13 0.87
79.6 9.7 10.6 0.1 0.88 0.99 0.12 0.01 0.89 0.11 0.99 0.01
79.9 9.0 10.3 0.8 0.89 0.92 0.11 0.08 0.90 0.10 0.93 0.07
6.0 0.6 84.2 9.2 0.07 0.06 0.93 0.94 0.91 0.09 0.90 0.10
80.7 8.9 9.5 1.0 0.90 0.90 0.10 0.10 0.90 0.10 0.91 0.09
21.3 3.9 68.9 6.0 0.24 0.39 0.76 0.61 0.85 0.15 0.92 0.08
59.3 2.3 30.9 7.5 0.66 0.24 0.34 0.76 0.96 0.04 0.80 0.20
46.3 0.0 43.8 9.8 0.51 0.00 0.49 1.00 1.00 0.00 0.82 0.18
35.5 5.3 54.7 4.6 0.39 0.54 0.61 0.46 0.87 0.13 0.92 0.08
78.9 10.0 10.4 0.7 0.88 0.94 0.12 0.06 0.89 0.11 0.94 0.06
6.5 0.1 82.8 10.6 0.07 0.01 0.93 0.99 0.99 0.01 0.89 0.11
79.3 10.3 10.0 0.4 0.89 0.96 0.11 0.04 0.89 0.11 0.96 0.04
20.1 5.1 69.2 5.6 0.22 0.48 0.78 0.52 0.80 0.20 0.93 0.07
58.9 2.7 30.4 8.0 0.66 0.26 0.34 0.74 0.96 0.04 0.79 0.21
36.5 9.9 52.9 0.8 0.41 0.92 0.59 0.08 0.79 0.21 0.98 0.02
33.9 6.9 55.4 3.8 0.38 0.64 0.62 0.36 0.83 0.17 0.94 0.06
1.6 5.0 87.3 6.1 0.02 0.45 0.98 0.55 0.24 0.76 0.93 0.07
85.4 4.2 3.4 7.0 0.96 0.37 0.04 0.63 0.95 0.05 0.33 0.67
21.6 3.6 67.3 7.5 0.24 0.33 0.76 0.67 0.86 0.14 0.90 0.10
54.1 7.6 34.8 3.6 0.61 0.68 0.39 0.32 0.88 0.12 0.91 0.09
40.8 5.6 48.1 5.6 0.46 0.50 0.54 0.50 0.88 0.12 0.90 0.10
36.2 4.5 52.6 6.6 0.41 0.40 0.59 0.60 0.89 0.11 0.89 0.11
0.0 89.6 6.6 3.8 0.00 0.96 1.00 0.04 0.00 1.00 0.64 0.36
2.5 22.7 4.1 70.7 0.38 0.24 0.62 0.76 0.10 0.90 0.05 0.95
4.7 57.0 1.9 36.4 0.71 0.61 0.29 0.39 0.08 0.92 0.05 0.95
3.3 43.0 3.3 50.4 0.50 0.46 0.50 0.54 0.07 0.93 0.06 0.94
2.6 38.2 4.0 55.2 0.39 0.41 0.61 0.59 0.06 0.94 0.07 0.93
21.2 4.0 68.4 6.4 0.24 0.38 0.76 0.62 0.84 0.16 0.91 0.09
54.9 6.7 34.6 3.7 0.61 0.64 0.39 0.36 0.89 0.11 0.90 0.10
41.2 5.1 48.4 5.3 0.46 0.49 0.54 0.51 0.89 0.11 0.90 0.10
36.4 4.4 53.2 6.0 0.41 0.42 0.59 0.58 0.89 0.11 0.90 0.10
9.0 52.7 16.2 22.2 0.36 0.70 0.64 0.30 0.15 0.85 0.42 0.58
12.7 33.6 12.5 41.2 0.50 0.45 0.50 0.55 0.27 0.73 0.23 0.77
11.9 28.8 13.3 46.0 0.47 0.39 0.53 0.61 0.29 0.71 0.22 0.78
29.9 16.4 31.7 22.0 0.49 0.43 0.51 0.57 0.65 0.35 0.59 0.41
16.1 24.6 45.5 13.8 0.26 0.64 0.74 0.36 0.40 0.60 0.77 0.23
19.4 21.4 27.0 32.3 0.42 0.40 0.58 0.60 0.48 0.52 0.45 0.55
"""
