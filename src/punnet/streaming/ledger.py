"""Which files a stream has counted, known by their content, and how far it has got with each."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from punnet.errors import PunnetError

OPENING_ROWS = 4096
_RUN_ROWS = 32
_ROWS_A_RUN = 128


class Version(NamedTuple):
    n_bytes: int
    sha256: str


@dataclass
class CountedFile:
    name: str
    versions: list[Version]
    """The file at each length that it has had, shortest first. All but the last are counted in full."""
    opening: list[str] = field(default_factory=list)
    """Hashes of runs of its first rows, which recognise a copy that was edited, shortened or saved another way."""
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


def opening_of(rows: Sequence[str]) -> list[str]:
    """Runs start at the top and at rows chosen by their content, so a row added or removed moves no other run."""
    marks = set()
    for start in range(len(rows) - _RUN_ROWS + 1):
        if not start or zlib.crc32(rows[start].encode()) % _ROWS_A_RUN == 0:
            run = rows[start : start + _RUN_ROWS]
            # Unrelated files may well both repeat one basket many times.
            if 2 * sum(one != other for one, other in pairwise(run)) >= _RUN_ROWS:
                marks.add(hashlib.sha256("\n".join(run).encode()).hexdigest()[:16])
    return sorted(marks)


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
            "only the new baskets, or start a new state. If they only look the same, pipe the file in."
        )


def shared_file(one: list[CountedFile], other: list[CountedFile]) -> str | None:
    """The name of a file of `one` that `other` holds too, whole or in part."""
    marks = {mark for counted in other for mark in counted.opening}
    versions = {version for counted in other for version in counted.versions}
    for counted in one:
        if not (versions.isdisjoint(counted.versions) and marks.isdisjoint(counted.opening)):
            return counted.name
    return None
