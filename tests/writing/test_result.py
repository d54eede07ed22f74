import polars as pl
import pytest

from punnet.errors import PunnetError
from tests.writing.samples import itemsets


def test_filter_gives_a_new_result_that_says_so():
    found = itemsets(("ab", 5), ("c", 7), min_count=5)
    kept = found.filter(pl.col("items").list.contains("a"))
    assert (len(found), len(kept), kept.n_baskets) == (2, 1, 1000)
    assert found.parameters == {"min_count": 5}
    assert kept.parameters == {"min_count": 5, "filtered": True}
    assert kept.summary[-1] == "A filter kept 1 of 2 rows."


def test_a_bad_filter_names_the_columns():
    with pytest.raises(PunnetError, match=r"lift.*items, count, support"):
        itemsets(("a", 5)).filter(pl.col("lift") > 2)


def test_nothing_handed_out_can_change_a_result():
    found = itemsets(("a", 5), containing=["a"])
    found.to_polars().drop_in_place("count")
    found.parameters["containing"].clear()
    with pytest.raises(AttributeError):
        found.findings = None
    assert found.to_polars()["count"].to_list() == [5]
    assert found.parameters == {"containing": ["a"]}
