"""What a stream has counted and what it has not, in sentences and as a table."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from punnet.model.scope import Scope
from punnet.model.taxonomy import ROOT, UNCATALOGUED, Tree, missing_class
from punnet.streaming import periods
from punnet.streaming.tracking import OUT_OF_MEMORY, STOPPED, TRACKED
from punnet.streaming.views import View
from punnet.words import counted, quoted


def summary(view: View, scope: Scope | None = None) -> list[str]:
    """The whole stream, or the part that `scope` asks about."""
    scope = scope or Scope()
    groups = range(len(view.names)) if scope.within is None else [view.find(scope.within)]
    sentences = [_what_wascounted(view), *_periods(view, scope), *_filters(view), *_catalogue(view)]
    if scope.within is None:
        sentences += _tracking(view)
    return sentences + shortfalls(view, list(groups), scope)


def table(view: View) -> pl.DataFrame:
    groups = view.tally.groups
    columns = {
        "group": pl.Series(view.names, dtype=pl.String),
        "status": pl.Series([group.status for group in groups], dtype=pl.String),
        "holds": pl.Series(["pairs" if group.pairs_only else "subsets" for group in groups], dtype=pl.String),
        "n_members": [len(g.members.picked) for g in groups] + _n_children(view),
        "n_baskets": view.totals.sum(axis=0),
        "n_patterns": np.diff(view.starts),
    }
    return pl.DataFrame(columns)[sorted(range(len(groups)), key=view.order)]


def _n_children(view: View) -> np.ndarray:
    parents = [group.members.parent for group in view.tally.groups]
    return np.append(view.state.nodes.n_children, 0)[np.array(parents, np.int64)]


def shortfalls(view: View, numbers: list[int], scope: Scope) -> list[str]:
    """Where these groups hold less than every subset of every basket."""
    chosen, groups, budget = view.range_of(scope), view.tally.groups, view.state.settings.memory_mb
    n_baskets = sum(view.tally.baskets[period] for period in view.periods[chosen].tolist())
    totals = view.totals[chosen].sum(axis=0)
    advice = "raise `memory_mb`" + (" or set `keep_periods`" if view.state.settings.period else "")
    kinds = {
        f"Too many patterns for {budget:,} MB (`memory_mb`), so only items and pairs are counted, exactly": [
            number for number in numbers if groups[number].pairs_only
        ],
        f"No longer tracked for want of memory, with the counts so far kept ({advice}, then `track`)": [
            number for number in numbers if groups[number].status == OUT_OF_MEMORY
        ],
        "No longer tracked, with the counts so far kept": [
            number for number in numbers if groups[number].status == STOPPED
        ],
    }
    sentences = [f"{what}: {quoted([view.names[n] for n in found])}." for what, found in kinds.items() if found]
    if partial := [number for number in numbers if totals[number] != n_baskets]:
        shown = ", ".join(f"{view.names[number]!r} {totals[number]:,}" for number in partial[:5])
        more = f" and {len(partial) - 5:,} more" if len(partial) > 5 else ""
        sentences.append(f"Tracked for only some of the {n_baskets:,} baskets, its own total: {shown}{more}.")
    return sentences


def _what_wascounted(view: View) -> str:
    n_baskets, files = sum(view.tally.baskets.values()), view.state.files
    origin = f" from {counted(len(files), 'file')}" if files and not view.state.origins else ""
    sentence = f"The stream holds {counted(n_baskets, 'basket')} of {counted(view.state.nodes.n_items, 'item')}"
    unfinished = [file.name for file in files if file.position is not None]
    return f"{sentence}{origin}." + (f" Counted only in part so far: {quoted(unfinished)}." if unfinished else "")


def _periods(view: View, scope: Scope) -> list[str]:
    period, tally = view.state.settings.period, view.tally
    if period is None:
        return []
    dated = [number for number in view.periods.tolist() if number != periods.UNDATED and tally.baskets[number]]
    sentences = [f"It is kept by {period}: {_span(dated, period)}."] if dated else []
    if scope.given("since", "until"):
        asked = view.periods[view.range_of(scope)].tolist()
        n_baskets = counted(sum(tally.baskets[number] for number in asked), "basket")
        taken = f"{_span(asked, period)}, with {n_baskets}" if asked else "no basket"
        sentences.append(f"The range asked for takes {taken}.")
    if undated := tally.baskets.get(periods.UNDATED):
        sentences.append(f"With no time, and so in no {period}: {counted(undated, 'basket')}.")
    if tally.n_expired:
        kept = f"the latest {tally.keep_periods:,} are kept (`keep_periods`)"
        sentences.append(f"Let go with older {period}s, since {kept}: {counted(tally.n_expired, 'basket')}.")
    return sentences


def _span(numbers: list[int], period: str) -> str:
    return f"{counted(len(numbers), period)}, {periods.span(numbers[0], numbers[-1], period)}"


def _filters(view: View) -> list[str]:
    reading = view.state.settings.reading
    given = [f"`{option}` {reading[option]!r}" for option in ("where", "having") if option in reading]
    return [f"It counts only what passes {' and '.join(given)}."] if given else []


def _catalogue(view: View) -> list[str]:
    nodes = view.state.nodes
    if (tree := nodes.tree) is None:
        return []
    items = np.unique(np.fromiter(nodes.by_code.values(), np.int64))
    sentences = []
    for depth, level in enumerate(tree.levels, 1):
        missing = (tree.depths == depth) & (tree.names == missing_class(level)).to_numpy()
        if missing.any() and (count := int((tree.nearest(missing)[items[items < len(tree)]] >= 0).sum())):
            under = f"kept under {missing_class(level)}"
            when = "in the taxonomy" if view.state.settings.classes is None else "when first counted"
            sentences.append(f"With no {level} {when}, and {under}: {counted(count, 'item')}.")
    if strays := [nodes.names[item] for item in items[nodes.parents[items] == nodes.strays].tolist()]:
        count_and_names = f"{counted(len(strays), 'item')} ({quoted(sorted(strays), 3)})"
        sentences.append(f"Not in the taxonomy, and kept under {UNCATALOGUED}: {count_and_names}.")
    return sentences


def _tracking(view: View) -> list[str]:
    nodes = view.state.nodes
    tracked = [group.members for group in view.tally.groups if group.status == TRACKED]
    parents = {members.parent for members in tracked}
    parts = ["all items as one group" if nodes.tree is None else "the root"] if ROOT in parents else []
    if nodes.tree is not None:
        parts += _tracked_levels(nodes.tree, nodes.class_names, parents)
        parts += [UNCATALOGUED] if nodes.strays in parents else []
    if picked := sum(bool(members.picked) for members in tracked):
        parts.append(counted(picked, "hand-picked group"))
    return [f"It tracks {'; '.join(parts) or 'nothing'}."]


def _tracked_levels(tree: Tree, names: Mapping[int, str], tracked: set[int]) -> Iterator[str]:
    for depth, level in enumerate(tree.levels, 1):
        classes = np.flatnonzero((tree.depths == depth) & ~tree.is_leaf)
        classes = classes[np.argsort(-tree.n_children[classes], kind="stable")].tolist()
        chosen = [names[node] for node in classes if node in tracked]
        left_out = [names[node] for node in classes if node not in tracked and tree.n_children[node] > 1]
        if chosen and not left_out:
            which = "" if len(chosen) == len(classes) else " of two members or more"
            yield f"every {level}{which} ({len(chosen):,})"
        elif chosen:
            which = quoted(chosen, 3) if len(chosen) <= len(left_out) else f"but not {quoted(left_out, 3)}"
            yield f"{len(chosen):,} of the {len(classes):,} classes of {level} ({which})"
