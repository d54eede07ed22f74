"""Recount a result on other baskets, and judge what held."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.mining.applying.bins import check_same_bins
from punnet.mining.applying.matching import UNKNOWN, as_id_lists, their_ids
from punnet.mining.applying.recounting import Recount, recount_columns
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings, least_share
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Flags, Floats, offsets_of
from punnet.words import counted, listed

_NOUNS = {"itemsets": ("itemset", "itemsets"), "rules": ("rule", "rules")}
_NAMING = ("group", "items", "antecedent", "consequent", "target")
_FIGURES = (
    *("direction", "count", "antecedent_count", "consequent_count", "support", "confidence"),
    *("expected", "lift", "rate", "base_rate", "chi2", "cramers_v", "log_p", "p_adjusted"),
)


class Part(NamedTuple):
    """Some rows of a result, and the baskets in which to count them."""

    rows: Counts
    baskets: Baskets


def check_applies(findings: Findings) -> None:
    if findings.kind not in ("itemsets", "rules", "dependencies"):
        raise PunnetError(f"Cannot evaluate {findings.kind}: it takes itemsets, rules or dependencies.")


def items_of(frame: pl.DataFrame) -> pl.Series:
    """All the items of each finding."""
    return frame["items"] if "items" in frame else frame["antecedent"].list.concat(frame["consequent"])


def share_out(findings: Findings, groups: Mapping[str, Baskets], unclear: Sequence[str]) -> list[Part]:
    """Give each finding to a stream's group: that of its own name, or else the first with all its items.

    The names in `unclear` belong to several nodes of the stream's taxonomy, so they alone settle nothing.
    """
    frame, items = findings.frame, findings.tables["items"]
    offsets, ids = as_id_lists(items_of(frame), Labels.from_frame(items))

    def with_only(allowed: Flags) -> Flags:
        return np.asarray(np.diff(offsets_of(~allowed[ids])[offsets]) == 0)

    # Outside a stream, `within` may reach below the class's own members.
    within = None if "path" in items else findings.parameters.get("within")
    named = frame["group"] if "group" in frame else pl.Series([str(within)])
    is_free = ~named.cast(pl.String).is_in(list(groups)).to_numpy() & ~with_only(
        items["item"].cast(pl.String).is_in(unclear).to_numpy()
    )
    parts = []
    for name, baskets in groups.items():
        fits = (named.cast(pl.String) == name).to_numpy() | is_free & _countable(findings, baskets, name)
        if is_free.any():
            fits &= ~is_free | with_only(their_ids(items, baskets) != UNKNOWN)
        is_free &= ~fits
        parts.append(Part(np.flatnonzero(fits), baskets))
    return parts


def _countable(findings: Findings, baskets: Baskets, group: str | None) -> Flags:
    """A stream's group may hold only pair counts, which cannot be controlled."""
    if not baskets.pairs_only or not baskets.n_baskets:
        return np.full(findings.frame.height, baskets.n_baskets > 0)
    sizes = items_of(findings.frame).list.len().to_numpy()
    return (sizes <= 2) & (not _control(findings, group))


def _control(findings: Findings, group: str | None) -> list[str]:
    own = findings.parameters.get("by_group", {}).get(group, {})
    return list(own.get("control", findings.parameters.get("control", [])))


def evaluation(findings: Findings, parts: Sequence[Part], threads: int | None) -> Findings:
    """A row for each finding, in the result's order. Those that no part can count have no new figures."""
    frame = findings.frame
    counted_parts = [_recounted(findings, part, threads) for part in parts if len(part.rows)]
    new = pl.concat(counted_parts or [_recounted(findings, parts[0], threads)])
    new = pl.DataFrame({"row": np.arange(frame.height)}).join(new, on="row", how="left", maintain_order="left")
    new, meaning = (_significant if findings.kind == "dependencies" else _frequent)(findings, new.fill_nan(None))
    figures = [
        side[name].alias(f"{age}_{name}")
        for name in _FIGURES
        if name in frame and name in new
        for age, side in (("old", frame), ("new", new))
    ]
    naming = [frame[name] for name in _NAMING if name in frame]
    rows = pl.DataFrame([*naming, new["held"], *figures, new["absent"]])
    parameters = {"evaluated": findings.kind, "old_n_baskets": findings.n_baskets}
    parameters |= {name: findings.parameters[name] for name in ("noun", "sort") if name in findings.parameters}
    n_baskets = max(part.baskets.n_baskets for part in parts)
    return Findings("evaluation", rows, n_baskets, parameters, _summary(findings.kind, rows, meaning))


def _recounted(findings: Findings, part: Part, threads: int | None) -> pl.DataFrame:
    baskets, items = part.baskets, findings.tables["items"]
    group = findings.frame["group"][int(part.rows[0])] if "group" in findings.frame and len(part.rows) else None
    rows = part.rows[_countable(findings, baskets, group)[part.rows]]
    frame = findings.frame[rows]
    if findings.parameters.get("of") == "columns":
        new = recount_columns(frame, baskets, threads)
        present = baskets.labels.to_frame()["column"].unique().to_list()
        absent = frame["items"].list.filter(~pl.element().cast(pl.String).is_in(present))
        return new.with_columns(row=rows, absent=absent)

    labels, ids = Labels.from_frame(items), their_ids(items, baskets)
    offsets, used = as_id_lists(items_of(frame), labels)
    check_same_bins(items, [used], baskets.labels)
    recount = Recount.of(baskets, labels, ids, threads)
    if findings.kind == "dependencies":
        new = recount.dependencies(frame, [] if baskets.pairs_only else _control(findings, group))
    else:
        new = recount.rules(frame) if findings.kind == "rules" else recount.itemsets(frame)
    # A stream's range and a one-hot frame have labels for items that they never hold.
    occurs = np.zeros(recount.baskets.n_items, np.bool_)
    occurs[baskets.rows.items] = True
    is_absent = ~occurs[recount.ids][used]
    absent = labels.lists(offsets_of(is_absent)[offsets], labels.stored[used[is_absent]])
    return new.with_columns(row=rows, absent=absent)


def _frequent(findings: Findings, new: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Whether itemsets or rules meet their thresholds again."""
    least = _least_support(findings)
    held = (pl.col("count") > 0) & (pl.col("support") >= pl.Series(least))
    shares = np.unique(least)
    terms = [f"a support of {100 * shares[0]:.3g}%" if len(shares) == 1 else "the least support searched for"]
    for measure in ("confidence", "lift"):
        if threshold := findings.parameters.get(f"min_{measure}"):
            held &= pl.col(measure) >= threshold
            terms.append(f"a {measure} of {threshold:g}")
    return new.with_columns(held=held), f"reaching {listed(terms)} again"


def _least_support(findings: Findings) -> Floats:
    """For each finding. A search with no threshold reached down to its least supported finding."""
    frame, parameters = findings.frame, findings.parameters
    if (share := least_share(parameters, findings.n_baskets)) is None:
        return np.full(frame.height, frame["support"].min() or 0.0)
    if (groups := findings.tables.get("groups")) is None:
        return np.full(frame.height, share)
    shares = [least_share(parameters, total) for total in groups["n_baskets"]]
    return frame["group"].replace_strict(groups["group"], shares, return_dtype=pl.Float64).to_numpy()


def _significant(findings: Findings, new: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """Whether dependencies pass again. One with an absent item could not, so it costs the others nothing."""
    alpha, n_rechecked = findings.parameters.get("alpha", 0.05), int((new["absent"].list.len() == 0).sum())
    p_adjusted = (pl.col("log_p") + math.log(max(1, n_rechecked))).clip(upper_bound=0).exp()
    held, terms = p_adjusted <= alpha, "being significant"
    if "direction" in new:
        held = pl.when(pl.col("log_p").is_not_null()).then(
            held & pl.col("direction").eq_missing(findings.frame["direction"])
        )
        terms = "having the same direction and being significant"
    controls = findings.parameters.get("control")
    control = f", with pairs controlled for {listed(controls)} as before" if controls else ""
    meaning = f"{terms} at {100 * alpha:g}% by the exact test, corrected for the {n_rechecked:,} rechecked{control}"
    return new.with_columns(p_adjusted=p_adjusted, held=held), meaning


def _summary(kind: str, rows: pl.DataFrame, meaning: str) -> tuple[str, ...]:
    noun, plural = _NOUNS.get(kind, ("dependency", "dependencies"))
    if rows.is_empty():
        return (f"There were no {plural} to recheck.",)
    sentences = [f"{int(rows['held'].sum()):,} of {counted(rows.height, noun, plural)} held, {meaning}."]
    if len(absent := rows["absent"].filter(rows["absent"].list.len() > 0)):
        names = absent.explode().unique().sort()
        sentences.append(
            f"{counted(len(absent), noun, plural)} could not hold, for lack of {counted(len(names), 'item')} "
            f"absent from the new data, such as {listed([repr(name) for name in names.head(3)])}."
        )
    if n_uncounted := rows["held"].null_count():
        sentences.append(
            f"{counted(n_uncounted, noun, plural)} could not be rechecked: no group of the stream keeps the "
            "counts needed. Their `held` is empty."
        )
    return tuple(sentences)
