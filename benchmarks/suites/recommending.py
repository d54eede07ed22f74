"""Recommendations: how often they find a hidden item, and what they cost beside mining their rules."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

import punnet as pn
from benchmarks import datasets, miners
from benchmarks.bench import Bench
from benchmarks.races import Race, Target, baseline, run_races
from benchmarks.scratch import AbsentData, public
from benchmarks.tables import Table
from benchmarks.trials import Answer, Trial

TOP = 5
N_BASKETS = 20_000
ROWS = [("Online Retail", 65, 0.5), ("T10I4D100K", 20, 0.5)]
"""About 305,000 and 244,000 rules."""
SEARCHES = {
    "dependencies": pn.dependencies,
    "rules, 50, 0.1": partial(pn.rules, min_count=50, min_confidence=0.1, max_size=3),
    "rules, 50, 0.5": partial(pn.rules, min_count=50, min_confidence=0.5, max_size=3),
}

_SPLIT = "2011-10-01"
_HITS = "Hit rate at 5"


def held_out() -> tuple[pn.Baskets, list[list[str]], list[str]]:
    """Online Retail's earlier baskets; and its later ones, as the codes shown and the one hidden."""
    sold = "Quantity > 0 AND UnitPrice > 0 AND InvoiceDate"
    read = partial(pn.read, public("shops/online_retail.csv.gz"), basket="InvoiceNo", item="StockCode")
    later = read(where=f"{sold} >= '{_SPLIT}'")
    codes = later.labels.names.to_numpy()[later.rows.items]
    shown = [basket.tolist() for basket in np.split(codes, later.rows.offsets[1:-1]) if len(basket) > 1]
    generator = np.random.default_rng(0)
    hidden = [basket.pop(generator.integers(len(basket))) for basket in shown]
    return read(where=f"{sold} < '{_SPLIT}'"), shown, hidden


def hit_rates(result: Any, shown: list[list[str]], hidden: list[str]) -> tuple[float, float]:
    """How often the hidden item is suggested, and is among the best sellers that the basket lacks."""
    suggestions = result.recommend(shown, top=TOP).to_polars()
    hits = (suggestions["item"].cast(pl.String) == pl.Series(hidden).gather(suggestions["basket"])).sum()
    sellers = result.findings.tables["items"].sort("count", descending=True, maintain_order=True)["item"].to_list()
    plain_hits = sum(
        item in [seller for seller in sellers[: len(basket) + TOP] if seller not in basket][:TOP]
        for basket, item in zip(map(set, shown), hidden, strict=True)
    )
    return hits / len(hidden), plain_hits / len(hidden)


def recommending(data: str, count: int, confidence: float) -> Trial:
    matrix = datasets.matrix(data)
    rules, baskets = pn.rules(matrix, min_count=count, min_confidence=confidence), matrix[:N_BASKETS]
    # A new result each time, so that indexing the rules is timed too.
    return Trial(lambda: pn.Rules(rules.findings).recommend(baskets, top=TOP), lambda found: Answer(len(found)))


def _report_hits(bench: Bench) -> None:
    caption = (
        f"Found in Online Retail before {_SPLIT}; one item is hidden at random in each later basket. "
        "Rules have up to three items, with the least count and confidence shown."
    )
    table = Table(_HITS, ["From", "Findings", "Baskets", "punnet", "Best sellers"], caption)
    cases = [case for case in SEARCHES if bench.wants(_HITS, case)]
    if not cases:
        return
    earlier, shown, hidden = held_out()
    for case in cases:
        result = SEARCHES[case](earlier)
        ours, theirs = hit_rates(result, shown, hidden)
        table.row(case, f"{len(result):,}", f"{len(hidden):,}", f"{ours:.1%}", f"{theirs:.1%}")
        if ours <= theirs:
            bench.faults.append(f"{_HITS}: {case} does not beat the best sellers")


def run(bench: Bench) -> None:
    try:
        _report_hits(bench)
    except AbsentData as absence:
        print(f"\n{_HITS}: skipped, as {absence}.")
    races = [
        Race(
            "{}, {:,}, {}".format(*row),
            partial(recommending, *row),
            [baseline("mining", partial(miners.punnet_rules, *row, 1))],
        )
        for row in ROWS
    ]
    caption = "A case is a data set, the least count and the least confidence."
    title = f"Recommending for {N_BASKETS:,} baskets"
    run_races(bench, title, races, Target(every_row=5, is_cost=True), caption)
