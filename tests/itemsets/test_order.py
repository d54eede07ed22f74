import numpy as np
import polars as pl
import pytest

from punnet.model.order import best_first, ordered_and_cut


@pytest.mark.parametrize("sort", [None, "lift", "fisher_p"])
def test_top_is_the_head_of_a_plain_sort(sort):
    rng = np.random.default_rng(0)
    items = [sorted(rng.choice(9, rng.integers(1, 4), replace=False).tolist()) for _ in range(200)]
    values = rng.choice([0.5, 1, 2, np.inf], 200)
    frame = pl.DataFrame({"items": items, "count": rng.integers(1, 4, 200), "lift": values, "fisher_p": values})
    sign = {None: 0, "lift": -1, "fisher_p": 1}[sort]
    expected = sorted(frame.rows(), key=lambda row: (sign and sign * row[2], -row[1], len(row[0]), row[0]))
    for top in (None, 1, 7, 100, 300):
        found = best_first(frame, top, sort)
        assert [row[:2] for row in found.rows()] == [row[:2] for row in expected[:top]]


def test_undefined_values_come_last():
    frame = pl.DataFrame({"items": [[1], [2], [3]], "count": 1, "odds_ratio": [np.nan, 2, np.inf]})
    assert best_first(frame, 2, "odds_ratio")["items"].to_list() == [[3], [2]]


def test_no_options_no_change():
    frame = pl.DataFrame({"items": [[1], [2]], "count": [1, 2]})
    assert ordered_and_cut(frame, None, None)[0] is frame
