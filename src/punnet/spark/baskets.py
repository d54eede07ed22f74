"""Baskets whose rows are on a cluster. The driver knows their labels and a few counts, and no basket."""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.mining.dependence.control import size_bins
from punnet.mining.ranked import Census
from punnet.mining.taxonomy import in_scope, lift
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.nodes import NodeLabels
from punnet.model.placement import Placement
from punnet.model.rows import Counts, Flags, Ids, Rows, as_ids, make_rows
from punnet.model.scope import Scope
from punnet.reading.assembly import assemble, owners_of
from punnet.reading.coding import labelled
from punnet.reading.items import case_notes, named_items
from punnet.reading.names import find_columns
from punnet.reading.options import ReadOptions
from punnet.spark.blocks import NAME, Block, Reader
from punnet.spark.cluster import Frame, Spread
from punnet.spark.factors import Factors
from punnet.words import counted

Part = TypeVar("Part")
Opener = Callable[[Block], Baskets]

NO_ROWS = make_rows([0], [])


class _Elsewhere:
    """Stands for the rows, so that whatever reaches for them is refused."""

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse()


def refuse() -> NoReturn:
    raise PunnetError(
        "These baskets are on Spark, where they serve `itemsets`, `rules`, `dependencies` and `Stream`. "
        "For anything else, read a part of the frame that fits this machine, from its toArrow()."
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SparkBaskets(Baskets):
    blocks: Spread[Block]
    open: Opener
    """Turns a block into local baskets with these labels."""
    item_counts: Counts
    by_size: Counts
    """How many baskets hold each number of leaves."""
    source: "SparkSource"

    @property
    def n_baskets(self) -> int:
        return self.blocks.size

    @property
    def n_size_bins(self) -> int:
        return int(size_bins(np.array([len(self.by_size) - 1]))[0]) + 1

    def __repr__(self) -> str:
        return super().__repr__().replace(">", ", on Spark>")

    def total(self, count: Callable[[Baskets], Part], add: Callable[[Part, Part], Part]) -> Part:
        """The sum of `count` over all the blocks."""
        open_block = self.open
        return self.blocks.total(lambda block: count(open_block(block)), add)

    def changed(self, step: Callable[[Baskets], Baskets], **known: Any) -> "SparkBaskets":
        """With `step` applied to every block as it is opened, and the items counted anew."""
        open_block = self.open
        counts = self.total(lambda baskets: _item_counts(step(baskets)), operator.add)
        return replace(self, open=lambda block: step(open_block(block)), item_counts=counts, **known)

    def in_scope(self, scope: Scope) -> "SparkBaskets":
        """As `mining.taxonomy.in_scope`."""
        outline = in_scope(self._outline(), scope, 1)
        return replace(self._lifted_like(outline), notes=outline.notes)

    def lifted(self, placement: Placement, chosen: Flags) -> "SparkBaskets":
        """As `mining.taxonomy.lift`."""
        return self._lifted_like(lift(self._outline(), placement, chosen, 1))

    def _outline(self) -> Baskets:
        return Baskets(NO_ROWS, self.labels, notes=self.notes, details=self.details)

    def _lifted_like(self, outline: Baskets) -> "SparkBaskets":
        labels, hierarchy = outline.labels, outline.hierarchy
        assert isinstance(labels, NodeLabels)
        if hierarchy is None:
            return replace(self, labels=labels)
        chosen = np.zeros(len(labels.placement.tree), np.bool_)
        chosen[labels.nodes] = True
        # Only the driver needs the spans. Naming some makes sure that the leaves are counted.
        ranged = as_ids(np.arange(len(chosen)))
        step = partial(lift, placement=labels.placement, chosen=chosen, threads=1, ranged=ranged)
        return self.changed(step, labels=labels, hierarchy=hierarchy._replace(n_leaves=self.n_items))


class _Dictionary(NamedTuple):
    """The blocks' ascending `values`, and the id of each."""

    values: pl.Series
    ids: Ids
    labels: Labels

    def ids_of(self, values: pl.Series) -> Ids:
        return as_ids(self.ids[self.values.search_sorted(values).to_numpy()])

    def open(self, block: Block) -> Baskets:
        ids = self.ids_of(block.values)
        rows = block.rows._replace(items=ids[block.rows.items])
        if (ids[1:] < ids[:-1]).any():
            rows = assemble(owners_of(np.diff(rows.offsets)), rows.items, len(rows.weights), len(self.labels))
        return Baskets(rows, self.labels, times=block.times)


@dataclass(frozen=True, eq=False)
class SparkSource:
    """The frame that baskets came from. A question about its other columns reads it again."""

    frame: Frame
    reader: Reader
    dictionary: _Dictionary

    @property
    def columns(self) -> Sequence[str]:
        return self.reader.head.columns

    @property
    def date_columns(self) -> Sequence[str]:
        return [column for column, dtype in self.reader.head.schema.items() if dtype.is_temporal()]

    def by_item(self, columns: Sequence[str]) -> pl.DataFrame:
        reader, dictionary = self.reader, self.dictionary

        def classes_of(baskets: Baskets, _: object, rows: pl.DataFrame) -> pl.DataFrame:
            assert baskets.source is not None
            ids, *classes = baskets.source.by_item(columns).get_columns()
            own_ids = dictionary.ids_of(reader.values_of(baskets, rows))[ids.to_numpy()]
            return pl.DataFrame([pl.Series(ids.name, own_ids), *(own.cast(pl.String) for own in classes)])

        found = reader.read(self.frame, find_columns(columns, self.columns, "levels"), classes_of)
        classes = found.total(lambda part: part, lambda one, other: pl.concat([one, other]).unique())
        return classes.sort(classes.columns)

    def stratified(self, blocks: Spread[Block], factors: Sequence[str]) -> tuple[Spread[Block], Factors]:
        """Blocks that can tell of the `factors`, which are `blocks` themselves if their times are enough."""
        if not factors:
            return blocks, Factors()
        if self.reader.options.time is None or list(factors) != ["month"]:
            blocks = self.reader.blocks(self.frame, factors)
        return blocks, Factors.of(blocks, factors)

    def by_basket(self, expression: str) -> pl.Series:
        raise PunnetError(f"These baskets are on Spark, so {expression!r} cannot be listed for each of them.")

    def keys(self) -> pl.DataFrame:
        raise PunnetError("These baskets are on Spark, so their keys cannot be listed.")


class _Survey(NamedTuple):
    """What the driver needs to know of some blocks. It grows with the items, and not with the baskets."""

    counts: pl.DataFrame
    names: pl.DataFrame
    by_size: Counts
    dropped: Counter[tuple[str, str]]
    n_undated: int

    @classmethod
    def of(cls, block: Block) -> "_Survey":
        counts = block.values.to_frame().with_columns(count=np.bincount(block.rows.items, None, len(block.values)))
        n_undated = 0 if block.times is None else block.times.null_count()
        return cls(counts, block.names, np.bincount(np.diff(block.rows.offsets)), block.dropped, n_undated)

    def plus(self, other: "_Survey") -> "_Survey":
        by_size = np.zeros(max(len(self.by_size), len(other.by_size)), np.int64)
        for own in (self.by_size, other.by_size):
            by_size[: len(own)] += own
        return _Survey(
            summed([self.counts, other.counts]),
            summed([self.names, other.names]),
            by_size,
            self.dropped + other.dropped,
            self.n_undated + other.n_undated,
        )


def summed(frames: Sequence[pl.DataFrame], n_sums: int = 1) -> pl.DataFrame:
    """Frames of counts, added up. The last `n_sums` columns are the counts, and the rest their keys."""
    return pl.concat(frames, rechunk=False).group_by(frames[0].columns[:-n_sums]).sum()


def read_frame(frame: Frame, options: ReadOptions) -> SparkBaskets:
    baskets, notes = read_if_any(frame, options)
    if baskets is None:
        raise PunnetError(" ".join([f"There are no baskets in {NAME}.", *notes]))
    return baskets


def read_if_any(frame: Frame, options: ReadOptions) -> tuple[SparkBaskets | None, list[str]]:
    """The frame's baskets, and notes on the reading."""
    reader = Reader.of(frame, options)
    blocks = reader.blocks(frame)
    if not blocks.n_values:
        return None, []
    survey = blocks.total(_Survey.of, _Survey.plus)
    notes = [f"Dropped {counted(n, noun)} {reason}." for (noun, reason), n in survey.dropped.items() if n > 0]
    if not blocks.size:
        return None, notes
    dictionary = _dictionary_of(survey, reader.options.label is not None, notes)
    if survey.n_undated:
        notes.append(f"{counted(survey.n_undated, 'basket')} had no time in {reader.options.time!r}.")
    item_counts = np.zeros(len(dictionary.labels), np.int64)
    item_counts[dictionary.ids_of(survey.counts["value"])] = survey.counts["count"].to_numpy()
    baskets = SparkBaskets(
        cast(Rows, _Elsewhere()),
        dictionary.labels,
        layout=str(reader.options.layout),
        notes=tuple(notes),
        details={"name": NAME, "format": "spark", "options": options.given()},
        source=SparkSource(frame, reader, dictionary),
        times=None if options.time is None else pl.Series(dtype=pl.Datetime),
        blocks=blocks,
        open=dictionary.open,
        item_counts=item_counts,
        by_size=survey.by_size,
    )
    return baskets, notes


def _dictionary_of(survey: _Survey, has_names: bool, notes: list[str]) -> _Dictionary:
    names = survey.names.sort("value")
    items = labelled(names["value"])
    notes += case_notes(items.values)
    ids, labels = items.codes, Labels(items.values)
    if has_names:
        ids, labels = named_items(items, labelled(names["name"]), notes, names["lines"])
    return _Dictionary(names["value"], ids, labels)


def _item_counts(baskets: Baskets) -> Counts:
    return Census(baskets.rows, baskets.n_items, 1).counts
