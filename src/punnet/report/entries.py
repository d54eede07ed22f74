"""Each row of a result in words, with the rows that repeat it."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from punnet.model.findings import Findings
from punnet.report.catalogue import items_of
from punnet.words import counted
from punnet.writing.display import wording
from punnet.writing.display.folding import find_twins, fold_pairs, without_mirrors
from punnet.writing.display.page import Row

TOGETHER, APART, WHOLE = "together", "apart", "whole"
_RELATIONS = {"positive": TOGETHER, "negative": APART}


@dataclass
class Entry:
    row: Row
    """With `support` and `n_baskets`, whatever its kind."""
    name: str
    sentence: str
    relation: str
    """`TOGETHER`, `APART`, `WHOLE`, or empty where the row does not say."""
    nodes: list[int] = field(default_factory=list)
    """Its items in the catalogue."""
    family: int = 0
    """The position of the entry that it folds under, or its own."""
    remark: str = ""


def key_of(row: Row) -> Hashable:
    return row.get("group"), tuple(items_of(row)), len(row.get("antecedent", ()))


def sides_of(row: Row) -> tuple[list[Any], list[Any]]:
    """The row as a rule: what is given, and what follows."""
    if "antecedent" in row:
        return row["antecedent"], row["consequent"]
    outcome = row.get("target", row["items"][-1])
    return [item for item in row["items"] if item != outcome], [outcome]


def entries_of(findings: Findings, rows: list[Row]) -> list[Entry]:
    """An entry for each row, in order, but with each family together under its head."""
    groups = findings.tables.get("groups")
    totals = {} if groups is None else dict(groups.select("group", "n_baskets").iter_rows())
    noun, entries = wording.basket_noun(findings.parameters), []
    for row in rows:
        total = totals.get(row.get("group"), findings.n_baskets)
        entries.append(_worded({**row, "n_baskets": total, "support": row["count"] / max(1, total)}, noun))
    by_key = {key_of(entry.row): entry for entry in entries}
    heads = {key: key for key in by_key}
    if findings.kind == "rules":
        heads |= _mirrors(by_key)
    elif findings.kind == "dependencies" and "target" not in findings.frame.columns:
        heads |= _repeats(by_key)
    places = {key: place for place, key in enumerate(by_key)}
    order = sorted(by_key, key=lambda key: (places[heads[key]], heads[key] != key))
    places = {key: place for place, key in enumerate(order)}
    for key in order:
        by_key[key].family = places[heads[key]]
    return [by_key[key] for key in order]


def _worded(row: Row, noun: str) -> Entry:
    if "antecedent" in row:
        relation = TOGETHER if row["lift"] > 1 else APART if row["lift"] < 1 else ""
        return Entry(row, wording.rule_name(row), f"O{wording.rule_in_words(row, noun)[1:]}", relation)
    if "direction" not in row:
        seen = f"In {counted(row['count'], noun)}: {wording.percent(row['support'])} of all."
        return Entry(row, wording.joined(row["items"]), seen, "")
    relation = _RELATIONS[row["direction"]] if len(row["items"]) == 2 else WHOLE
    if "target" in row:
        conditions = wording.joined(sides_of(row)[0])
        sentence = (
            f"Of these {counted(row['condition_count'], noun)}, {wording.percent(row['rate'])} have "
            f"{row['target']}, against {wording.percent(row['base_rate'])} overall."
        )
        if (expected := wording.percent(wording.expected_rate(row))) != wording.percent(row["base_rate"]):
            sentence += f" For such {noun}s {expected} would be expected."
        return Entry(row, conditions, sentence, relation)
    if relation == WHOLE:
        seen = wording.against_expected(row["major_count"], row["major_expected"], noun)
        sentence = (
            f"What stands out is {wording.major_cell(row, noun)}."
            if row["major_absent"]
            else f"All of them meet in {seen}."
        )
        return Entry(row, wording.joined(row["items"]), sentence, relation)
    seen = wording.against_expected(row["count"], row["expected"], noun)
    return Entry(row, wording.pair_name(row), f"They meet in {seen}.", relation)


def _mirrors(rules: dict[Hashable, Entry]) -> dict[Hashable, Hashable]:
    heads: dict[Hashable, Hashable] = {}
    for row, both_ways in without_mirrors([entry.row for entry in rules.values()], only_marked=False):
        if both_ways:
            reverse = {**row, "antecedent": row["consequent"], "consequent": row["antecedent"]}
            heads[key_of(reverse)] = key_of(row)
            back = wording.percent(row["count"] / row["consequent_count"])
            rules[key_of(row)].remark = f"holds in reverse too, with a confidence of {back}"
    return heads


def _repeats(dependencies: dict[Hashable, Entry]) -> dict[Hashable, Hashable]:
    """Cliques fold under their best pair, and inherited pairs with their source."""
    heads: dict[Hashable, Hashable] = {}
    sources: dict[Hashable, Hashable] = {}
    for key, entry in dependencies.items():
        if source := entry.row.get("inherited_from"):
            entry.remark = f"follows from {wording.joined(source)}"
            if (source_key := key_of({**entry.row, "items": source})) in dependencies:
                sources[key] = source_key
    own = [entry for key, entry in dependencies.items() if key not in sources]
    pairs = {way: [entry.row for entry in own if entry.relation == way] for way in (TOGETHER, APART)}
    twins = find_twins(pairs[TOGETHER])
    for rows in pairs.values():
        for fold in fold_pairs(rows, len(rows), twins):
            heads |= dict.fromkeys(map(key_of, fold.rows), key_of(fold.lead))
            if fold.inside:
                dependencies[key_of(fold.lead)].remark = wording.clique(fold.members, fold.lead["direction"])
    return heads | {key: heads.get(source, source) for key, source in sources.items()}
