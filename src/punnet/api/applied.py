"""From whatever `recommend` and `evaluate` were given to baskets in the result's own terms."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

import punnet
from punnet.api.reading import as_baskets
from punnet.api.scoped import check_for_baskets, what_was_read
from punnet.api.stream_input import as_stream
from punnet.errors import PunnetError
from punnet.mining.applying.evaluating import Part, check_applies, evaluation, share_out
from punnet.mining.applying.matching import UNKNOWN
from punnet.mining.applying.recommending import Recommender
from punnet.mining.taxonomy import lift
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import Item, Labels
from punnet.model.paths import PathLabels
from punnet.model.placement import place
from punnet.model.rows import Ids, make_rows
from punnet.model.scope import Scope
from punnet.model.taxonomy import UNCATALOGUED, Tree
from punnet.reading.sources import are_paths
from punnet.reading.taxonomy_recipe import Recipe
from punnet.streaming.tracking import JOINER
from punnet.words import counted, listed

if TYPE_CHECKING:
    from punnet.api.stream import Stream

_GIVE_TAXONOMY = "Give the `taxonomy` that they were found with."


def recommend(recommender: Recommender, data: Any, top: int, taxonomy: Any, threads: int | None) -> Findings:
    findings, items = recommender.findings, recommender.items
    data = list(data) if isinstance(data, Iterator) and not hasattr(data, "read") else data
    if as_stream(data) is not None:
        raise PunnetError("A stream keeps counts, not baskets. Give the baskets to recommend for.")
    basket = _one_basket(data, items)
    check_for_baskets(Scope(taxonomy=taxonomy))
    read = as_baskets(data if basket is None else [basket])
    if basket and taxonomy is not None and _has_classes(findings):
        baskets = _typed_with_classes(recommender, read, _tree(taxonomy, read), threads)
    else:
        baskets = _with_classes(findings, read, taxonomy, threads)
    ids = recommender.match(baskets)
    lacks_taxonomy = taxonomy is None and _has_classes(findings)
    advice = f" The findings may be about classes. {_GIVE_TAXONOMY}" if lacks_taxonomy else ""
    if basket and (ids == UNKNOWN).all():
        cause = _why_unknown(basket[0], recommender.labels)
        raise PunnetError(f"Nothing in this basket is known. {cause}{advice}")

    frame = recommender.suggestions(baskets.rows, ids, top, threads)
    summary = [] if basket is not None else [what_was_read(read), *baskets.notes]
    summary += [*_coverage(findings, frame, read.n_baskets), *_unknown(baskets, ids, advice)]
    parameters = {"recommended_from": findings.kind, "per_basket": int(top)}
    return Findings("recommendations", _with_keys(frame, read), read.n_baskets, parameters, tuple(summary))


def _one_basket(data: Any, items: pl.DataFrame) -> list[Any] | None:
    """The items, if `data` is one item or a flat collection of them. Text may also name files."""
    if isinstance(data, str | Integral):
        values = [data]
    elif isinstance(data, list | tuple | set | frozenset | pl.Series) or getattr(data, "ndim", 0) == 1:
        if not all(isinstance(value, str | Integral) for value in data):
            return None
        values = list(data)
    else:
        return None
    if isinstance(data, set | frozenset):
        return sorted(values, key=str) or None
    if not values or not are_paths(values):
        return values or None
    spellings = items.select(pl.col("^(item|code)$").cast(pl.String))
    is_item = any(column.is_in(values).any() for column in spellings)
    return values if is_item else None


def _why_unknown(item: Item, labels: Labels) -> str:
    try:
        example = labels.names.filter(labels.matching(item, "baskets"))[0]
    except PunnetError as error:
        _, opening, close_names = str(error).rpartition(" Did you mean ")
        return f"The result has no item {item!r}.{opening and opening + close_names}"
    if str(example).lower() == str(item).strip().lower():
        return f"The result has no item {item!r}. Did you mean {example!r}?"
    return f"{item!r} is a column: name one of its values, such as {example!r}."


def _with_keys(frame: pl.DataFrame, baskets: Baskets) -> pl.DataFrame:
    """Order lines name their baskets: by `basket`, or by `basket_COLUMN` for each of several columns."""
    if baskets.source is None or not baskets.details.get("options", {}).get("basket"):
        return frame
    keys = baskets.source.keys()[frame["basket"]]
    keys.columns = ["basket"] if keys.width == 1 else [f"basket_{name}" for name in keys.columns]
    return keys.hstack(frame.drop("basket"))


def _coverage(findings: Findings, frame: pl.DataFrame, n_baskets: int) -> Iterator[str]:
    n_served = int((frame["rank"] == 1).sum())
    yield f"Made {counted(frame.height, 'suggestion')} for {n_served:,} of {counted(n_baskets, 'basket')}."
    if n_served < n_baskets:
        more = "Rules found with a lower `min_confidence` or `min_support` reach more baskets."
        yield (
            f"No finding leads from {counted(n_baskets - n_served, 'basket')} to anything new. "
            + (more if findings.kind == "rules" else "Only pairs that go together give suggestions.")
        )


def _unknown(baskets: Baskets, ids: Ids, advice: str) -> Iterator[str]:
    names = baskets.labels.names.filter(ids == UNKNOWN)
    if len(names := names.filter(names.cast(pl.String) != UNCATALOGUED)):
        examples = listed([repr(name) for name in names.head(3)])
        yield f"Passed over {counted(len(names), 'item')} unknown to the result, such as {examples}.{advice}"


def evaluate(findings: Findings, data: Any, scope: Scope, threads: int | None) -> Findings:
    check_applies(findings)
    if (stream := as_stream(data)) is not None:
        parts = _parts_of_stream(findings, stream, scope)
        read, notes = parts[0].baskets, parts[0].baskets.notes
    else:
        check_for_baskets(scope)
        read = as_baskets(data)
        if not read.n_baskets:
            raise PunnetError("There are no baskets to evaluate on.")
        parts = _parts_of_baskets(findings, read, scope.taxonomy, threads)
        notes = (what_was_read(read), *read.notes)
    if findings.parameters.get("ignore_case") and read.keeps_capitals:
        raise PunnetError("These findings come from baskets read with `ignore_case`. Read the new ones with it too.")
    judged = evaluation(findings, parts, threads)
    return replace(judged, summary=(*notes, *judged.summary))


def _parts_of_baskets(findings: Findings, read: Baskets, taxonomy: Any, threads: int | None) -> list[Part]:
    of_groups = "paths" in findings.tables
    if taxonomy is None and (of_groups or _has_classes(findings)):
        what = "a stream's groups, and these baskets are no state" if of_groups else "classes"
        raise PunnetError(f"These findings are about {what}. {_GIVE_TAXONOMY}")
    if of_groups or ("path" not in findings.tables["items"] and _group_names(findings)):
        tree = _tree(taxonomy, read) if of_groups else None
        return _parts_of_stream(findings, _counted_alike(findings, read, tree, threads), Scope())
    return [Part(np.arange(findings.frame.height), _with_classes(findings, read, taxonomy, threads))]


def _group_names(findings: Findings) -> list[str]:
    if "group" in findings.frame:
        return findings.tables["groups"]["group"].cast(pl.String).to_list()
    return [within] if (within := findings.parameters.get("within")) else []


def _counted_alike(findings: Findings, read: Baskets, tree: Any, threads: int | None) -> "Stream":
    """A stream's findings mean what they do inside its groups, so the baskets are counted in the same ones."""
    by_month = "month" in findings.parameters.get("control", []) and read.times is not None
    options = {"ignore_case": True} if read.ignores_case else {}
    stream = punnet.Stream(tree, period="month" if by_month else None, threads=threads, **options)
    tracked = set(stream.tracked["group"])
    for name in _group_names(findings):
        if str(name) not in tracked:
            with suppress(PunnetError):  # The summary counts the findings whose group is not there.
                stream.track(_members_of(findings, name))
    return stream.update(read)


def _members_of(findings: Findings, group: str) -> str | list[str]:
    """A hand-picked group's name does not tell its items apart if one of them holds the joiner itself."""
    items = findings.tables.get("group_items", findings.tables["items"])
    items = items.filter(group=group) if "group" in items else items
    members = sorted(items.get_column("code", default=items["item"]).cast(pl.String).drop_nulls())
    return members if len(members) > 1 and JOINER.join(members) == group else group


def _parts_of_stream(findings: Findings, stream: "Stream", scope: Scope) -> list[Part]:
    groups, tree = dict(stream.groups(scope, by_month=findings.kind == "dependencies")), stream.taxonomy
    if not any(baskets.n_baskets for baskets in groups.values()):
        raise PunnetError("The stream has no baskets to evaluate on. Count some, or widen `since` and `until`.")
    first = next(iter(groups.values()))
    if "month" in findings.parameters.get("control", []) and all(own.times is None for own in groups.values()):
        raise PunnetError(
            "These findings were controlled for the month. Evaluate them on baskets read with `time`, "
            "or on a stream whose `period` is hour, day or month."
        )
    # Only the group of all items has no hierarchy. What it lacks is absent, and not merely untracked.
    if (first.hierarchy is None and (len(groups) == 1 or not _group_names(findings))) or findings.parameters.get(
        "of"
    ) == "columns":
        return [Part(np.arange(findings.frame.height), first)]
    if tree is not None and "path" in findings.tables["items"]:
        with stream.viewing() as view:
            paths = {name: view.paths(view.find(name)) for name in groups}
        placed = {name: replace(own, labels=PathLabels.of(own.labels, paths[name])) for name, own in groups.items()}
        return share_out(findings, placed, [])
    if "paths" in findings.tables and (within := findings.parameters.get("within")):
        with stream.viewing() as view, suppress(PunnetError):  # Another group may yet hold the items.
            findings = replace(findings, parameters={**findings.parameters, "within": view.names[view.find(within)]})
    unclear = [] if tree is None else tree.names.filter(tree.names.is_duplicated()).to_list()
    return share_out(findings, groups, unclear)


def _has_classes(findings: Findings) -> bool:
    """Whether the result's items may be classes of a taxonomy, which baskets do not hold as they are read."""
    parameters = findings.parameters
    if "path" not in findings.tables["items"]:
        return False
    return (
        "paths" in findings.tables or "level" in parameters or ("within" in parameters and "across" not in parameters)
    )


def _with_classes(findings: Findings, read: Baskets, taxonomy: Any, threads: int | None) -> Baskets:
    """`read` with the nodes of every level that the result has, if it has classes."""
    if taxonomy is None or not _has_classes(findings):
        return read
    ignore_case = read.ignores_case or bool(findings.parameters.get("ignore_case"))
    placement = place(_tree(taxonomy, read), read.labels, ignore_case=ignore_case)
    depths, paths = placement.tree.depths, findings.tables["items"].get_column("path", default=None)
    chosen = depths > 0 if paths is None else np.isin(depths, paths.list.len().unique().to_numpy())
    return replace(lift(read, placement, chosen, threads), notes=(*read.notes, *placement.notes))


def _typed_with_classes(recommender: Recommender, read: Baskets, tree: Tree, threads: int | None) -> Baskets:
    """One basket, which beside the catalogue's codes may name the result's own items and classes."""
    findings, ids = recommender.findings, recommender.match(read)
    is_listed = tree.nodes_of(read.labels, ignore_case=bool(findings.parameters.get("ignore_case"))) >= 0
    names = read.labels.names.cast(pl.String).to_list()
    for typed in np.flatnonzero(~is_listed & (ids == UNKNOWN)):
        # It may be a path. A bare name in another letter case is not taken, as it would not be in a file.
        if len(nodes := tree.named(names[typed])) == 1 and len(names[typed]) > len(tree.names[nodes[0]]):
            if tree.is_item[nodes[0]]:
                names[typed], is_listed[typed] = tree.names[nodes[0]], True
            elif (path := tree.path(nodes[0])) in (paths := recommender.items["path"].to_list()):
                ids[typed] = paths.index(path)
    is_own = ~is_listed & (ids != UNKNOWN)
    if not (is_own | is_listed).any():
        return read
    labels = PathLabels.of(recommender.labels, recommender.items["path"])
    frames = [labels.to_frame().filter(labels.at_or_above(np.isin(np.arange(len(labels)), ids[is_own])))]
    if rest := list(compress(names, ~is_own)):
        lifted = _with_classes(findings, as_baskets([rest]), tree if is_listed.any() else None, threads)
        if not is_own.any():
            return lifted
        frames.append(lifted.labels.to_frame())
    held = pl.concat(frames, how="diagonal_relaxed")
    rows = make_rows([0, held.height], np.arange(held.height), [1])
    return replace(read, rows=rows, labels=PathLabels.of(Labels.from_frame(held), held["path"]))


def _tree(taxonomy: Any, read: Baskets) -> Any:
    return taxonomy.of(read) if isinstance(taxonomy, Recipe) else taxonomy
