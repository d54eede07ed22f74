"""Sentences and counts on what a dependence search tested."""

import polars as pl

from punnet.mining.dependence.control import Control
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.dependence.search import Search
from punnet.model.baskets import Baskets
from punnet.words import counted, listed


def size_table(levels: list[tuple[int, int, int, int, int]]) -> pl.DataFrame:
    """The paper's Table 6, from its first five columns. `possible` is null where it passes 2^63."""
    rows = [(size, possible if possible < 2**63 else None, *rest) for size, possible, *rest in levels]
    columns = "size", "possible", "candidates", "discarded", "dependent"
    table = pl.DataFrame(rows, dict.fromkeys(columns, pl.Int64), orient="row")
    return table.with_columns(not_dependent=pl.col("candidates") - pl.col("discarded") - pl.col("dependent"))


def by_size(search: Search) -> pl.DataFrame:
    return size_table(
        [
            (found.size, search.n_possible(found.size), n_candidates, n_discarded, len(found.sets))
            for found, n_candidates, n_discarded in search.levels
        ]
    )


def sets_of(size: int, count: int | None = None) -> str:
    singular, plural = {2: ("pair", "pairs"), 3: ("triple", "triples")}.get(size, (f"set of {size}", f"sets of {size}"))
    return plural if count is None else counted(count, singular, plural)


def what_was_tested(search: Search, control: Control) -> list[str]:
    query, n_items = search.query, len(search.items.counts)
    tested = [(level.found.size, level.n_candidates - level.n_discarded) for level in search.levels]
    counts = [sets_of(size, count) for size, count in tested if count or size == 2]
    bearing = "" if query.target is None else f" that bear on {query.target}"
    sentences = [f"Tested {listed(counts)}{bearing}, among {counted(n_items, 'item')}. {guarantee(query)}"]
    if not query.classic:
        larger_sets = " Larger sets were tested without control." if control and len(counts) > 1 else ""
        sentences.append(control.sentence() + larger_sets)
    if search.over_budget:
        sentences.append(
            f"Did not test {sets_of(search.over_budget)}: there are too many for the default budget. Give "
            f"`max_size={search.over_budget}` to test them all the same, or leave out rare items with `min_count`."
        )
    return sentences


def guarantee(query: DependenceQuery) -> str:
    percent = f"{100 * query.alpha:g}%"
    if query.classic:
        return "The 1998 algorithm controls no error rate: many of its findings may be chance."
    if query.correction == "fdr":
        return f"Up to {percent} of the findings are expected to be flukes."
    return f"The chance that any finding is a fluke is at most {percent}."


def suggest_dates(baskets: Baskets, control: Control) -> list[str]:
    if baskets.times is not None or control.factors or baskets.layout != "orders" or baskets.source is None:
        return []
    return [
        f'{column} holds dates. Name it with `time="{column}"` to control for the month: items of different '
        "seasons otherwise seem to keep apart."
        for column in baskets.source.date_columns[:1]
    ]
