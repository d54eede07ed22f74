import random

import polars as pl
import pytest

import punnet as pn
from benchmarks.suites.recommending import held_out, hit_rates
from tests.support import data_file, spelled


def random_baskets(seed, count=300, n_items=14):
    """Two kinds of shopper, so that some items go together and others keep apart."""
    rng = random.Random(seed)
    rates = [[rng.choice([0.05, 0.3, 0.7]) for _ in range(n_items)] for _ in range(2)]
    return [[3 * item for item, rate in enumerate(rates[row % 2]) if rng.random() < rate] for row in range(count)]


def naive(offers, apart, baskets, top):
    """`offers` are (condition, item, score, count, finding)."""
    rows = []
    for number, basket in enumerate(map(set, baskets)):
        best = {}
        for condition, item, score, _, finding in sorted(offers, key=lambda o: (-o[2], -o[3], len(o[0]), o[1])):
            if basket >= set(condition) and item not in basket and not any({item, i} in apart for i in basket):
                best.setdefault(item, (item, score, condition, finding))
        rows += [(number, rank, *row) for rank, row in enumerate(list(best.values())[:top], 1)]
    return rows


def suggested(result, baskets, top=5, **options):
    frame = result.recommend(baskets, top, **options).to_polars()
    return frame.select("basket", "rank", "item", "score", "because", "finding").rows()


def items(result, baskets, **options):
    return result.recommend(baskets, **options).to_polars()["item"].to_list()


@pytest.mark.parametrize("seed", range(6))
def test_rules_agree_with_a_plain_scan(seed):
    rules = pn.rules(random_baskets(seed), min_count=20, min_confidence=0.3, max_consequent_size=1 + seed % 2)
    offers = [
        (row["antecedent"], item, row["confidence"], row["count"], number)
        for number, row in enumerate(rules.to_polars().to_dicts())
        for item in row["consequent"]
    ]
    baskets, top = [[], [1000], *random_baskets(seed + 1, 40, 16)], [1, 3, 10**9][seed % 3]
    assert suggested(rules, baskets, top) == naive(offers, [], baskets, top) != []


@pytest.mark.parametrize("seed", range(4))
def test_dependencies_agree_with_a_plain_scan(seed):
    known = random_baskets(seed, 1000)
    found = pn.dependencies(known)
    offers, apart = [], []
    for number, row in enumerate(found.to_polars().to_dicts()):
        if row["direction"] == "negative":
            apart.append(set(row["items"]))
        elif len(row["items"]) == 2:
            for given, item in (row["items"], row["items"][::-1]):
                share = row["count"] / sum(given in basket for basket in known)
                offers.append(([given], item, share, row["count"], number))
    baskets = [basket[::3] for basket in random_baskets(seed + 1, 60)]
    assert suggested(found, baskets, 3) == naive(offers, apart, baskets, 3) != naive(offers, [], baskets, 3)


def test_many_pieces_and_threads_change_nothing():
    rules, baskets = pn.rules(random_baskets(0), min_count=20), random_baskets(1, 100)
    once = suggested(rules, baskets)
    repeated = [(100 * copy + row[0], *row[1:]) for copy in range(80) for row in once]
    assert suggested(rules, baskets * 80, threads=1) == suggested(rules, baskets * 80, threads=3) == repeated


def test_an_item_is_suggested_once_and_never_from_the_basket():
    rules = pn.rules(spelled(pr=5, qr=5, pq=1), min_count=1, min_confidence=0.1)
    assert items(rules, ["p", "q"]) == ["r"]


@pytest.fixture
def coded():
    lines = [(f"o{n}", 1, code, f"the {code}") for n, b in enumerate(spelled(ab=6, c=3)) for code in b]
    lines = pl.DataFrame(lines, ["order", "till", "sku", "name"], orient="row")
    return pn.rules(pn.read(lines, basket="order", item="sku", label="name"), min_count=1)


@pytest.mark.parametrize(
    "basket", ["a", ["a"], ("the a",), {" a "}, ["a", "the a", "new"], pl.Series(["a"]), [["a"]]], ids=repr
)
def test_one_basket_by_code_or_name(coded, basket):
    assert coded.recommend(basket).to_polars().select("item", "code").rows() == [("the b", "b")]


def test_codes_outrank_names_and_baskets_keep_their_keys(coded):
    later = pl.DataFrame({"order": ["x", "y"], "till": [1, 2], "sku": ["z", "a"], "name": ["the a", "renamed"]})
    one = coded.recommend(pn.read(later, basket="order", item="sku", label="name"))
    assert one.to_polars().select("basket", "item").rows() == [("y", "the b")]
    assert "1 item unknown" in one.summary[-1]
    two = coded.recommend(pn.read(later, basket=["order", "till"], item="sku")).to_polars()
    assert two.select("basket_order", "basket_till", "code").rows() == [("y", "2", "b")]


def test_nothing_known(coded):
    with pytest.raises(pn.PunnetError, match=r"Nothing in this basket is known.*Did you mean 'the a'"):
        coded.recommend(["teh a"])
    assert items(coded, [["x"], []]) == items(coded, []) == items(coded.filter(count=0), ["a"]) == []


def test_a_table_row_gets_no_second_value_of_a_column():
    table = pl.DataFrame({"a": ["x"] * 9 + ["y"], "b": ["u"] * 10, "c": ["s"] * 10})
    rules = pn.rules(pn.read(table, layout="table"), min_count=1)
    assert items(rules, ["b=u"]) == ["c=s", "a=x"]
    assert items(rules, ["b=u", "a=y"]) == ["c=s"]


def test_saved_results_and_saved_suggestions(tmp_path):
    baskets = random_baskets(0, 1000)
    for result in pn.rules(baskets, min_count=60), pn.dependencies(baskets):
        result.write(tmp_path / "result.parquet")
        suggestions = pn.load(tmp_path / "result.parquet").recommend(baskets)
        suggestions.write(tmp_path / "suggestions.parquet")
        again = pn.load(tmp_path / "suggestions.parquet")
        assert again.to_polars().equals(result.recommend(baskets).to_polars())
        assert f"{len(again):,} suggestions" in repr(again)


def test_classes_and_the_groups_of_a_stream():
    catalogue = pl.DataFrame({"sku": list("abcd"), "aisle": ["X", "X", "Y", "Z"]})
    taxonomy, baskets = pn.Taxonomy.read(catalogue, item="sku", levels=["aisle"]), spelled(abc=8, d=5)
    by_aisle = pn.rules(baskets, min_count=1, taxonomy=taxonomy, level="aisle")
    assert items(by_aisle, ["X"]) == items(by_aisle, ["b"], taxonomy=taxonomy) == ["Y"]
    with pytest.raises(pn.PunnetError, match="`taxonomy`"):
        by_aisle.recommend(["b"])
    grouped = pn.rules(pn.Stream(taxonomy).update(baskets), min_count=1)
    assert grouped.recommend(["a"]).to_polars().select("item", "group").rows() == [("b", "X")]
    assert items(grouped, ["a"], taxonomy=taxonomy) == ["Y", "b"]


def test_refusals(coded):
    table = pn.read(pl.DataFrame({"a": ["x", "y"] * 20, "b": ["u", "v"] * 20}), layout="table")
    with pytest.raises(pn.PunnetError, match="whole columns"):
        pn.dependencies(table, of="columns").recommend(["a=x"])
    with pytest.raises(pn.PunnetError, match="`top` must be a whole number"):
        coded.recommend(["a"], top=0)
    with pytest.raises(pn.PunnetError, match="counts, not baskets"):
        coded.recommend(pn.Stream())


def test_it_beats_the_best_sellers_on_later_baskets():
    data_file("shops/online_retail.csv.gz")
    earlier, shown, hidden = held_out()
    ours, best_sellers = hit_rates(pn.dependencies(earlier, max_size=2), shown, hidden)
    assert ours > 2 * best_sellers > 0
