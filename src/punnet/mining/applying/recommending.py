"""Suggestions for baskets, from rules or from the pairs that go together."""

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.recommending import (
    NO_OFFER,
    Growing,
    Scratch,
    Trie,
    choose_offers,
    file_branches,
    grow,
)
from punnet.mining.applying.bins import check_same_bins
from punnet.mining.applying.matching import UNKNOWN, own_ids
from punnet.mining.applying.namesakes import with_namesakes_apart
from punnet.mining.applying.offers import Offers, bars_of, offers_of
from punnet.mining.ranked import cut_by_work
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Ids, Rows, as_ids, make_rows, offsets_of
from punnet.workers import checkpoint, run_pieces

_OFFERS_A_CALL = 1 << 19
_ENTRIES_A_PIECE = 1 << 14
_MOST_ENTRIES = 1 << 30


class Recommender:
    """A result's findings, indexed by what a basket must hold."""

    def __init__(self, findings: Findings) -> None:
        _check_applies(findings)
        findings = with_namesakes_apart(findings)
        self.findings, self.items = findings, findings.tables["items"]
        self.labels = Labels.from_frame(self.items)
        self._offers, self._bars = offers_of(findings, self.labels), bars_of(findings, self.labels)
        rarity = as_ids(self.items["count"].rank("ordinal", descending=True).to_numpy())
        self._trie = _trie_of(self._offers, rarity)
        self._n_on_offer = int(np.count_nonzero(np.bincount(self._offers.items)))

    def match(self, baskets: Baskets) -> Ids:
        """For each item of `baskets`, its id in the result, or `UNKNOWN`."""
        used = self._offers.conditions.items, self._offers.items, self._bars.apart.items
        check_same_bins(self.items, used, baskets.labels)
        return own_ids(self.items, baskets, bool(self.findings.parameters.get("ignore_case")))

    def suggestions(self, rows: Rows, ids: Ids, top: int, threads: int | None) -> pl.DataFrame:
        """The best for each row, whose items `match` gave as `ids`. `basket` is the row's number."""
        rows, top = _known_items(rows, ids), max(1, min(top, self._n_on_offer))
        # Each piece sets up marks for every item, so it must have at least as much to do.
        pieces = cut_by_work(np.diff(rows.offsets) + top, max(_ENTRIES_A_PIECE, len(self.labels)))
        chosen = run_pieces(lambda piece: self._choose(rows, *piece, top), pieces or [(0, 0)], threads, "Recommending")
        baskets, places, offers = map(np.concatenate, zip(*chosen, strict=True))
        return pl.DataFrame({"basket": baskets, "rank": places + 1, **self._described(offers)})

    def _choose(self, rows: Rows, start: int, stop: int, top: int) -> tuple[Counts, Counts, Ids]:
        best, n_items = np.full((stop - start, top), NO_OFFER, np.int32), len(self.labels)
        scratch = Scratch(
            np.zeros(n_items, np.bool_),
            np.full(n_items, NO_OFFER, np.int32),
            np.empty(len(self._trie.offsets), np.int32),
        )
        done = 0
        while done < len(best):
            checkpoint()
            done += choose_offers(rows, start + done, self._trie, self._offers.items, self._bars, scratch, best[done:])
        baskets, places = np.nonzero(best != NO_OFFER)
        return start + baskets, places, best[baskets, places]

    def _described(self, chosen: Ids) -> dict[str, pl.Series]:
        offers, labels, frame = self._offers, self.labels, self.findings.frame
        items, owners = offers.items[chosen], offers.owners[chosen]
        findings = pl.Series(offers.findings[owners])
        if self.findings.kind == "rules":
            because = frame["antecedent"].gather(findings)
        else:
            because = labels.lists(np.arange(len(items) + 1), labels.stored[offers.conditions.items[owners]])
        return {
            "item": labels.names.cast(labels.dtype).gather(items),
            **({} if labels.codes is None else {"code": labels.codes.gather(items)}),
            "score": pl.Series(offers.scores[owners]),
            "because": because,
            **{name: frame[name].gather(findings) for name in ("count", "lift", "group") if name in frame},
            "finding": findings,
        }


def _check_applies(findings: Findings) -> None:
    if findings.kind not in ("rules", "dependencies"):
        raise PunnetError(f"Cannot recommend from {findings.kind}: it takes rules or dependencies.")
    if findings.parameters.get("of") == "columns":
        raise PunnetError(
            'Dependencies between whole columns name no item to suggest. Find them without `of="columns"`.'
        )


def _trie_of(offers: Offers, rarity: Ids) -> Trie:
    n_offers, n_items, sizes = len(offers.items), len(rarity), np.diff(offers.conditions.offsets)
    n_steps = int(sizes.sum()) - len(sizes)
    if n_offers + n_steps > _MOST_ENTRIES:
        raise PunnetError(f"Cannot recommend from findings of over {_MOST_ENTRIES:,} items in all. Keep fewer.")
    growing = Growing(
        np.empty((n_offers + n_steps, 3), np.int32),
        np.empty(n_offers + n_steps, np.int32),
        np.zeros(1 << (n_steps + n_steps // 4).bit_length(), np.int32),
        np.array([0, n_items], np.int64),
    )
    path = np.empty(sizes.max(initial=1), np.int32)
    for start in range(0, n_offers, _OFFERS_A_CALL):
        stop = min(n_offers, start + _OFFERS_A_CALL)
        grow(offers.conditions, rarity, offers.owners, offers.items, start, stop, path, growing)
    n_branches, n_nodes = growing.sizes
    parents = growing.parents[:n_branches]
    trie = Trie(offsets_of(np.bincount(parents, minlength=n_nodes)), np.empty((n_branches, 3), np.int32))
    file_branches(growing.branches, parents, trie.offsets.copy(), trie.branches)
    return trie


def _known_items(rows: Rows, ids: Ids) -> Rows:
    """The rows in the result's ids. The kernel needs them neither in order nor distinct."""
    items = ids.take(rows.items)
    unknown = np.flatnonzero(items == UNKNOWN)
    return make_rows(rows.offsets - np.searchsorted(unknown, rows.offsets), np.delete(items, unknown), rows.weights)
