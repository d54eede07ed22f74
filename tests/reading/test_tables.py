"""Tables: `column=value` items, bins, and the columns that are left out."""

import numpy as np
import polars as pl
import pytest

import punnet as pn
from tests.reading.naive import notes_of, read_sets, refusal, sets_of


def levels(values, **options):
    """Each row's level in a table of one column."""
    rows = read_sets(pl.DataFrame({"x": values}, strict=False), layout="table", columns=["x"], **options)
    return [item.removeprefix("x=") for (item,) in rows]


def test_equal_values_of_two_columns_are_different_items():
    baskets = pn.read(pl.DataFrame({"size": [1, 2], "colour": [2, 1]}), layout="table")
    assert sets_of(baskets) == [{"size=1", "colour=2"}, {"size=2", "colour=1"}]
    assert baskets.labels.columns.to_list() == ["colour", "colour", "size", "size"]


def test_columns_whose_labels_interleave():
    frame = pl.DataFrame({"a": ["a", "z"], "a=m": ["1", "1"], "a b": ["1", "2"]})
    assert read_sets(frame, layout="table") == [{"a=a", "a=m=1", "a b=1"}, {"a=z", "a=m=1", "a b=2"}]


def test_a_missing_value_is_a_level():
    assert levels(["a", "?", None, " ", "None"]) == ["a", *["(missing)"] * 3, "None"]
    assert levels(["NA", "-9"], missing=["-9"]) == ["NA", "(missing)"]


def test_quantile_bins():
    assert levels(range(1, 13)) == np.repeat(["1 to 3", "4 to 6", "7 to 9", "10 to 12"], 3).tolist()
    assert set(levels([str(n / 2).replace(".", ",") for n in range(12)], bins=2)) == {"0 to 2.5", "3 to 5.5"}


def test_a_dominant_value_has_a_bin_of_its_own_before_the_rest_is_binned():
    assert set(levels([0] * 900 + list(range(1, 101)))) == {
        "0",
        "1 to 25",
        "26 to 50",
        "51 to 75",
        "76 to 100",
    }
    assert set(levels([27] * 900 + list(range(1, 101)))) == {
        "1 to 26",
        "27",
        "28 to 50",
        "51 to 75",
        "76 to 100",
    }


@pytest.mark.parametrize("seed", range(20))
def test_every_number_lies_in_the_bin_that_is_named(seed):
    chance = np.random.default_rng(seed)
    values = np.append(chance.integers(-20, 20, 60), chance.integers(-20, 20, 3).repeat(seed * 3)).tolist()
    for value, level in zip(values, levels(values, bins=2 + seed % 5), strict=True):
        bounds = list(map(int, level.split(" to ")))
        assert bounds[0] <= value <= bounds[-1]


def test_bins_at_given_edges():
    named = levels([17, 18, 64.5, 65, None], bins={"X": [18, 65]})
    assert named == ["under 18", "18 to under 65", "18 to under 65", "65 and over", "(missing)"]


def test_codes_with_leading_zeros_are_not_numbers():
    codes = [f"{n:02}" for n in range(15)]
    assert levels(codes) == codes


def test_ids_free_text_and_recodings_are_left_out_unless_asked_for():
    n = np.arange(60)
    frame = pl.DataFrame(
        {
            "row": n,
            "name": [f"person {i}" for i in n],
            "remark": [f"a remark of a good many words, number {i}" for i in n],
            "grade number": n % 3,
            "grade": np.array(["low", "mid", "top"])[n % 3],
            "income": n * 731,
        }
    )
    baskets = pn.read(frame, layout="table")
    assert set(baskets.labels.columns) == {"grade", "income"}
    assert "'row', 'name' (id-like); 'remark' (free text); 'grade number' (a recoding" in notes_of(baskets)
    assert set(pn.read(frame, target="name").labels.columns) == {"grade", "income", "name"}
    assert set(pn.read(frame, layout="table", columns=["row", 4]).labels.columns) == {"row", "grade number"}


def test_conditions_and_controls_see_columns_that_are_not_items():
    frame = pl.DataFrame({"age": [10, 30, 40], "sex": ["f", "m", "f"]})
    baskets = pn.read(frame, layout="table", columns=["sex"], where="age > 18")
    assert sets_of(baskets) == [{"sex=m"}, {"sex=f"}]
    assert baskets.source.by_basket("age").to_list() == [30, 40]


@pytest.mark.parametrize(
    ("bins", "cause"),
    [(1, "at least 2"), ([1, 2], "which column"), ({"n": [2, 1]}, "rising"), ({"word": 2}, "needs numbers")],
)
def test_bad_bins(bins, cause):
    assert cause in refusal(pl.DataFrame({"n": [1], "word": ["a"]}), layout="table", bins=bins)


@pytest.mark.parametrize("stray", ["unknown", "#DIV/0!", "90+", "inf"])
def test_a_stray_word_among_numbers_is_a_level_beside_their_bins(stray):
    assert set(levels([*map(str, range(20)), stray], bins=2)) == {"0 to 9", "10 to 19", stray}


def test_a_row_of_totals_is_dropped_with_a_note(saved):
    baskets = pn.read(saved("shop,n\nN,1\nS,1\nTotal,2\n"), layout="table")
    assert sets_of(baskets) == [{"shop=N", "n=1"}, {"shop=S", "n=1"}]
    assert "1 row of totals" in notes_of(baskets)


def test_a_target_is_found_as_any_column_is(saved):
    rows = "a,yes\nb,no\n" * 30
    by_case = pn.dependencies(saved(f"Plan,Churned\n{rows}", "named.csv"), target="churned")
    by_position = pn.dependencies(pn.read(saved(rows), names=["column_1", "column_2"], target=2), target=2)
    assert by_case.to_polars()["target"].cast(pl.String).str.starts_with("Churned=").to_list() == [True]
    assert by_position.to_polars()["target"].cast(pl.String).str.starts_with("column_2=").to_list() == [True]
