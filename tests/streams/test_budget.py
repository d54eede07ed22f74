"""Whatever the budget does to a group, no count is wrong and the summary says so."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

import punnet as pn
from tests.streams.naive import ROOT, contents, figure_2, group, shop, subset_counts

TAXONOMY, CLASSES = shop([3, 40])
ITEMS = sorted(set().union(*CLASSES[ROOT].values()))


def large_baskets(seed, n_baskets):
    random = Random(seed)
    return [random.sample(ITEMS, random.randint(0, 14)) for _ in range(n_baskets)]


def pair_counts(baskets, members):
    owner, counts = {item: name for name, items in members.items() for item in items}, Counter()
    for basket in baskets:
        present = {owner[item] for item in basket if item in owner}
        counts.update(map(frozenset, [*combinations(present, 1), *combinations(present, 2)]))
    return counts


@pytest.fixture(scope="module")
def crowded():
    baskets = large_baskets(0, 18_000)
    stream = pn.Stream(TAXONOMY, memory_mb=1, period="month")
    stream.update(baskets[:9000], time="2024-01").update(baskets[9000:], time="2024-02")
    return baskets, pn.Stream.from_bytes(stream.to_bytes())


def test_a_group_too_wide_for_its_patterns_keeps_exact_pairs(crowded):
    baskets, stream = crowded
    assert [name for name, holds in stream.tracked.select("group", "holds").rows() if holds == "pairs"] == ["d1"]
    assert "only items and pairs are counted, exactly: 'd1'" in " ".join(stream.summary)
    assert group(stream, "d1").n_baskets == len(baskets)
    assert subset_counts(group(stream, "d1")) == pair_counts(baskets, CLASSES["d1"])
    assert subset_counts(group(stream, "d1", since="2024-02")) == pair_counts(baskets[9000:], CLASSES["d1"])
    assert subset_counts(group(stream, "d0")) == figure_2(baskets, CLASSES["d0"])


def test_the_verbs_on_pair_counts(crowded):
    baskets, stream = crowded
    options = {"within": "d1", "min_support": 0.03, "min_confidence": 0.21}
    found = pn.rules(stream, **options)
    expected = pn.rules(baskets, taxonomy=TAXONOMY, max_size=2, **options).to_polars()
    assert len(found)
    assert sorted(found.to_polars().select(expected.columns).rows()) == sorted(expected.rows())
    months = [pn.rules(stream, since=month, until=month, **options).to_polars() for month in ("2024-01", "2024-02")]
    held = Counter((*rule[0], *rule[1]) for month in months for rule in month.select("antecedent", "consequent").rows())
    for left, right, n_held in found.to_polars().select("antecedent", "consequent", "periods_held").rows():
        assert n_held == held[*left, *right]
    with pytest.raises(pn.PunnetError, match="pair"):
        pn.itemsets(stream, within="d1", min_count=5, max_size=3)
    with pytest.raises(pn.PunnetError, match="control"):
        pn.dependencies(stream, within="d1")
    assert len(pn.dependencies(stream, within="d1", control="none", direction="negative")) == 0


@pytest.mark.parametrize("pairs_first", [True, False])
def test_merging_pairs_with_patterns_gives_pairs(crowded, pairs_first):
    baskets, more = crowded[0], large_baskets(1, 300)
    streams = [pn.Stream.from_bytes(crowded[1].to_bytes()), pn.Stream(TAXONOMY, period="month")]
    streams[1].update(more, time="2024-02")
    total = streams[not pairs_first].merge(streams[pairs_first])
    assert group(total, "d1").pairs_only
    assert subset_counts(group(total, "d1")) == pair_counts(baskets + more, CLASSES["d1"])


def test_a_group_too_wide_for_pairs_stops_and_the_others_go_on():
    random = Random(2)
    baskets = [[*random.sample(range(3000), 12), 5000, 5001] for _ in range(14_000)]
    stream = pn.Stream(track=["root", [5000, 5001]], memory_mb=1).update(baskets)
    (_, status, n_baskets), picked = stream.tracked.select("group", "status", "n_baskets").rows()
    assert (status, picked) == ("out of memory", ("5000 + 5001", "tracked", 14_000))
    assert 5000 < n_baskets < 14_000
    assert contents(stream)[ROOT] == Counter(map(frozenset, baskets[:n_baskets]))
    assert "for want of memory" in " ".join(pn.itemsets(stream, within="root", min_support=0.5).summary)


def test_one_huge_basket_stops_a_group_of_pairs_without_listing_them():
    stream = pn.Stream(memory_mb=1).update(large_baskets(3, 18_000))
    assert stream.tracked.select("status", "holds").row(0) == ("tracked", "pairs")
    stream.add([str(item) for item in range(50_000)])
    assert stream.tracked.select("status", "n_baskets").row(0) == ("out of memory", 18_000)


def test_a_class_too_wide_is_refused_by_name_and_left_out_by_default():
    taxonomy, _ = shop([2, 400])
    with pytest.raises(pn.PunnetError, match="'d1' is too wide to `track`"):
        pn.Stream(taxonomy, track="department", memory_mb=1)
    stream = pn.Stream(taxonomy, memory_mb=1)
    assert "It tracks the root; 1 of the 2 classes of department ('d0'); every aisle (402)." in stream.summary
