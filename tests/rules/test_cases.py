import numpy as np
import polars as pl
import pytest

import punnet as pn
from punnet.mining.rules import find, foreseeing, question
from tests.rules.naive import arrows, listed
from tests.support import data_file, spelled


def test_a_confidence_on_the_threshold_passes():
    assert "p>q" in arrows(pn.rules(spelled(pq=3, p=1, r=1), min_count=1, min_confidence=0.75))


def test_any_consequent():
    assert len(pn.rules(spelled(abcde=1), min_count=1, max_consequent_size=0)) == 180


@pytest.mark.parametrize(
    ("confidence", "expected", "symmetric"),
    [(0.75, {"a>bc", "b>ac", "c>ab"}, set()), (0.8, {"a>b", "b>a", "ac>b", "bc>a"}, {"a>b", "b>a"})],
)
def test_essential(confidence, expected, symmetric):
    found = pn.rules(spelled(abc=3, ab=1, c=1), min_count=3, min_confidence=confidence, keep="essential")
    assert arrows(found) == expected
    assert arrows(found.filter(symmetric=True)) == symmetric


def test_confidence_is_not_closed_upward():
    """Example 2 of Silverstein, Brin and Motwani: coffee, tea and doughnuts."""
    baskets = [*spelled(ctd=8, cd=40, td=1, d=2, ct=10, c=35, t=2), [], []]
    found = dict(listed(pn.rules(baskets, min_count=1, min_confidence=0, consequent="d")))
    assert found[("c",), ("d",)] == (48, 93, 51)
    assert found[("c", "t"), ("d",)] == (8, 18, 51)
    assert arrows(pn.rules(baskets, min_count=1, consequent="d")) == {"c>d"}


@pytest.mark.parametrize("keep", ["all", "essential", "productive", "significant"])
def test_nothing_frequent_keeps_the_columns(keep):
    empty, usual = (pn.rules(spelled(pq=30, r=30), min_count=count, keep=keep) for count in (99, 1))
    assert (len(empty), len(usual)) == (0, 2)
    assert empty.to_polars().schema == usual.to_polars().schema


def test_too_many_rules_are_refused():
    with pytest.raises(pn.PunnetError, match=r"`max_results`.*`min_support`"):
        pn.rules([list(range(40))], min_count=1)
    with pytest.raises(pn.PunnetError, match="`max_results`"):
        pn.rules(spelled(abcde=1), min_count=1, max_consequent_size=0, max_results=179)


@pytest.mark.parametrize("seed", range(6))
def test_too_many_rules_are_refused_before_all_their_itemsets_are_built(seed, monkeypatch):
    """With odd seeds all counts are equal, so that only a smaller size can give fewer itemsets."""
    held = np.random.default_rng(seed).random((60, 11)) < (1 if seed % 2 else 0.9)
    every, built = pn.rules(held, min_count=9).to_polars(), []
    make_index = find.make_index
    monkeypatch.setattr(find, "make_index", lambda sets, n: built.append(len(sets.counts)) or make_index(sets, n))
    for module in (foreseeing, question):
        monkeypatch.setattr(module, "MODEST_SETS", 1200)
    with pytest.raises(pn.PunnetError, match="`max_results`"):
        pn.rules(held, min_count=9, max_results=2500)
    assert max(built) <= 1200
    assert pn.rules(held, min_count=9, max_results=len(every)).to_polars().equals(every)
    assert max(built) == 2**11 - 1


def test_a_small_result_is_not_refused_for_the_work_behind_it():
    baskets = spelled(abcdefgh=2)
    assert len(pn.rules(baskets, min_count=1, min_size=8, max_results=8)) == 8
    assert len(pn.rules(baskets, top=3, max_results=3)) == 3
    with pytest.raises(pn.PunnetError, match="`max_results`"):
        pn.rules(baskets, top=4, max_results=3)


@pytest.mark.parametrize("option", ["antecedent", "consequent", "containing"])
def test_constraints_prune_the_search(option):
    """The long baskets have 2^40 subsets, none of which these rules need."""
    baskets = [list(range(40))] * 5 + [[0, 99]] * 5
    found = pn.rules(baskets, min_count=5, max_results=10, **{option: 99})
    sides = {"antecedent": [(99, 0)], "consequent": [(0, 99)], "containing": [(0, 99), (99, 0)]}[option]
    assert sorted((*x, *y) for (x, y), _ in listed(found)) == sides


def test_a_column_as_consequent():
    table = pn.read(pl.DataFrame({"a": ["x", "x", "y"], "b": ["u", "u", "v"]}), layout="table")
    assert arrows(pn.rules(table, min_count=1, consequent="b")) == {"a=x>b=u", "a=y>b=v"}


def test_first_look():
    groceries = pn.read(data_file("shops/groceries.csv"))
    look = pn.rules(groceries)
    full = pn.rules(groceries, min_count=1, min_confidence=0, max_size=3, keep="significant", sort="count")
    assert listed(look) == listed(full)[:1000]
    assert "first look" in " ".join(look.summary)
    by_lift = pn.rules(groceries, sort="lift", top=3).to_polars()["lift"]
    assert by_lift.to_list() == look.to_polars()["lift"].sort(descending=True).head(3).to_list()


def test_a_first_look_says_where_it_stopped():
    look = pn.rules([list(range(1000)), *[[1000, 1001]] * 50, *[[1002]] * 50])
    assert len(look) == 2
    assert "below a count of 2 there are too many to try" in " ".join(look.summary)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_confidence": 50}, "a fraction"),
        ({"keep": "best"}, "`keep` must be one of"),
        ({"keep": "significant", "max_consequent_size": 2}, "one-item consequents"),
        ({"max_size": 1}, "both sides"),
        ({"sort": "interest"}, "`sort` must be one of"),
        ({"consequent": "z"}, "`consequent` names 'z'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pn.PunnetError, match=message):
        pn.rules(spelled(pq=2), **options)


@pytest.mark.parametrize(
    ("name", "options", "n_rules"),
    [
        ("shops/groceries.csv", {"min_count": 10}, 5_668),
        ("shops/groceries.csv", {"min_count": 10, "keep": "productive"}, 5_096),
        ("shops/groceries.csv", {"min_count": 10, "max_consequent_size": 0}, 5_829),
        ("shops/groceries.csv", {"min_count": 10, "keep": "essential"}, 5_283),
        ("fimi/chess.dat", {"min_count": 2_877, "min_confidence": 0.95, "max_consequent_size": 0}, 6_855),
        ("fimi/chess.dat", {"min_count": 2_877, "min_confidence": 0.95, "keep": "essential"}, 268),
        ("fimi/chess.dat", {"min_count": 2_398}, 125_428),
        ("fimi/retail.dat", {"min_count": 18, "max_consequent_size": 0}, 67_391),
    ],
)
def test_public_data(name, options, n_rules):
    assert len(pn.rules(pn.read(data_file(name)), **options)) == n_rules
