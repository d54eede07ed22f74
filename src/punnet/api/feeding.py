"""Count files exactly once, and pipes as they come, with checkpoints on the way."""

import io
import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from punnet import progress
from punnet.api.intake import Intake, Turn
from punnet.errors import PunnetError
from punnet.reading.batches.cutting import Batch, file_batches, pipe_batches
from punnet.reading.batches.inputs import Feed, Prefix
from punnet.reading.batches.parts import Parts
from punnet.reading.dialect import EmptyFile
from punnet.reading.files import File, list_files
from punnet.reading.formats import content_of, open_file
from punnet.streaming import state_file
from punnet.streaming.ledger import OPENING_ROWS, CountedFile, check_new, fingerprint, look_up, opening_of
from punnet.streaming.signals import signals_held
from punnet.streaming.store import SUFFIX, Store
from punnet.streaming.views import View
from punnet.words import counted, quoted

_MOST_NOTES = 10
_SMALL_FILE_BATCHES = 3


class _Interrupted(BaseException):
    """Ends the reading of a file after a signal. Its progress is in the ledger."""


class Feeding:
    """One run over some inputs. `store`, if there is one, is locked already."""

    def __init__(self, intake: Intake, store: Store | None, turn: Turn) -> None:
        self._intake, self._state, self._store, self._turn = intake, intake.state, store, turn
        self._heard: list[int] = []
        self._unsaved = False
        self._dropped: Counter[tuple[str, str]] = Counter()
        self._known: list[str] = []
        self._notes: list[str] = []

    def run(self, paths: Sequence[Any]) -> list[str]:
        """Returns notes on what was counted and what was passed over."""
        inputs = list(self._inputs(paths))
        with self._turn() as state:
            n_before = state.tally.n_counted
        with signals_held() as self._heard, progress.task("Counting", len(inputs)) as advance:
            try:
                with suppress(_Interrupted):
                    for count in inputs:
                        self._pulse()
                        count()
                        advance(1)
            except PunnetError as error:
                self._save()
                if n_counted := self._state.tally.n_counted - n_before:
                    raise PunnetError(
                        f"{error} Counted before that, and kept: {counted(n_counted, 'basket')}."
                    ) from None
                raise
            self._save()
            if self._heard and self._store is not None:
                progress.notice(f"Stopped. All that was counted is saved in {self._store.path}.")
        notes = [f"Counted {counted(self._state.tally.n_counted - n_before, 'new basket')}."]
        if self._known:
            notes.append(f"Passed over {counted(len(self._known), 'file')} counted before: {quoted(self._known, 3)}.")
        notes += [f"Dropped {counted(n, noun)} {reason}." for (noun, reason), n in self._dropped.items()]
        notes += self._notes[:_MOST_NOTES]
        if len(self._notes) > _MOST_NOTES:
            notes.append(f"There are {len(self._notes) - _MOST_NOTES:,} more such notes.")
        return notes

    def _inputs(self, paths: Sequence[Any]) -> Iterator[Callable[[], None]]:
        """The job for each input. A path that does not exist is refused before anything is counted."""
        for given in dict.fromkeys(map(os.fspath, paths)):
            if given == "-" or _is_pipe(given):
                yield partial(self._count_pipe, None if given == "-" else Path(given))
                continue
            for file in list_files([given]):
                if file.suffix != SUFFIX:
                    yield partial(self._count_file, file)
                elif Path(given).suffix.lower() == SUFFIX:  # In a folder of data, a state is passed over.
                    raise PunnetError(f"{given} is a state, not baskets. Add states together with `merge`.")

    def _count_pipe(self, path: Path | None) -> None:
        def carry_on() -> bool:
            self._checkpoint()
            return not self._heard

        with suppress(EmptyFile):
            parts = self._parts(Feed(path, carry_on))
            for batch in map(self._classified, pipe_batches(parts)):
                if batch.fresh is not None:
                    with self._turn():
                        self._state.count(batch.fresh, self._intake.threads)
                    self._unsaved = True
            self._note(parts)

    def _count_file(self, file: File) -> None:
        if file.path is None:
            raise PunnetError(f"{file.name} is not a regular file. Give a pipe by its own name.")
        try:
            handle = file.path.open("rb")
        except OSError as error:
            raise PunnetError(f"Cannot read {file.name}: {error.strerror}.") from None
        with handle, suppress(EmptyFile):
            # What is appended meanwhile is left for the next run.
            size, files = os.fstat(handle.fileno()).st_size, self._state.files
            content = content_of(Prefix(file.name, handle, size, self._pulse), self._intake.options)
            found = fingerprint(content.chunks(watched=True), files)
            number = look_up(found, files)
            if number is None:
                self._count_new(CountedFile(file.name, [found.whole], self._opening(content), 0), content)
                return
            if files[number].position is not None and files[number].versions[-1] in found.prefixes:
                self._notes.append(f"{file.name}: Resumed where an earlier run stopped.")
                self._count_version(number, files[number], content)
            elif found.whole in files[number].versions:
                self._known.append(file.name)
            if found.whole not in files[number].versions:
                self._notes.append(
                    f"{file.name}: It has grown from {files[number].name}, so only the rest was counted."
                )
                grown = CountedFile(file.name, [*files[number].versions, found.whole], self._opening(content), 0)
                self._count_version(number, grown, content)

    def _opening(self, content: File) -> list[str]:
        return opening_of(self._parts(content).opening(OPENING_ROWS))

    def _count_new(self, entry: CountedFile, content: File) -> None:
        files = self._state.files
        check_new(entry, files)
        if any(counted.name == entry.name for counted in files):
            self._notes.append(
                f"{entry.name}: A file of this name was counted before. This one is not known to continue it, "
                "so all of it was counted as new."
            )
        self._count_version(len(files), entry, content)

    def _count_version(self, number: int, entry: CountedFile, content: File) -> None:
        """Count the last version of `entry`, which takes its place in the ledger with its first batch."""
        assert entry.position is not None
        parts = self._parts(content.first(entry.versions[-1].n_bytes))
        older = self._parts(content.first(entry.versions[-2].n_bytes)) if len(entry.versions) > 1 else None
        scratch = None if self._store is None else self._store.place.parent
        batches = map(self._classified, file_batches(parts, older, entry.position, scratch))
        # Bad input leaves its file uncounted, since the mended file will be another. A small one is read
        # whole before it counts; a large one needs a copy of the state to go back to.
        opening, undo = list(islice(batches, _SMALL_FILE_BATCHES)), io.BytesIO()
        if opening and opening[-1].position is not None:
            with self._turn() as state:
                state_file.write(View(state), undo)
        for batch in chain(opening, self._undone_on_error(batches, undo)):
            # A file with no rows stays out of the ledger: any other with that header would seem its sequel.
            if batch.fresh is not None or number < len(self._state.files):
                self._commit(number, entry, batch)
            self._pulse()
        self._note(parts)

    def _classified(self, batch: Batch) -> Batch:
        with self._turn():
            for baskets in (batch.fresh, batch.after):
                if baskets is not None:
                    self._intake.classify(baskets)
        return batch

    def _undone_on_error(self, batches: Iterator[Batch], undo: io.BytesIO) -> Iterator[Batch]:
        try:
            yield from batches
        except PunnetError:
            with self._turn() as state:
                state.become(state_file.read(undo, "The copy of the state"))
            self._unsaved = True
            raise

    def _note(self, parts: Parts) -> None:
        self._dropped += parts.dropped
        self._notes += [f"{parts.table.name}: {note}" for note in parts.table.notes()]

    def _commit(self, number: int, entry: CountedFile, batch: Batch) -> None:
        with self._turn():
            self._state.count_from_file(number, batch.fresh, batch.before, batch.after, self._intake.threads)
            entry.position = batch.position
            self._state.files[number : number + 1] = [entry]
        self._unsaved = True
        self._checkpoint()

    def _parts(self, file: File) -> Parts:
        options, recipe = self._intake.options, self._intake.recipe
        return Parts(open_file(file, options), options, recipe.levels if recipe else ())

    def _pulse(self) -> None:
        if self._heard:
            raise _Interrupted

    def _checkpoint(self) -> None:
        if self._store is not None and self._store.checkpoint_is_due:
            self._save()

    def _save(self) -> None:
        if self._store is not None and self._unsaved:
            with self._turn():
                self._store.save(self._state)
            self._unsaved = False


def _is_pipe(path: str) -> bool:
    try:
        mode = Path(path).stat().st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
