"""Lists, matrices and frames."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp

import punnet as pn
from tests.reading.naive import notes_of, read_sets, refusal, sets_of

NAN = float("nan")


def test_an_item_counts_once_and_an_empty_list_is_a_basket():
    assert read_sets([["p", "p", "q"], [], ["q"]]) == [{"p", "q"}, set(), {"q"}]


@pytest.mark.parametrize("padding", [None, NAN, "", "  ", pd.NA, np.float32("nan")])
@pytest.mark.parametrize("wrap", [list, pd.DataFrame, lambda rows: np.array(rows, object)])
def test_padding_is_no_item(padding, wrap):
    rows = [["p", "q", "r"], ["q", padding, padding], ["r", "p", padding]]
    assert read_sets(wrap(rows)) == [{"p", "q", "r"}, {"q"}, {"p", "r"}]


def test_integers_padded_with_nan_stay_integers():
    rows = [[1, 2, 3], [2], [3, 1]]
    assert (
        read_sets(pd.DataFrame(pd.Series(row) for row in rows))
        == read_sets([[1.0, 2, 3], [2, NAN], [3, 1]])
        == list(map(set, rows))
    )


@pytest.mark.parametrize("rows", [[["p", 1]] * 2, [[1, "p"]] * 2])
def test_mixed_labels_become_text(rows):
    assert read_sets(rows) == [{"p", "1"}] * 2


@pytest.mark.parametrize("kind", [str, np.str_])
def test_labels_that_look_like_numbers_are_unchanged(kind):
    assert read_sets([[kind("007"), kind("7"), kind("12E3")]]) == [{"007", "7", "12E3"}]


@pytest.mark.parametrize(
    ("largest", "dtype"),
    [(32_767, pl.Int16), (32_768, pl.Int32), (3_000_000_000, pl.Int64), (2**70, pl.String)],
)
def test_integer_labels_take_the_narrowest_type(largest, dtype):
    assert pn.read([[-1, largest]]).labels.names.dtype == dtype


def test_many_distinct_items():
    baskets = pn.read([[n, 3_000_000_000] for n in range(70_000)])
    assert baskets.n_items == 70_001
    assert sets_of(baskets)[-1] == {69_999, 3_000_000_000}


@pytest.mark.parametrize("bare", [["tea", "jam"], [["tea"], "jam"], np.array(["tea", "jam"]), [1, 2]])
def test_letters_are_never_mined(bare):
    assert "list of items" in refusal(bare)


@pytest.mark.parametrize("wrong", [None, 3, b"a,b", {"a": ["b"]}, [[["a"]]], [["\ud800"]], pl.Series(["a b"])])
def test_what_is_not_baskets_is_refused(wrong):
    assert refusal(wrong)


@pytest.mark.parametrize(
    "wrap",
    [
        tuple,
        iter,
        pl.Series,
        pd.Series,
        pa.array,
        lambda rows: [set(row) for row in rows],
        lambda rows: [iter(row) for row in rows],
        lambda rows: [np.array(row) for row in rows],
        lambda rows: pa.chunked_array([rows[:1], rows[1:]]),
        lambda rows: pl.DataFrame({"n": [1, 2, 3], "bought": rows}).lazy(),
        lambda rows: pd.DataFrame({"n": [1, 2, 3], "bought": [set(row) for row in rows]}),
        lambda rows: [{"n": 1, "bought": row} for row in rows],
    ],
)
def test_any_collection_of_collections(wrap):
    assert read_sets(wrap([["p", "q"], [], ["q"]])) == [{"p", "q"}, set(), {"q"}]


def test_order_lines_as_tuples_or_an_array():
    lines = [(7, 10), (8, 11), (7, 12)]
    assert read_sets(lines, basket=1, item=2) == read_sets(np.array(lines), basket=1, item=2) == [{10, 12}, {11}]


@pytest.mark.parametrize(
    "wrap",
    [np.array, np.asfortranarray, sp.csr_matrix, sp.csc_array, sp.coo_array, sp.lil_array, sp.dok_array],
)
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32])
def test_a_matrix_of_quantities(wrap, dtype):
    matrix = np.array([[3, 0, 1], [0, 0, 0], [0, 2, 1], [0, 0, 0]]).astype(dtype)
    assert read_sets(wrap(matrix)) == [{0, 2}, set(), {1, 2}, set()]
    assert read_sets(wrap(matrix), names=["z", "y", "x"]) == [{"z", "x"}, set(), {"y", "x"}, set()]


def test_a_sparse_matrix_with_stored_zeros_repeats_and_disorder():
    matrix = sp.csr_matrix(([1, 1, 1, 0, 1], [2, 0, 2, 1, 0], [0, 3, 5]), shape=(2, 3))
    assert read_sets(matrix) == [{0, 2}, {0}]
    assert matrix.indices.tolist() == [2, 0, 2, 1, 0]


def test_column_numbers_may_be_huge():
    matrix = sp.csr_array(([1, 1], [5, 3_000_000_000], [0, 2]), shape=(1, 3_000_000_001))
    assert read_sets(matrix) == [{5, 3_000_000_000}]


@pytest.mark.parametrize("index", [-1, 3])
def test_a_changed_matrix_reaches_no_kernel(index):
    matrix = sp.csr_matrix(np.eye(3))
    baskets = pn.read(matrix)
    matrix.indices[0] = index
    assert sets_of(baskets) == [{0}, {1}, {2}]
    assert "damaged" in refusal(matrix)


@pytest.mark.parametrize("wrap", [np.array, sp.csr_array])
@pytest.mark.parametrize("cell", [NAN, -1])
def test_a_matrix_with_a_cell_that_is_neither(wrap, cell):
    assert "Column 1 " in refusal(wrap([[1, 0], [0, cell]]))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"tea": [1, 0], "jam": [1, NAN]}),
        pd.DataFrame({"tea": [True, False], "jam": [True, None]}),
        pd.DataFrame({"tea": [True, False], "jam": pd.array([True, None], "boolean")}),
        pd.DataFrame({"tea": [1, 0], "jam": pd.arrays.SparseArray([1, NAN], fill_value=0)}),
        pd.DataFrame({"tea": [1, 0], "jam": pd.arrays.SparseArray([0, NAN])}),
        pl.DataFrame({"tea": [1, 0], "jam": [1, None]}),
        pl.DataFrame({"tea": [1.0, 0.0], "jam": [1.0, NAN]}),
    ],
)
def test_a_missing_one_hot_cell_is_an_error_that_names_its_column(frame):
    assert "'jam' has a missing cell in row 2" in refusal(frame)


@pytest.mark.parametrize("dtype", [bool, int, float])
def test_a_sparse_frame_is_never_made_dense(dtype, monkeypatch):
    frame = pd.DataFrame.sparse.from_spmatrix(sp.csr_matrix(np.eye(3, dtype=dtype)), columns=["c", "b", "a"])
    monkeypatch.setattr(pd.arrays.SparseArray, "__array__", None)
    assert read_sets(frame) == [{"c"}, {"b"}, {"a"}]


def test_numbered_columns_of_a_frame_are_integer_items():
    assert read_sets(pd.DataFrame([[0, 1], [1, 1]], columns=[10, 9])) == [{9}, {9, 10}]


def test_one_hot_quantities_beside_columns_that_describe_the_row():
    frame = pl.DataFrame({"order_id": [5, 6, 7], "shop": ["N", "S", "N"], "tea": [3, 0, 1], "jam": [0, 0, 2]})
    baskets = pn.read(frame, layout="onehot", where="shop = 'N'")
    assert sets_of(baskets) == [{"tea"}, {"tea", "jam"}]
    assert "'order_id', 'shop'" in notes_of(baskets)


def test_pandas_types_and_a_named_index():
    frame = pd.DataFrame(
        {
            "item": pd.Categorical(["p", None, "q"]),
            "n": pd.array([1, 2, None], "Int64"),
            "at": pd.to_datetime(["2024-01-31 23:00"] * 3).tz_localize("America/New_York"),
        },
        index=pd.Index([1, 1, 2], name="order"),
    )
    baskets = pn.read(frame, basket="order", item="item", time="at", where="n is null or n > 0")
    assert sets_of(baskets) == [{"p"}, {"q"}]
    assert baskets.times.dt.month().to_list() == [1, 1]


def test_a_later_change_to_a_frame_is_not_seen():
    frame = pd.DataFrame({"order": [1, 2], "item": ["p", "q"], "shop": ["N", "S"]})
    baskets = pn.read(frame, basket="order", item="item")
    frame.loc[0, "shop"] = "W"
    assert baskets.source.by_basket("shop").to_list() == ["N", "S"]


def test_reading_imports_neither_pandas_nor_numba(saved):
    script = (
        "import sys, punnet as pn; pn.read([['p', 'q'], ['q']]); pn.read([[1, 2]]);"
        "pn.read(sys.argv[1], basket=1, item=2, where='n > 0'); pn.read(sys.argv[1], layout='table');"
        "print(sorted({'pandas', 'numba', 'scipy'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, saved("o,i,n\n1,p,2\n")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == "[]"


def test_no_column_name_is_taken_for_a_pattern():
    assert read_sets(pl.DataFrame({"*": [1, 0], "^a.*$": [0, 1], "ab": [1, 1]})) == [
        {"*", "ab"},
        {"^a.*$", "ab"},
    ]


@pytest.mark.parametrize("kind", [np.array, sp.csr_array])
def test_a_target_is_an_item_of_a_matrix(kind):
    found = pn.dependencies(kind([[1, 1], [0, 0]] * 30), target=1)
    assert found.to_polars().select("items", "target").rows() == [([0, 1], 1)]
