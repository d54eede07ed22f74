"""Counts against Figure 2 and the batch miners, however the baskets arrive."""

import pickle
from itertools import combinations, pairwise
from random import Random

import numpy as np
import polars as pl
import pytest

import punnet as pn
from punnet.streaming import routing, state, tally
from tests.streams.naive import ROOT, contents, figure_2, group, random_baskets, shop, subset_counts
from tests.support import data_file, weighted_baskets

TAXONOMY, CLASSES = shop()
ITEMS = sorted(set().union(*CLASSES[ROOT].values()))


@pytest.fixture(params=["arrays", "hash table"])
def either_way(request, monkeypatch):
    """Small inputs take the ways of large ones: arrays for narrow groups, threads, and no waiting."""
    if request.param == "arrays":
        monkeypatch.setattr(tally, "_LEAST_NARROW_ENTRIES", 0)
        monkeypatch.setattr(routing, "_LEAST_THREAD_ENTRIES", 8)
        monkeypatch.setattr(state, "_WAITING", 0)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(6))
def test_counts_equal_figure_2_for_any_split_merge_order_and_reloading(seed):
    random = Random(seed)
    baskets = random_baskets(random, [*ITEMS, "stray"], 200)
    picked = {"d0": CLASSES[ROOT]["d0"], "a1.3": CLASSES["d1"]["a1.3"], "i2.0.x": {"i2.0.x"}}
    track = ["root", "department", "aisle", list(picked)]
    streams = [pn.Stream(TAXONOMY, track=track, threads=random.randint(1, 3)) for _ in range(3)]
    cuts = [0, *sorted(random.choices(range(201), k=8)), 200]
    for start, stop in pairwise(cuts):
        at, way = random.randrange(3), random.randrange(4)
        if way == 0:
            for basket in baskets[start:stop]:
                streams[at].add(basket)
        else:
            part = baskets[start:stop]
            streams[at].update([part, iter(part), weighted_baskets(part)][way - 1])
        if random.random() < 0.3:
            streams[at] = pickle.loads(pickle.dumps(streams[at]))
    random.shuffle(streams)
    total = streams[0].merge(*streams[1:])

    expected = CLASSES | {" + ".join(sorted(picked)): picked}
    expected[ROOT] = CLASSES[ROOT] | {"(not in catalogue)": {"stray"}}
    assert set(total.tracked["group"]) == set(expected)
    for name, members in expected.items():
        counted = group(total, name)
        assert counted.n_baskets == 200
        assert subset_counts(counted) == figure_2(baskets, members)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("n_groups", [15, 16, 17, 70])
def test_many_small_groups_that_share_their_items(n_groups):
    random, items = Random(n_groups), [*"abcdefghijklmnopqr"]
    picks = [sorted(random.sample(items, random.choice([2, 3, 4, 5]))) for _ in range(n_groups - 1)] + [items[:16]]
    baskets = random_baskets(random, items, 100, 6)
    stream = pn.Stream(track=picks).update(baskets)
    for pick in picks:
        assert subset_counts(group(stream, " + ".join(pick))) == figure_2(baskets, {item: {item} for item in pick})


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("width", [1, 16, 17, 64, 65, 300])
def test_with_no_taxonomy_the_items_are_the_group(width):
    random = Random(width)
    baskets = random_baskets(random, list(range(width)), 300, min(width, 5))
    weights = [random.randint(1, 2**33) for _ in baskets]
    stream = pn.Stream().update(weighted_baskets(baskets[:9], weights[:9]))
    stream.update(weighted_baskets(baskets[9:], weights[9:]))
    assert subset_counts(group(stream, ROOT)) == subset_counts(weighted_baskets(baskets, weights))
    assert group(stream, ROOT).labels.names.dtype.is_integer()


@pytest.mark.usefixtures("either_way")
def test_an_item_may_be_in_any_number_of_groups():
    baskets, groups = random_baskets(Random(0), list(range(12)), 80), list(combinations(range(12), 2))
    stream = pn.Stream(track=groups).update(baskets)
    for pair in groups:
        assert subset_counts(group(stream, pair)) == figure_2(baskets, {item: {item} for item in pair})


def rows_of(result, *columns):
    return sorted(result.to_polars().select(columns).rows())


@pytest.mark.parametrize("within", ["d0", "d1", "a1.3"])
def test_the_verbs_give_what_they_give_in_batch(within):
    baskets = random_baskets(Random(1), ITEMS, 400, 12) + [["i1.3.x", "i1.3.y", "i1.4.x", "i0.0.x", "i0.1.x"]] * 90
    stream = pn.Stream(TAXONOMY).update(baskets)
    for verb, options, columns in (
        (pn.itemsets, {"min_support": 0.01}, ("items", "count", "support")),
        (pn.itemsets, {"min_count": 2, "kind": "closed"}, ("items", "count")),
        (pn.rules, {"min_count": 3, "keep": "essential"}, ("antecedent", "consequent", "count", "lift")),
        (pn.dependencies, {"control": "none"}, ("items", "count", "log_p")),
    ):
        batch = verb(baskets, taxonomy=TAXONOMY, within=within, **options)
        assert len(batch)
        assert rows_of(verb(stream, within=within, **options), *columns) == rows_of(batch, *columns)


def test_the_denominator_is_every_basket_that_passed_the_filter():
    """Two independent 10% items of one class, in 1,000 filtered baskets of 5,000."""
    lines = [(order, "i2.0.x", 50 if order < 1000 else 1) for order in range(5000)]
    lines += [(order, "i0.0.x", 1) for order in range(5000) if order % 10 == 0]
    lines += [(order, "i0.0.y", 1) for order in range(5000) if order // 10 % 10 == 0]
    stream = pn.Stream(TAXONOMY, basket="order", item="sku", having="sum(price) >= 50")
    stream.update(pl.DataFrame(lines, ["order", "sku", "price"], orient="row"))
    rules = pn.rules(stream, within="a0.0", min_count=1, min_confidence=0)
    assert rules.n_baskets == 1000
    assert rules.to_polars()["lift"].to_list() == pytest.approx([1, 1])


def test_groceries_level_by_level():
    taxonomy = pn.Taxonomy.read(data_file("shops/groceries_taxonomy.csv"), levels=["level1", "level2"])
    stream = pn.Stream(taxonomy).update(data_file("shops/groceries.csv"))
    batch = {"taxonomy": taxonomy, "level": "level1", "min_count": 99}
    found = pn.itemsets(stream, within="root", min_count=99)
    expected = pn.itemsets(data_file("shops/groceries.csv"), **batch)
    assert rows_of(found, "items", "count") == rows_of(expected, "items", "count")
    assert len(found) == 295


def test_size_control_works_within_a_group():
    """Items that are independent but for basket size look dependent in classes, until size is controlled."""
    random = np.random.default_rng(0)
    present = random.random((6000, 60)) < random.choice([0.01, 0.12], (6000, 1))
    baskets = [[f"i{item // 6}.{item % 6 // 2}.{'xy'[item % 2]}" for item in np.flatnonzero(row)] for row in present]
    stream = pn.Stream(shop([3] * 10)[0], track="root").update(baskets)
    assert len(pn.dependencies(stream, max_size=2, control="none")) == 45
    assert len(pn.dependencies(stream, max_size=2)) == 0


def test_each_group_keeps_its_own_denominator():
    stream = pn.Stream(TAXONOMY, track="d0").update([["i0.0.x", "i1.0.x"]] * 3)
    stream.track("d1").update([["i0.0.x", "i1.0.x"], []])
    stream.untrack("d0").add(["i0.0.x", "i1.1.y"])
    assert contents(stream) == {
        "d0": {frozenset({"a0.0"}): 4, frozenset(): 1},
        "d1": {frozenset({"a1.0"}): 1, frozenset({"a1.1"}): 1, frozenset(): 1},
    }
    assert stream.tracked.select("group", "status", "n_baskets").rows() == [
        ("d0", "stopped", 5),
        ("d1", "tracked", 3),
    ]
    assert "only some of the 6 baskets" in " ".join(stream.summary)
    assert group(stream.track("d0").add([]), "d0").n_baskets == 6


@pytest.mark.parametrize("recipe", [{"levels": ["department", "aisle"]}, {"prefixes": [2, 4]}])
def test_a_taxonomy_that_the_baskets_spell_out_grows_with_them(recipe):
    items = [item for item in ITEMS if len(item) == 6]
    baskets = sorted(filter(None, random_baskets(Random(3), items, 120, 3)), key=max)
    lines = [(order, item, item[:2], item[:4]) for order, basket in enumerate(baskets) for item in basket]
    lines = pl.DataFrame(lines, ["order", "sku", "department", "aisle"], orient="row")
    options = {"basket": "order", "item": "sku"}
    streams = [pn.Stream(pn.Taxonomy.read(**recipe), **options) for _ in range(2)]
    for number, part in enumerate(lines.with_columns(part=pl.col("order") // 15).partition_by("part")):
        streams[number > 2] = pn.Stream.from_bytes(streams[number > 2].update(part).to_bytes())
    whole = pn.Stream(pn.Taxonomy.read(pn.read(lines, **options), **recipe), **options).update(lines)
    assert len(contents(whole)) > 10
    assert contents(streams[0].merge(streams[1])).items() >= contents(whole).items()


def test_an_item_that_changes_class_is_refused():
    stream = pn.Stream(pn.Taxonomy.read(levels="aisle"), basket="order", item="sku")
    stream.update([{"order": 1, "sku": "tea", "aisle": "drinks"}])
    with pytest.raises(pn.PunnetError, match="'tea' has been counted under 'drinks', and now comes under 'food'"):
        stream.update([{"order": 2, "sku": "tea", "aisle": "food"}])
    assert stream.n_baskets == 1


def test_a_class_that_is_also_an_item_is_its_own_member():
    pairs = pl.DataFrame({"child": ["milk", "cheese", "brie"], "parent": ["dairy", "dairy", "cheese"]})
    stream = pn.Stream(pn.Taxonomy.read(pairs, child="child", parent="parent"))
    stream.update([["cheese", "milk"], ["brie"], ["brie", "cheese"]])
    found = contents(pn.Stream.from_bytes(stream.to_bytes()))
    assert found["dairy"] == {frozenset({"cheese", "milk"}): 1, frozenset({"cheese"}): 2}
    assert found["cheese"] == {
        frozenset({"cheese"}): 1,
        frozenset({"brie"}): 1,
        frozenset({"brie", "cheese"}): 1,
    }


def test_items_go_by_code_and_show_their_first_label():
    stream = pn.Stream(basket="order", item="code", label="name", ignore_case=True)
    stream.update([{"order": 1, "code": "A1", "name": "tea"}, {"order": 1, "code": "b2", "name": "jam"}])
    stream.update([{"order": 2, "code": "a1", "name": "TEA BAGS"}, {"order": 2, "code": "c3", "name": "jam"}])
    assert contents(stream)[ROOT] == {frozenset({"tea", "jam (b2)"}): 1, frozenset({"tea", "jam (c3)"}): 1}


def test_a_basket_is_copied_and_refused_at_once():
    basket, stream = ["tea"], pn.Stream()
    stream.add(basket)
    basket.append("jam")
    for wrong in ("tea", [["tea"]], ["\ud800"]):
        with pytest.raises(pn.PunnetError):
            stream.add(wrong)
    assert contents(stream.add([" tea ", None])) == {ROOT: {frozenset({"tea"}): 2}}


def test_a_stream_of_order_lines_takes_plain_baskets_too():
    stream = pn.Stream(basket="order", item="sku", time="day", period="year")
    stream.update([{"order": 1, "sku": "tea", "day": "2023-05-01"}])
    stream.add(["tea"], time="2024-01-01").update([["jam"], []], time="2024")
    assert contents(stream, since="2024")[ROOT] == {
        frozenset({"tea"}): 1,
        frozenset({"jam"}): 1,
        frozenset(): 1,
    }


def test_an_empty_copy_counts_a_share_that_merges_back():
    baskets = random_baskets(Random(5), list("abcdef"), 60)
    stream = pn.Stream(track=["root", "a + c"]).update(baskets[:20])
    shares = [stream.empty_copy().update(part) for part in (baskets[20:45], baskets[45:])]
    assert contents(stream.merge(*shares)) == contents(pn.Stream(track=["root", "a + c"]).update(baskets))
    with pytest.raises(pn.PunnetError, match="in both"):
        stream.merge(shares[0])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: pn.Stream(TAXONOMY, track="d9"), "not in the taxonomy"),
        (lambda: pn.Stream(TAXONOMY, track=[["d0", "a0.1"]]), "with its own class"),
        (lambda: pn.Stream(TAXONOMY, track=[["d0"]]), "two nodes or more"),
        (lambda: pn.Stream(track="dairy"), "no `taxonomy`"),
        (lambda: pn.Stream(TAXONOMY, track="d0").untrack("d1"), "never tracked"),
        (lambda: pn.Stream([["a"]]), "must be a Taxonomy"),
        (lambda: pn.Stream(keep_periods=2), "needs a `period`"),
        (lambda: pn.Stream(time="day"), "needs a `period`"),
        (lambda: pn.Stream(memory_mb=0), "`memory_mb`"),
        (lambda: pn.Stream(customer="who"), "no use for `customer`"),
        (lambda: pn.Stream(layout="table"), "cannot read a table"),
        (lambda: pn.Stream(period="day").add(["a"]), "need a `time`"),
        (lambda: pn.Stream(period="day").update([["a"], ["b"]]), "need a `time`"),
        (lambda: pn.Stream(where="item <> 'a'").update(pn.read([["a"]])), "read without it"),
        (lambda: pn.Stream(TAXONOMY).update([list("abcdefghijk"), ["a"]]), "No item of these baskets"),
        (lambda: pn.rules(pn.Stream(TAXONOMY), level="aisle"), "does not apply to a stream"),
        (lambda: pn.rules(pn.Stream(TAXONOMY), taxonomy=TAXONOMY), "keeps the taxonomy"),
        (lambda: pn.rules(pn.Stream(TAXONOMY), since="2024"), "`period`"),
        (lambda: pn.rules(pn.Stream(TAXONOMY, track="d0"), within="d1"), "has not tracked"),
        (lambda: pn.Stream(TAXONOMY).merge(pn.Stream()), "another taxonomy"),
        (lambda: pn.Stream(period="day").merge(pn.Stream(period="week")), "`period` is 'week' there"),
        (lambda: pn.Stream(where="1 = 1").merge(pn.Stream()), "`where` is not set there"),
    ],
)
def test_mistakes_are_explained(ask, message):
    with pytest.raises(pn.PunnetError, match=message):
        ask()


@pytest.mark.parametrize("verb", ["itemsets", "rules", "dependencies"])
@pytest.mark.parametrize("taxonomy", [None, TAXONOMY])
def test_a_stream_can_be_asked_before_any_basket(verb, taxonomy):
    assert len(getattr(pn, verb)(pn.Stream.from_bytes(pn.Stream(taxonomy, period="day").to_bytes()))) == 0
