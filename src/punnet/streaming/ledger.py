"""Which files a stream has counted, known by their content, and how far it has got with each."""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from punnet.errors import PunnetError

OPENING_ROWS = 4096
_RUN_ROWS = 32
_ROWS_A_RUN = 64
_FEWEST_STEPS = 8
_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})")

Row = Sequence[str]


class Version(NamedTuple):
    n_bytes: int
    sha256: str


@dataclass
class CountedFile:
    name: str
    versions: list[Version]
    """The file at each length that it has had, shortest first. All but the last are counted in full."""
    opening: list[str] = field(default_factory=list)
    """Hashes of runs of its first rows, in order. They recognise a copy that was edited or saved another way."""
    position: int | str | None = None
    """None if the last version is counted in full. Else the rows before this one, or the baskets with keys
    before this one, are counted."""


class Fingerprint(NamedTuple):
    whole: Version
    prefixes: set[Version]
    """The hash of the file's start, at each length that the ledger knows."""


def fingerprint(content: Iterable[bytes], ledger: Iterable[CountedFile]) -> Fingerprint:
    """Hash a file in one pass."""
    lengths = sorted({version.n_bytes for counted in ledger for version in counted.versions}, reverse=True)
    digest, prefixes, done = hashlib.sha256(), set(), 0
    for piece in content:
        chunk = memoryview(piece)
        while lengths and (step := lengths[-1] - done) <= len(chunk):
            digest.update(chunk[:step])
            chunk, done = chunk[step:], lengths.pop()
            prefixes.add(Version(done, digest.hexdigest()))
        digest.update(chunk)
        done += len(chunk)
    return Fingerprint(Version(done, digest.hexdigest()), prefixes)


def opening_of(rows: Sequence[Row]) -> list[str]:
    """Runs start at the top and at rows chosen by their content, so a row added or removed moves no other run."""
    marks, lines = [], ["\t".join(row) for row in rows]
    for start in range(len(rows) - _RUN_ROWS + 1):
        run = slice(start, start + _RUN_ROWS)
        if (not start or zlib.crc32(lines[start].encode()) % _ROWS_A_RUN == 0) and _is_telling(rows[run]):
            marks.append(hashlib.sha256("\n".join(lines[run]).encode()).hexdigest()[:16])
    return list(dict.fromkeys(marks))


def _is_telling(run: Sequence[Row]) -> bool:
    """Unrelated files may well both hold a few items over and over, under keys that count up from 1."""
    steps = set()
    for above, row in pairwise(run):
        steps.add(tuple(_step(one, other) for one, other in zip(above, row, strict=True)))
        if len(steps) == _FEWEST_STEPS:
            return True
    return False


def _step(above: str, cell: str) -> int | str:
    """By how much the number that ends a cell has grown, or the cell if more than that has changed."""
    if above == cell:
        return 0
    one, other = _NUMBERED.fullmatch(above), _NUMBERED.fullmatch(cell)
    return int(other[2]) - int(one[2]) if one and other and one[1] == other[1] else cell


def look_up(found: Fingerprint, ledger: list[CountedFile]) -> int | None:
    """The number in `ledger` of the file that this one is, was or has grown from; None for a new file."""
    related = [
        (found.whole in counted.versions, counted.versions[-1].n_bytes, number)
        for number, counted in enumerate(ledger)
        if found.whole in counted.versions or counted.versions[-1] in found.prefixes
    ]
    return max(related)[-1] if related else None


def check_new(entry: CountedFile, ledger: list[CountedFile]) -> None:
    if (name := shared_file(ledger, [entry])) is not None:
        raise PunnetError(
            f"{entry.name} repeats rows of {name}, which is counted, so baskets would count twice. Give a file of "
            "only the new baskets, or start a new state. If they only look the same, pipe the file in, "
            "sorted by basket."
        )


def shared_file(one: list[CountedFile], other: list[CountedFile]) -> str | None:
    """The name of a file of `one` that `other` holds too, whole or in part."""
    versions = {version for counted in other for version in counted.versions}
    holders = defaultdict(list)
    for number, counted in enumerate(other):
        for mark in counted.opening:
            holders[mark].append(number)
    for counted in one:
        alike = {number for mark in holders.keys() & counted.opening for number in holders[mark]}
        if versions.intersection(counted.versions) or any(_overlap(counted.opening, other[n].opening) for n in alike):
            return counted.name
    return None


def _overlap(one: list[str], other: list[str]) -> bool:
    """Whether, lined up at their first shared run, half or more agree. A standing order in both is not enough."""
    shared = set(other).intersection(one)
    here = next(place for place, mark in enumerate(one) if mark in shared)
    there = other.index(one[here])
    return 2 * len(shared) >= min(here, there) + min(len(one) - here, len(other) - there)
