"""`Stream`: exact counts from one pass over baskets that need never end."""

import io
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import date
from typing import Any, Self

import polars as pl

from punnet.api.feeding import Feeding
from punnet.api.intake import Intake
from punnet.api.stream_settings import new_state, reconcile
from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import Item
from punnet.model.query import Query, check_whole
from punnet.model.scope import Scope
from punnet.model.taxonomy import Tree
from punnet.reading.sources import are_paths
from punnet.streaming import describing, state_file
from punnet.streaming.locking import sole_writer
from punnet.streaming.signals import signals_held
from punnet.streaming.state import State
from punnet.streaming.store import Store
from punnet.streaming.views import View
from punnet.workers import check_threads_alive


class Stream:
    """Exact counts of every subset of each tracked group, in bounded memory, for the three verbs to ask.

    Args:
        taxonomy: The classes whose children are counted together. With none, all items are one group.
        track: Classes, levels, or lists of nodes from any classes. By default, the root and every class
            that fits `memory_mb`, from the top down.
        period: Keep counts by `hour`, `day`, `week`, `month`, `quarter` or `year`.
        keep_periods: Keep only so many of the latest periods.
        memory_mb: The budget for counts, in megabytes (256). A group that outgrows it keeps exact counts
            of pairs, or else stops being tracked; the summary says so.
        threads: How many threads count. By default one for each core.
        **reading: How to read what `update` is given: the options of `read`, such as `basket`, `item`,
            `time`, `where` and `having`.
    """

    def __init__(
        self,
        taxonomy: Any = None,
        *,
        track: Any = None,
        period: str | None = None,
        keep_periods: int | None = None,
        memory_mb: int | None = None,
        threads: int | None = None,
        **reading: Any,
    ) -> None:
        options = {"period": period, "keep_periods": keep_periods, "memory_mb": memory_mb, **reading}
        self._begin(new_state(taxonomy, track, options), threads)

    def _begin(self, state: State, threads: int | None, store: Store | None = None) -> Self:
        check_whole("threads", threads, least=1)
        self._intake, self._store = Intake(state, threads), store
        self._holds_lock = False
        self._turn = threading.RLock()
        self._cached_view: View | None = None
        self.notes: tuple[str, ...] = ()
        """What the latest `update` from files or a pipe counted, dropped and passed over."""
        return self

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, threads: int | None = None) -> Self:
        """The stream saved at `path`. Another process may be writing it meanwhile."""
        store = Store(path)
        return cls.__new__(cls)._begin(store.load(), threads, store)

    @classmethod
    @contextmanager
    def open(
        cls, path: str | os.PathLike[str], taxonomy: Any = None, *, threads: int | None = None, **options: Any
    ) -> Iterator[Self]:
        """In a `with` block, be the only writer of the state at `path`, which is made if absent.

        Files and pipes are checkpointed as they are counted, and the stream is saved when the block ends
        without an error. The options are those of `Stream`: any left out are the stored ones, and any
        that would change what the counts mean are refused.
        """
        store, track = Store(path), options.pop("track", None)
        with sole_writer(store.path):
            if store.path.exists():
                state = store.load()
                reconcile(state, taxonomy, track, options, str(store.path))
            else:
                state = new_state(taxonomy, track, options)
            stream = cls.__new__(cls)._begin(state, threads, store)
            stream._holds_lock = True
            try:
                yield stream
                if not state.is_saved:
                    stream.save(store.path)
            finally:
                stream._holds_lock = False

    def update(self, data: Any, *, time: str | date | None = None) -> Self:
        """Count more baskets: `Baskets`, or anything that `read` takes, with this stream's options.

        Files are read in batches and each is counted exactly once, however often it is given; `"-"` is
        standard input. `time` puts all of `data`, which is then not files, in one period. A Spark frame,
        or baskets read from one, is counted on the cluster.
        """
        with self._turn:
            self._cached_view, self._intake.state.is_saved = None, False
            if type(data) is list and len(data) == 1 and self._intake.hold(data[0], time):
                return self
        paths = [data] if isinstance(data, str | os.PathLike) else data
        if isinstance(paths, list | tuple) and paths and are_paths(paths):
            if time is not None:
                raise PunnetError("For files, `time` is a column, and is given when the stream is made.")
            feeding = Feeding(self._intake, self._store if self._holds_lock else None, self._changing)
            self.notes = tuple(feeding.run(paths))
        else:
            self._intake.take(data, time, self._changing)
        return self

    def add(self, basket: Iterable[Item], *, time: str | date | None = None) -> Self:
        """Count one basket: the same as `update([basket])`."""
        return self.update([basket], time=time)

    def track(self, *groups: Any) -> Self:
        """Count these classes, levels or lists of nodes too, from the next basket on."""
        with self._changing() as state:
            state.track(list(groups))
        return self

    def untrack(self, *groups: Any) -> Self:
        """Stop counting these groups. Their counts so far are kept."""
        with self._changing() as state:
            state.untrack(list(groups))
        return self

    def merge(self, *others: "Stream | str | os.PathLike[str]") -> Self:
        """Add other streams or state files to this one, matching items by label. They are left unchanged.

        Each must have the same taxonomy, periods and filters, and no file in common with this one.
        """
        for other in others:
            if not isinstance(other, Stream | str | os.PathLike):
                raise PunnetError(f"`merge` takes streams or state files, not {type(other).__name__}.")
            # A copy: merging may grow its taxonomy, and two streams' locks must never be held at once.
            theirs = Stream.from_bytes(other.to_bytes()) if isinstance(other, Stream) else Stream.load(other)
            with self._changing() as state:
                state.merge(theirs._intake.state, "that stream" if isinstance(other, Stream) else str(other))
        return self

    @classmethod
    def merge_files(cls, paths: Iterable[str | os.PathLike[str]], *, into: str | os.PathLike[str]) -> Self:
        """Add state files to the one at `into`, which is made if absent, and changed only if all fit."""
        store, others = Store(into), [Store(path) for path in paths]
        with sole_writer(store.path):
            first, *rest = [store] * store.path.exists() + [one for one in others if one.place != store.place] or [
                store
            ]
            stream = cls.__new__(cls)._begin(first.load(), None, store).merge(*(one.path for one in rest))
            with stream._changing() as state:
                store.save(state)
        return stream

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole state to one file, atomically. The verbs know it by the ending `.punnet`."""
        store = Store(path)
        if self._store is not None and self._store.place == store.place:
            store = self._store
        locked = self._holds_lock and store is self._store
        with nullcontext() if locked else sole_writer(store.path), self._changing() as state:
            store.save(state)
        self._store = self._store or store

    def to_bytes(self) -> bytes:
        """What `save` would write."""
        content = io.BytesIO()
        with self.viewing() as view:
            state_file.write(view, content)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, *, threads: int | None = None) -> Self:
        return cls.__new__(cls)._begin(state_file.read(io.BytesIO(content), "The state"), threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def empty_copy(self) -> Self:
        """A stream with the same settings and groups and nothing counted, whose counts can be merged back."""
        with self._changing() as state:
            return type(self).__new__(type(self))._begin(state.empty_copy(), self._intake.threads)

    @property
    def taxonomy(self) -> Tree | None:
        with self.viewing() as view:
            return view.state.nodes.tree

    @property
    def n_baskets(self) -> int:
        """The baskets that passed the filters, in the periods that are kept."""
        with self._turn:
            self._intake.settle()
            return sum(self._intake.state.tally.baskets.values())

    @property
    def tracked(self) -> pl.DataFrame:
        """A row for each group: its status, whether it holds subsets or only pairs, and its own baskets."""
        with self.viewing() as view:
            return describing.table(view)

    @property
    def summary(self) -> tuple[str, ...]:
        """Sentences on what is counted, and on anything that is not."""
        with self.viewing() as view:
            return tuple(describing.summary(view))

    def __repr__(self) -> str:
        return "\n".join(["<Stream>", *self.summary])

    def groups(self, scope: Scope | None = None, *, by_month: bool = False) -> list[tuple[str, Baskets]]:
        """Each group that `scope` asks about as weighted baskets, all with the same notes on the stream."""
        scope = scope or Scope()
        with self.viewing() as view:
            numbers, notes = view.chosen(scope), tuple(describing.summary(view, scope))
            baskets_of = view.by_month if by_month else view.baskets
            return [(view.names[n], replace(baskets_of(n, scope), notes=notes)) for n in numbers]

    def annotate(self, findings: Findings, name: str, scope: Scope, query: Query) -> Findings:
        """Add to one group's findings its items' `paths` and, for rules, `n_periods` and `periods_held`."""
        with self.viewing() as view:
            number = view.find(name)
            if view.state.nodes.tree is not None:
                findings = replace(findings, tables={**findings.tables, "paths": view.paths(number).to_frame()})
            if findings.kind != "rules" or view.state.settings.period is None:
                return findings
            by_period = view.by_period(number, scope)
        from punnet.mining.persistence import with_persistence  # Counting alone needs none of the miners.

        return with_persistence(findings, *by_period, query.threads)

    @contextmanager
    def _changing(self) -> Iterator[State]:
        """The state, with nothing waiting, safe from other threads and from Ctrl-C."""
        with self._turn, signals_held():
            self._cached_view, self._intake.state.is_saved = None, False
            self._intake.settle()
            yield self._intake.state

    @contextmanager
    def viewing(self) -> Iterator[View]:
        """The counts, held still while the block reads them."""
        check_threads_alive()
        with self._turn:
            self._intake.settle()
            self._cached_view = self._cached_view or View(self._intake.state)
            yield self._cached_view
