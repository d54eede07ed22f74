import math

import pytest

import punnet as pn
from punnet.writing.display import wording
from tests.support import data_file


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.00314, "0.0031"), (0.344, "0.34"), (1.04, "1.04"), (3.77, "3.8"),
     (9.97, "10"), (1204.4, "1,204"), (-12.2, "-12"), (math.inf, "inf"),
     (math.nan, "-"), (None, "-")],
)  # fmt: skip
def test_numbers(value, text):
    assert wording.number(value) == text


def test_a_share_is_never_rounded_to_all_or_nothing():
    shares = [0, 0.00002, 0.706, 0.9999, 1]
    assert list(map(wording.percent, shares)) == ["0%", "0.002%", "70.6%", ">99.9%", "100%"]


def test_p_values_come_from_their_logarithm():
    logs = [0, math.log(0.0123), math.log(6.2e-14), math.log(9.7e-5), math.log(2) - 1444 * math.log(10)]
    assert list(map(wording.p_value, logs)) == ["1", "0.012", "6e-14", "1e-4", "2e-1444"]


def test_an_underflowed_p_is_rebuilt_where_the_divisor_is_known():
    row = {"items": ["a", "b"], "log_p": -1000 * math.log(10), "p_adjusted": 0.0}
    assert wording.adjusted_p(row, {"log_divisors": {"2": math.log(300)}}) == "3e-998"
    assert wording.adjusted_p(row, {"correction": "fdr"}) == "<1e-300"


def test_cells_in_words():
    cells = [("ab", ""), ("ab", "c"), ("a", "bc"), ("", "ab"), ("", "abc")]
    assert [wording.cell_name(*cell) for cell in cells] == [
        "a + b",
        "a + b without c",
        "a without b or c",
        "neither a nor b",
        "none of a, b or c",
    ]


def test_a_controlled_target_shows_the_rate_that_was_expected():
    found = pn.dependencies(data_file("shops/groceries.csv"), target="whole milk", max_size=2)
    # Soda's baskets are large: against the overall 25.6% alone, its 23.0% would look like nothing.
    assert "soda whole milk 1,715 23.0% 25.6% 28.7%" in " ".join(str(found).split())
