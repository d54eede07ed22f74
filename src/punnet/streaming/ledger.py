"""Which files a stream has counted, known by their content, and how far it has got with each."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from punnet.errors import PunnetError

# A file's opening is hashed after each of these numbers of rows.
_OPENING_ROWS = tuple(1 << power for power in range(5, 13))
MOST_OPENING_ROWS = _OPENING_ROWS[-1] + 1


class Version(NamedTuple):
    n_bytes: int
    sha256: str


@dataclass
class CountedFile:
    name: str
    versions: list[Version]
    """The file at each length that it has had, shortest first. All but the last are counted in full."""
    opening: list[str] = field(default_factory=list)
    """Hashes of its first rows, which recognise a copy that was edited, shortened or saved another way."""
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
    """The last row takes no part, since it may have been cut short."""
    return [hashlib.sha256("\n".join(rows[:n]).encode()).hexdigest() for n in _OPENING_ROWS if n < len(rows)]


def look_up(found: Fingerprint, ledger: list[CountedFile]) -> int | None:
    """The number in `ledger` of the file that this one is, was or has grown from; None for a new file."""
    related = [
        (found.whole in counted.versions, counted.versions[-1].n_bytes, number)
        for number, counted in enumerate(ledger)
        if found.whole in counted.versions or counted.versions[-1] in found.prefixes
    ]
    return max(related)[-1] if related else None


def check_new(entry: CountedFile, ledger: list[CountedFile]) -> None:
    for counted in ledger:
        if _open_alike(entry.opening, counted.opening):
            raise PunnetError(
                f"{entry.name} starts like {counted.name}, which is counted, but was edited, cut short or saved "
                "anew, so baskets would count twice. Give a file of only the new baskets, or start a new state."
            )


def shared_file(one: list[CountedFile], other: list[CountedFile]) -> str | None:
    """The name of a file that both ledgers hold, whole or in part."""
    versions = {version for counted in other for version in counted.versions}
    by_start: dict[str, list[list[str]]] = {}
    for counted in other:
        for start in counted.opening[:1]:
            by_start.setdefault(start, []).append(counted.opening)
    for counted in one:
        alike = [opening for start in counted.opening[:1] for opening in by_start.get(start, [])]
        if versions.intersection(counted.versions) or any(_open_alike(counted.opening, o) for o in alike):
            return counted.name
    return None


def _open_alike(one: list[str], other: list[str]) -> bool:
    common = min(len(one), len(other))
    return common > 0 and one[common - 1] == other[common - 1]
