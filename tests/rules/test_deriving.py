import numpy as np
import pytest

import punnet as pn
from punnet.mining.itemsets import threshold
from punnet.mining.rules import deriving
from tests.itemsets.naive import random_baskets, random_constraints
from tests.rules.naive import listed, naive_rules
from tests.support import weighted_baskets

KEEPS = ["all", "essential", "productive", "significant"]


def random_case(seed, keep):
    rng = np.random.default_rng(seed)
    baskets = random_baskets(rng)
    while np.diff(baskets.rows.offsets).max() > 8:
        baskets = random_baskets(rng)
    names = baskets.labels.names.to_list()
    extras = {
        "min_lift": float(rng.choice([1, 1.2])),
        "antecedent": rng.choice(names, 1 + len(names) // 2).tolist(),
        "consequent": rng.choice(names, 1 + len(names) // 3).tolist(),
    }
    return baskets, {
        **random_constraints(rng, baskets),
        **{name: value for name, value in extras.items() if rng.random() < 0.25},
        "keep": keep,
        "min_confidence": float(rng.choice([0, 0.5, 0.8, 1])),
        "max_consequent_size": 1 if keep == "significant" else int(rng.choice([0, 0, 1, 2])),
    }


@pytest.mark.parametrize("keep", KEEPS)
def test_equals_brute_force_from_baskets_and_from_itemsets(keep):
    n_rules = 0
    for seed in range(60):
        baskets, options = random_case(seed, keep)
        expected, found = naive_rules(baskets, **options), pn.rules(baskets, **options)
        assert sorted(listed(found)) == sorted(expected.items()), (seed, options)
        from_kept = pn.rules(pn.itemsets(baskets, min_count=1), **options)
        assert sorted(listed(from_kept)) == sorted(expected.items()), (seed, options)
        if keep == "essential":
            assert found.to_polars()["symmetric"].to_list() == [(y, x) in expected for (x, y), _ in listed(found)]
        n_rules += len(expected)
    assert n_rules > 20


def test_significance_near_its_threshold():
    """Planted pairs and triples of every strength, so that many p-values lie on either side."""
    rng = np.random.default_rng(3)
    held = rng.random((1500, 7)) < 0.4
    for item, strength in enumerate(np.linspace(0.1, 0.5, 5), start=2):
        held[:, item] |= held[:, item - 1] & held[:, item - 2] & (rng.random(1500) < strength)
    baskets = weighted_baskets([np.flatnonzero(row).tolist() for row in held])
    options = {"min_count": 1, "min_confidence": 0, "keep": "significant", "max_consequent_size": 1}
    expected = naive_rules(baskets, **options)
    assert dict(listed(pn.rules(baskets, **options))) == expected
    assert {len(x) for x, _ in expected} >= {1, 2}


@pytest.mark.parametrize("keep", ["all", "productive"])
def test_top_needs_no_threshold(keep, monkeypatch):
    monkeypatch.setattr(threshold, "WORKING_ROWS", 1)
    for seed in range(20):
        baskets, options = random_case(seed, keep)
        del options["min_count"]
        rules = naive_rules(baskets, 1, **options).items()
        expected = sorted(rules, key=lambda rule: (-rule[1][0], sum(map(len, rule[0])), rule[0]))
        assert listed(pn.rules(baskets, top=7, **options)) == expected[:7], seed


def test_pieces_and_threads_change_nothing(monkeypatch):
    cases = [random_case(seed, "productive") for seed in range(10)]
    expected = [listed(pn.rules(baskets, threads=1, **options)) for baskets, options in cases]
    for name in ("_RULES_A_CALL", "_ENTRIES_A_PIECE", "_SETS_A_CALL"):
        monkeypatch.setattr(deriving, name, 5)
    assert [listed(pn.rules(baskets, threads=4, **options)) for baskets, options in cases] == expected
