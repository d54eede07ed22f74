"""The tests of one table, and of strata, against known values and whole-number twins."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from punnet.kernels.dependence.chi_squared import chi2_log_p, sum_of_chi2_quantiles
from punnet.kernels.dependence.exact import exact_tests, log_upper_tails
from punnet.kernels.dependence.runs import _too_few_meetings
from punnet.kernels.dependence.verdicts import NEGATIVE, POSITIVE, CellSupport, judge_exact
from punnet.mining.dependence.control import size_bins
from punnet.mining.dependence.found import room_for_verdicts
from punnet.mining.dependence.frame import describe, in_label_order
from punnet.mining.dependence.listed import Lister
from tests.dependence import naive
from tests.support import weighted_baskets

tables = st.integers(2, 4).flatmap(lambda k: st.lists(st.integers(0, 40), min_size=2**k, max_size=2**k))


def exact(cells):
    log_p, sign = np.empty(1), np.empty(1, np.int64)
    exact_tests(np.array([cells]), log_p, sign)
    return log_p[0], sign[0]


def stratified(strata_tables):
    weights = np.ravel(strata_tables)
    baskets = weighted_baskets([[], ["a"], ["b"], ["a", "b"]] * len(strata_tables), weights)
    strata = np.repeat(np.arange(len(strata_tables)), 4)
    pair = np.array([0, 1], np.int32)
    return [column[0] for column in Lister(baskets, pair, 1, codes=strata.astype(np.int32)).test_pairs(pair[None])]


@pytest.mark.parametrize(
    ("cells", "log_p"),
    [
        ([1, 2, 4, 2], -0.211309094),
        ([9950, 0, 0, 50], -311.223401840),
        ([17891, 9231, 829, 2419], -986.134457055),
        ([25, 0, 0, 25, 0, 25, 25, 0], -62.400188353),
        ([30, 20, 20, 30, 20, 30, 30, 20], -4.571152533),
        ([15, 15, 10, 10, 10, 10, 15, 15], 0),
        ([10, 0, 0, 10, 0, 10, 10, 0, 0, 10, 10, 0, 10, 0, 0, 10], -43.927837643),
    ],
)
def test_known_tables(cells, log_p):
    assert exact(cells)[0] == pytest.approx(log_p, abs=1e-9)


@given(tables)
def test_exact_test_equals_whole_number_sums(cells):
    (log_p, sign), (expected, direction) = exact(cells), naive.exact_test(cells)
    assert log_p == pytest.approx(expected, abs=1e-9)
    assert log_p > -1e-9 or (sign > 0) == (direction == "positive")


@given(st.lists(st.integers(0, 3000), min_size=4, max_size=4).filter(any))
def test_pairs_are_fishers_test(cells):
    _, a_only, b_only, both = cells
    law = stats.hypergeom(sum(cells), a_only + both, b_only + both)
    below, above = law.cdf(both), law.sf(both - 1)
    assert math.exp(exact(cells)[0]) == pytest.approx(min(1, 2 * below, 2 * above), rel=1e-7, abs=1e-290)
    out = np.empty(1)
    log_upper_tails(*(np.array([n]) for n in (both, a_only + both, b_only + both, sum(cells))), out)
    assert math.exp(out[0]) == pytest.approx(above, rel=1e-7, abs=1e-290)


def test_a_wide_parity_does_not_overflow():
    cells = [2000 * (index.bit_count() % 2 == 0) for index in range(256)]
    log_p, sign = exact(cells)
    assert -200_000 < log_p < -170_000
    assert sign == 1


@given(tables, st.floats(1e-9, 1e-3))
def test_the_screen_never_hides_a_dependent_table(cells, slack):
    log_p, verdicts = exact(cells)[0], room_for_verdicts(1)
    judge_exact(np.array([cells]), np.zeros(1, np.int64), CellSupport(0.0, 0), log_p + slack, verdicts)
    assert verdicts.codes[0] in (POSITIVE, NEGATIVE)


@pytest.mark.parametrize("n_cells", [4, 8, 16])
def test_the_screen_hides_nothing_among_lopsided_tables(n_cells):
    rng = np.random.default_rng(n_cells)
    for cells in (10 ** rng.uniform(-0.3, 5, (3000, n_cells))).astype(np.int64):
        log_p, verdicts = exact(cells)[0], room_for_verdicts(1)
        judge_exact(cells[None], np.zeros(1, np.int64), CellSupport(0.0, 0), log_p + 1e-9, verdicts)
        assert verdicts.codes[0] in (POSITIVE, NEGATIVE), cells


def test_the_floor_for_rare_pairs_is_close_under_p():
    rng, n_close = np.random.default_rng(0), 0
    for _ in range(300):
        strata_tables = rng.integers([100, 1, 1, 0], [2000, 30, 30, 3], (rng.integers(1, 5), 4))
        none, a_only, b_only, both = strata_tables.T
        laws = stats.hypergeom(none + a_only + b_only + both, a_only + both, b_only + both)
        moments, log_p = (both.sum(), laws.mean().sum(), laws.var().sum()), naive.exact_test(*strata_tables.tolist())[0]
        if both.any() and log_p < 0:
            assert not _too_few_meetings(*moments, log_p + 1e-9), strata_tables
            n_close += _too_few_meetings(*moments, log_p - 1)
    assert n_close > 100


@pytest.mark.parametrize(
    ("totals", "a", "b", "joint", "expected", "log_p"),
    [
        ([1000, 1000], [500, 100], [500, 100], [250, 10], 260, 0),
        ([1000, 1000], [500, 100], [500, 100], [300, 30], 260, -36.017847669),
        ([5000, 300, 12], [10, 20, 6], [15, 30, 5], [5, 5, 4], 4.53, -13.593049028),
        ([5000, 300, 12], [400, 100, 6], [500, 90, 5], [10, 8, 2], 72.5, -38.949318044),
        ([3000, 3000], [900, 600], [900, 600], [900, 600], 390, -3324.959149240),
    ],
)
def test_known_strata(totals, a, b, joint, expected, log_p):
    cells = [[n - x - y + o, x - o, y - o, o] for n, x, y, o in zip(totals, a, b, joint, strict=True)]
    assert stratified(cells) == pytest.approx([sum(joint), expected, log_p], abs=1e-8)


@given(st.lists(st.lists(st.integers(0, 25), min_size=4, max_size=4), min_size=1, max_size=6))
def test_strata_equal_a_whole_number_convolution(strata_tables):
    assert stratified(strata_tables)[2] == pytest.approx(naive.exact_test(*strata_tables)[0], abs=1e-8)


@pytest.mark.parametrize("n_meeting", [0, 3, 40, 700])
def test_thousands_of_small_strata(n_meeting):
    """Each stratum is one trial with a chance of 1 in 200, so the joint count is binomial."""
    strata_tables = [[199, 0, 0, 1]] * n_meeting + [[198, 1, 1, 0]] * (3000 - n_meeting)
    log_chances = stats.binom.logpmf(np.arange(3001), 3000, 1 / 200)
    tails = np.logaddexp.reduce(log_chances[: n_meeting + 1]), np.logaddexp.reduce(log_chances[n_meeting:])
    assert stratified(strata_tables)[2] == pytest.approx(math.log(2) + min(tails), rel=1e-9)


def test_one_huge_stratum_is_the_plain_test():
    cells = [800_000_000, 90_000_000, 90_000_000, 10_200_000]
    assert stratified([cells])[2] == pytest.approx(exact(cells)[0], rel=1e-9)


def test_size_bins():
    sizes = np.arange(5000)
    assert size_bins(sizes).tolist() == [naive.size_bin(size) for size in range(5000)]


@given(st.floats(0, 1200), st.integers(1, 700))
def test_chi2_tail(chi2, degrees):
    assert chi2_log_p(chi2, float(degrees)) == pytest.approx(stats.chi2.logsf(chi2, degrees), rel=1e-8, abs=1e-12)


@given(st.floats(1e-6, 1e6))
def test_chi2_quantile_undoes_the_tail(chi2):
    assert sum_of_chi2_quantiles(np.array([chi2_log_p(chi2, 1.0), 0.0])) == pytest.approx(chi2, rel=1e-6)


def test_the_major_cell_contributes_most_and_ties_go_to_the_highest():
    cells = [27, 39, 10, 4, 11, 3, 2, 4]
    pearson, expected = describe(np.array([[25, 0, 0, 25, 0, 25, 25, 0], cells]), classic=False)
    contributions = (cells - expected) ** 2 / expected
    assert pearson.major[0] == 7
    assert contributions[pearson.major[1]] == pytest.approx(3.125)
    by_interest, _ = describe(np.array([cells]), classic=True)
    assert contributions[by_interest.major[0]] == pytest.approx(2.0)


@given(st.permutations(range(4)))
def test_sorting_a_set_reorders_its_table(order):
    baskets = [set(basket) for basket in naive.baskets_from_cells(range(16), names=range(4))]
    ids, cells = in_label_order(np.array([order], np.int32), np.array([naive.table_of(baskets, order)]))
    assert (ids.tolist(), cells.tolist()) == ([[0, 1, 2, 3]], [list(range(16))])
