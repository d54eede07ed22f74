from dataclasses import replace
from math import inf, log, nan, sqrt
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import punnet as pn
from punnet.mining.rules.measuring import MEASURE_NAMES
from tests.support import spelled


def measures_of_p_to_q(**times):
    rules = pn.rules(spelled(**times), min_count=1, min_confidence=0, antecedent="p", consequent="q")
    return rules.with_measures(*MEASURE_NAMES).to_polars().select(MEASURE_NAMES).row(0, named=True)


def test_every_measure():
    table = [[30, 10], [20, 40]]
    fisher_p = stats.fisher_exact(table, alternative="greater").pvalue
    assert measures_of_p_to_q(pq=30, p=10, q=20, r=40) == pytest.approx(
        {
            "support": 0.3,
            "confidence": 0.75,
            "lift": 1.5,
            "leverage": 0.1,
            "conviction": 2,
            "antecedent_support": 0.4,
            "consequent_support": 0.5,
            "zhang": 5 / 9,
            "jaccard": 0.5,
            "certainty": 0.5,
            "kulczynski": 0.675,
            "cosine": 30 / sqrt(2000),
            "phi": 1 / sqrt(6),
            "odds_ratio": 6,
            "imbalance": 1 / 6,
            "chi2": stats.chi2_contingency(table, correction=False).statistic,
            "fisher_p": fisher_p,
            "log_fisher_p": log(fisher_p),
        }
    )


def test_a_consequent_in_every_basket():
    expected = {"lift": 1, "conviction": inf, "odds_ratio": nan, "fisher_p": 1}
    expected |= dict.fromkeys(["leverage", "zhang", "certainty", "phi", "chi2"], 0)
    found = measures_of_p_to_q(pq=2, q=2)
    assert {name: found[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_sort_by_a_further_measure():
    frame = pn.rules(spelled(pq=9, rs=3, r=2), min_count=1, sort="fisher_p").to_polars()
    assert frame["fisher_p"].is_sorted()
    assert frame["count"].to_list() == [9, 9, 3, 3]


def test_an_unknown_measure_lists_the_known():
    with pytest.raises(pn.PunnetError, match=r"no measure 'zang'.*zhang"):
        pn.rules(spelled(pq=1), min_count=1).with_measures("zang")


def test_the_manual_has_every_measure():
    page = (Path(__file__).parents[2] / "docs" / "measures.md").read_text(encoding="utf-8")
    assert [name for name in MEASURE_NAMES if f"| `{name}` |" not in page] == []


def test_frames_equal_mlxtends():
    mlxtend = pytest.importorskip("mlxtend.frequent_patterns")
    onehot = pd.DataFrame(np.random.default_rng(0).random((200, 6)) < 0.5, columns=list("abcdef"))
    theirs, ours = (
        mlxtend.fpgrowth(onehot, 0.0525, use_colnames=True),
        pn.itemsets(onehot, min_support=0.0525),
    )
    their_rules = mlxtend.association_rules(theirs, min_threshold=0.437)
    our_rules = pn.rules(ours, min_confidence=0.437, max_consequent_size=0)

    def ordered(frame):
        names = frame.select_dtypes(object).map(lambda items: "".join(sorted(items)))
        return frame.loc[names.sort_values(list(names)).index].reset_index(drop=True)

    pd.testing.assert_frame_equal(ordered(ours.to_mlxtend()), ordered(theirs))
    pd.testing.assert_frame_equal(ordered(our_rules.to_mlxtend()), ordered(their_rules))
    assert list(pn.rules(ours, min_count=999).to_mlxtend()) == list(their_rules)


def test_a_streams_rules_are_measured_in_their_own_group():
    rules = pn.rules(spelled(pq=3, p=1, r=4), min_count=1).findings
    groups = pl.DataFrame({"group": ["old", "new"], "n_baskets": [8, 16]})
    frame = rules.frame.with_columns(group=pl.Series(["new", "old"]))
    grouped = pn.Rules(replace(rules, frame=frame, tables={"groups": groups}))
    measured = grouped.with_measures("antecedent_support").to_polars()
    assert (measured["antecedent_count"] / measured["antecedent_support"]).to_list() == [16, 8]
