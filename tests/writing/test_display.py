import random
import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations

import polars as pl
import pytest
from rich.cells import cell_len

import punnet as pn
from punnet.writing.display.folding import fold_pairs
from punnet.writing.display.terminal import to_text
from tests.support import data_file, spelled
from tests.writing.samples import dependencies, dependency, itemsets, result, rule


def shown(found):
    """The display's lines, with single spaces."""
    return [" ".join(line.split()) for line in to_text(found.findings, 140).splitlines()]


def starts(found, pattern):
    return [match[0] for line in shown(found) if (match := re.match(pattern, line))]


def apart(items, log_p=-20.0, **more):
    return dependency(items, log_p, count=2, expected=20.0, **more)


def test_both_directions_are_on_the_first_screen():
    strong = [dependency([f"x{i}", f"y{i}"], -500.0 - i) for i in range(40)]
    lines = shown(dependencies(*strong, apart(["cola", "milk"]), dependency("abc")))
    assert lines[0] == "Made by hand."
    assert "Together: 40 pairs, surest first" in lines
    assert "x39 + y39 49 13 3.8x 8e-233" in lines
    assert "cola vs milk 2 20 0.10x 2e-7" in lines
    assert "a + b without c: 49 baskets, where 13 would be expected (3.8 times as often)" in lines
    assert lines[-1].startswith("32 more rows not shown: `.to_polars()`")


def test_a_direction_is_called_empty_only_if_it_was_looked_for():
    assert "Apart: no pairs found." in shown(dependencies(dependency("ab")))
    assert not starts(dependencies(dependency("ab"), direction="positive"), "Apart")


def test_only_items_of_one_class_are_substitutes():
    found = dependencies(apart("ab", same_class=True), apart("cd", same_class=False))
    assert starts(found, r"\w vs \w( \(substitutes\))?") == ["a vs b (substitutes)", "c vs d"]


def test_a_clique_takes_one_row_unless_the_user_ranks():
    rows = [dependency(pair, -100.0 + i) for i, pair in enumerate(combinations("abcd", 2))]
    rows += [dependency(item + "z", -10.0) for item in "abcd"]
    assert starts(dependencies(*rows), r"\w \+ \w|also.*") == [
        "a + b",
        "also c and d: all 4 go together",
        *(f"{item} + z" for item in "abcd"),
    ]
    assert not starts(dependencies(*rows), r"\d+ more")
    assert len(starts(dependencies(*rows, top=10), r"\w \+ \w")) == 10


def test_pairs_of_different_groups_form_no_clique():
    rows = [dependency(pair, group=group) for pair, group in [("ab", "g"), ("ac", "g"), ("bc", "h")]]
    assert len(starts(dependencies(*rows), r"\w \+ \w.* [gh]$")) == 3


def test_a_twin_does_not_repeat_its_siblings_findings():
    found = pn.dependencies(spelled(ab=100, abc=100, c=20, d=300, cd=5), control="none", max_size=2)
    assert starts(found, r"\w vs d|\d similar.* d") == ["a vs d", "1 similar pair: b vs d", "c vs d"]


def test_one_item_does_not_fill_the_apart_section_if_others_can():
    hub = [apart(["a", f"x{i}"], -90.0 + i) for i in range(9)]
    others = [apart([f"y{i}", f"z{i}"]) for i in range(4)]
    assert len(starts(dependencies(*hub, *others), "a vs")) == 2
    assert "7 more pairs with a" in shown(dependencies(*hub, *others))
    assert len(starts(dependencies(*hub), "a vs")) == 6


@pytest.mark.parametrize("seed", range(20))
def test_folds_are_true_cliques_and_share_no_row(seed):
    chance = random.Random(seed)
    pairs = chance.sample(list(combinations("abcdefghij", 2)), 30)
    rows = sorted((dependency(pair, -chance.uniform(10, 99)) for pair in pairs), key=lambda row: row["log_p"])
    folds = fold_pairs(rows, 100, {(None, "a"): (None, "b")}, chance.choice([2, 99]))
    assert sorted(tuple(row["items"]) for fold in folds for row in fold.rows) == sorted(pairs)
    for fold in folds:
        inside = {tuple(row["items"]) for row in [fold.lead, *fold.inside]}
        assert inside == set(combinations(sorted(fold.members), 2))


def test_inherited_pairs_fold_under_their_source_if_it_is_there():
    source = ["dairy", "fruit"]
    found = dependencies(
        dependency(source, inherited_from=None),
        dependency(["berries", "cream"], -90.0, inherited_from=source),
        dependency(["apples", "cream"], inherited_from=source),
    )
    assert starts(found, r"\w+ \+ \w+|explains.*|\d+ more") == [
        "dairy + fruit",
        "explains 2 narrower pairs, such as berries + cream",
    ]
    orphans = found.filter(pl.col("inherited_from").is_not_null())
    assert shown(orphans).count("follows from dairy + fruit") == 2


def test_a_source_of_a_wider_level_is_named():
    found = dependencies(dependency("ab")).findings
    source = pl.Series([["dairy", "fruit"]], dtype=pl.List(pl.Enum(["dairy", "fruit"])))
    assert "follows from dairy + fruit" in to_text(
        replace(found, frame=found.frame.with_columns(inherited_from=source))
    )


def test_symmetric_rules_are_shown_once_if_both_are_there():
    rows = [
        rule("a", "b", symmetric=True),
        rule("b", "a", 10, 20, 10, symmetric=True),
        rule("c", "d", 9, symmetric=False),
    ]
    found = result("rules", rows)
    assert starts(found, r"\w <?=>.*|\d+ more") == ["a <=> b 10 100% / 50.0% 50.00", "c => d 9 90.0% 45.00"]
    assert starts(found.filter(confidence=0.5), r"\w <?=> \w") == ["b => a"]


def test_unmarked_reverses_fold_unless_the_user_ranks():
    rows = [rule("a", "b"), rule("b", "a", 10, 20, 10)]
    assert starts(result("rules", rows), r"\w <?=> \w") == ["a <=> b"]
    assert starts(result("rules", rows, top=2), r"\w <?=> \w") == ["a => b", "b => a"]


def test_the_best_come_first_unless_the_user_ranks():
    sets = [("c", 5), ("ab", 9), ("b", 9)]
    assert starts(itemsets(*sets), r"[a-c](?= )") == ["b", "a", "c"]
    assert starts(itemsets(*sets, sort="items"), r"[a-c](?= )") == ["c", "a", "b"]
    many = [([f"i{n}"], n) for n in range(50)]
    assert (len(starts(itemsets(*many), r"i\d")), len(starts(itemsets(*many, top=50), r"i\d"))) == (20, 50)


def test_optional_columns_and_the_sort_column_are_shown():
    more = {"periods_held": 3, "n_periods": 4, "n_customers": 1200, "group": "dairy"}
    lines = shown(result("rules", [rule("a", "b", **more)], sort="conviction"))
    assert "a => b 10 100% 50.00 inf 1,200 3 of 4 dairy" in lines


def test_an_unknown_kind_gets_a_plain_table():
    lines = shown(result("oddments", [{"items": ["a", "b"], "lift": 2.345, "note": None}]))
    assert lines[2:] == ["Oddments: 1 row", "items lift note", "a + b 2.345 -"]


@pytest.mark.parametrize("width", [60, 80, 120])
def test_long_names_wrap_and_lose_nothing(width):
    names = ["茶" * 70, "x" * 150]
    text = to_text(dependencies(dependency(names)).findings, width)
    assert max(map(cell_len, text.splitlines())) <= width
    table = text.partition("Apart")[0].partition("often")[2].replace("3.8x", "")
    assert (table.count("茶"), table.count("x")) == (70, 150)


def test_a_long_rule_breaks_at_its_arrow_and_never_inside_an_item():
    found = result("rules", [rule("bread and cakes", "meat and fish") | {"consequent": ["a", "meat and fish"]}])
    lines = to_text(found.findings, 56).splitlines()
    assert [line[:27].strip() for line in lines[4:6]] == ["bread and cakes", "=> a + meat and fish"]


def test_users_text_stays_text():
    names = ["<img src=x onerror=alert(1)>", "[bold]:smile:\x1b]0;x\x07\u202e"]
    found = dependencies(dependency(names), dependency([*names, "z"]))
    text = to_text(found.findings, 140)
    assert r"[bold]:smile:\x1b]0;x\x07\u202e" in text
    assert text.replace("\n", "").isprintable()
    tags, words, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), words.append
    parser.feed(found._repr_html_())
    assert "table" in tags
    assert "img" not in tags
    assert names[0] in "".join(words)


def test_the_table_of_one_set():
    lines = shown(pn.contingency(spelled(ab=30, a=10, b=10, c=50), ["a", "b"]))
    assert "a + b 30 16 1.88x 12" in lines
    assert "neither a nor b 50 36 1.39x 5.4" in lines
    assert "no a b 16.7%" in lines


def test_columns_and_targets_of_a_table():
    table = pn.read(data_file("tables/titanic.csv"), layout="table")
    assert starts(pn.dependencies(table, of="columns"), r"Sex \+ Survived 0\.54 263 1 ")
    assert starts(pn.dependencies(table, target="Survived"), r"Sex=female Survived=1 314 74\.2% 38\.4% ")
