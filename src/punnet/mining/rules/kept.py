"""Rules from kept or reloaded itemsets, with no pass over the baskets."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.rules.index import MOST_ITEMS, Index
from punnet.mining.itemsets.search import Sets
from punnet.mining.rules.deriving import best_supersets, make_index
from punnet.mining.rules.query import RuleQuery
from punnet.mining.rules.question import Question
from punnet.model.findings import Findings
from punnet.model.labels import Labels, as_list
from punnet.model.paths import PathLabels
from punnet.model.rows import as_counts, as_ids, offsets_of
from punnet.model.scope import Scope
from punnet.words import counted


def rules_from_itemsets(kept: Findings, scope: Scope, query: RuleQuery) -> Findings:
    """What the query leaves open of support, size and excluded items is taken from the itemsets."""
    options = [field.name for field in fields(scope)]
    for option in scope.given(*options):
        raise PunnetError(f"Kept itemsets cannot be counted anew: give `{option}` when mining them.")
    _check_whole(kept)
    mined, labels = kept.parameters, Labels.from_frame(kept.tables["items"])
    if "path" in (placed := kept.tables.get("paths", kept.tables["items"])):
        labels = PathLabels.of(labels, placed["path"])
    least = query.least_count(kept.n_baskets) or mined["complete_from"]
    if least < mined["complete_from"]:
        raise _cannot_answer(
            f"are complete only from a count of {mined['complete_from']:,}, and the rules need {least:,}",
            "with a lower `min_support`",
        )
    frame = kept.frame.filter(pl.col("count") >= min(least, kept.n_baskets + 1))
    largest = int(frame["items"].list.len().to_numpy().max(initial=0))
    # The size limit cut nothing if no set reaches it.
    cut_size = mined.get("max_size") if largest == mined.get("max_size") else None
    if cut_size == 1:
        raise _cannot_answer("are single items", "with a higher `max_size`")
    excluding = as_list(query.excluding)
    for item in as_list(mined.get("excluding")):
        with suppress(PunnetError):  # It may lie outside the class that was mined.
            labels.matching(item, "excluding")
            excluding.append(item)
    query = replace(query, min_support=None, min_count=least, excluding=list(dict.fromkeys(excluding)))
    if query.max_size is None and cut_size and cut_size >= (query.min_size or 0):
        query = replace(query, max_size=cut_size)
    question = Question(query.with_defaults(first_look=False), labels, kept.n_baskets)
    needed = question.needed_size()
    if cut_size and (needed is None or needed > cut_size):
        raise _cannot_answer(f"stop at {cut_size} items, and the rules need more", "with a higher `max_size`")
    if query.keep == "essential" and mined.get("excluding"):
        raise _cannot_answer("lack items that decide which rules are essential", "without `excluding`")
    if largest > MOST_ITEMS:
        raise _cannot_answer("lack subsets of the largest of them", "")

    def index_at(least: int, max_size: int | None, limit: int) -> Index:
        small_enough = pl.col("items").list.len() <= min(max_size or largest, largest)
        chosen = frame.filter(pl.col("count") >= min(least, kept.n_baskets + 1), small_enough)
        index = make_index(_sets_of(chosen, labels, kept.n_baskets), len(labels))
        best_supersets(index)
        return index

    item_counts = as_counts(kept.tables["items"]["count"].to_numpy())
    note = f"Derived from {counted(kept.frame.height, 'kept itemset')} of {counted(kept.n_baskets, 'basket')}."
    found = question.findings(index_at, item_counts, least)
    inherited: dict[str, Any] = {option: mined[option] for option in (*options, "ignore_case") if option in mined}
    tables = {name: kept.tables[name] for name in ("items", "paths") if name in kept.tables}
    return replace(found, parameters={**found.parameters, **inherited}, summary=(note, *found.summary), tables=tables)


def _cannot_answer(reason: str, how: str) -> PunnetError:
    again = f"Mine them again {how}".strip()
    return PunnetError(f"These itemsets {reason}. {again}, or ask for rules from the baskets.")


def _check_whole(kept: Findings) -> None:
    """A rule's confidence needs the count of its antecedent, so every subset of a set must be there."""
    mined = kept.parameters
    if len(kept.tables.get("groups", ())) > 1:
        raise PunnetError("These itemsets come from several groups of a stream. Name one with `within`.")
    if mined.get("filtered"):
        raise PunnetError("These itemsets were filtered, but rules need all of them. Filter the rules instead.")
    if mined.get("kind") != "all":
        raise _cannot_answer(f"are only the {mined.get('kind')} ones", 'with `kind="all"`')
    if mined.get("containing"):
        raise _cannot_answer("lack the subsets that `containing` left out", "without it")
    if mined.get("min_size") not in (None, 1):
        raise _cannot_answer("lack the subsets that `min_size` left out", "without it")
    if not isinstance(mined.get("complete_from"), int):
        raise _cannot_answer("were cut by another order than that of support", "without `sort`")


def _sets_of(frame: pl.DataFrame, labels: Labels, n_baskets: int) -> Sets:
    """The frame as arrays that kernels can trust, though it may come from a file."""
    sizes, counts = frame["items"].list.len().to_numpy(), as_counts(frame["count"].to_numpy())
    stored = frame["items"].explode().to_physical().to_numpy()
    ids = np.minimum(np.searchsorted(labels.stored, stored), len(labels) - 1)
    if len(ids) != sizes.sum() or (labels.stored[ids] != stored).any() or (counts > n_baskets).any():
        raise _cannot_answer("do not agree with their own list of items", "")
    return Sets(offsets_of(sizes), as_ids(ids), counts)
