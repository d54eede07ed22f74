"""Tables: values of one column, whole columns, and a target."""

import math
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

import punnet as pn
from punnet.mining.dependence.columns import partitioned_log_p
from tests.dependence import naive
from tests.support import data_file


@pytest.fixture(scope="module")
def survey():
    random = np.random.default_rng(3)
    region, plan, owner = (random.choice(list(values), 900) for values in ("nsw", "abc", "yyn"))
    risk = 0.15 + 0.2 * (plan == "a") + 0.55 * (region == "n") * (owner == "y") - 0.1 * (region == "n") * (owner == "n")
    left = np.where(random.random(900) < risk, "yes", "no")
    return pl.DataFrame({"region": region, "plan": plan, "owner": owner, "left": left})


def test_a_column_never_meets_itself_and_two_values_are_tested_once(survey):
    found = pn.dependencies(pn.read(survey, layout="table"))
    assert found.by_size.row(0)[:3] == (2, math.comb(8, 2), math.comb(8, 2) - 6)
    shown = set(found.to_polars()["items"].explode())
    assert "left=yes" in shown
    assert "left=no" not in shown
    assert len(pn.dependencies(pn.read(survey, layout="table"), containing="left=no"))


def test_a_target_against_a_brute_force(survey):
    rows = [{f"{column}={value}" for column, value in row.items()} for row in survey.rows(named=True)]
    conditions = ["owner=n", "plan=a", "plan=b", "plan=c", "region=n", "region=s", "region=w"]
    expected = {}
    for size, share in ((1, 2), (2, 4)):
        for chosen in combinations(conditions, size):
            log_p, direction = naive.exact_test(naive.table_of(rows, ("left=yes", *chosen)))
            if log_p <= math.log(0.05 / share / math.comb(7, size)):
                expected[("left=yes", *chosen)] = direction
    frame = pn.dependencies(survey, target="left").to_polars()
    assert {tuple(items): direction for items, direction in frame["items", "direction"].rows()} == expected
    assert {("left=yes", "region=n"), ("left=yes", "owner=n", "region=n")} <= set(expected)
    assert ((frame["lift"] > 1) == (frame["direction"] == "positive")).all()
    north = frame.filter(items=["left=yes", "region=n"]).row(0, named=True)
    assert north["rate"] == pytest.approx((survey.filter(region="n")["left"] == "yes").mean())
    assert (north["target"], north["base_rate"]) == (
        "left=yes",
        pytest.approx((survey["left"] == "yes").mean()),
    )


def test_sex_and_class_interact_on_survival():
    frame = pn.dependencies(data_file("tables/titanic.csv"), target="Survived").to_polars()
    assert frame["items"][0].to_list() == ["Sex=female", "Survived=1"]
    assert ["Pclass=3", "Sex=female", "Survived=1"] in frame["items"].to_list()


def test_whole_columns(survey):
    frame = pn.dependencies(pn.read(survey, layout="table"), of="columns").to_polars()
    assert sorted(frame["items"].to_list()) == [["left", "owner"], ["left", "plan"], ["left", "region"]]
    row, table = frame.row(0, named=True), stats.contingency.crosstab(survey["left"], survey["region"]).count
    oracle = stats.chi2_contingency(table, correction=False)
    assert (row["items"], row["major_present"]) == (["left", "region"], ["left=yes", "region=n"])
    assert (row["chi2"], row["degrees_of_freedom"]) == (pytest.approx(oracle.statistic), oracle.dof)
    assert row["cramers_v"] == pytest.approx(stats.contingency.association(table))
    assert row["log_p"] == pytest.approx(math.log(oracle.pvalue), rel=0.15)


def test_a_two_by_two_table_of_columns_is_fishers_test():
    assert partitioned_log_p(np.array([[17891, 9231], [829, 2419]])) == pytest.approx(-986.134457055)


def test_the_p_of_whole_columns_is_valid_where_pearsons_is_not():
    totals = [300, 60] + [1] * 12
    tables = stats.random_table(totals, totals, seed=0).rvs(1500)
    ours = np.mean([partitioned_log_p(table) <= math.log(0.002) for table in tables])
    pearsons = np.mean([stats.chi2_contingency(table).pvalue <= 0.002 for table in tables])
    assert ours <= 0.002 < 0.02 < pearsons
