"""Which files a stream has counted, known by their content, and how far it has got with each."""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from punnet import progress
from punnet.errors import PunnetError

_READ_BYTES = 1 << 20
# A file's opening is hashed at these distances past its first line, which many files may share.
_OPENING_BYTES = tuple(1 << power for power in range(10, 17))


class Version(NamedTuple):
    n_bytes: int
    sha256: str


@dataclass
class CountedFile:
    name: str
    versions: list[Version]
    """The file at each length that it has had, shortest first. All but the last are counted in full."""
    opening: list[str] = field(default_factory=list)
    """Hashes that recognise an edited or shortened copy."""
    position: int | str | None = None
    """None if the last version is counted in full. Else the rows before this one, or the baskets with keys
    before this one, are counted."""


class Fingerprint(NamedTuple):
    whole: Version
    prefixes: set[Version]
    """The hash of the file's start, at each length that the ledger knows."""
    opening: list[str]


def fingerprint(file: BinaryIO, n_bytes: int, ledger: Iterable[CountedFile]) -> Fingerprint:
    """Hash the first `n_bytes` of `file` in one pass. What is appended meanwhile is left for the next run."""
    start = file.read(_READ_BYTES)
    first_line = start.find(b"\n") + 1
    rest = io.BytesIO(start)
    marks = [first_line + distance for distance in _OPENING_BYTES if first_line + distance <= n_bytes]
    known = {version.n_bytes for counted in ledger for version in counted.versions}
    digest, digests, done = hashlib.sha256(), {}, 0
    with progress.task("Hashing", n_bytes) as advance:
        for length in sorted({n_bytes, *marks, *(length for length in known if length < n_bytes)}):
            while step := min(length - done, _READ_BYTES):
                if not (piece := rest.read(step) or file.read(step)):
                    raise PunnetError("A file shrank while it was being read. Wait until it is complete.")
                digest.update(piece)
                done += len(piece)
                advance(len(piece))
            digests[length] = digest.hexdigest()
    prefixes = {Version(*pair) for pair in digests.items()}
    return Fingerprint(Version(n_bytes, digests[n_bytes]), prefixes, [digests[mark] for mark in marks])


def look_up(found: Fingerprint, name: str, ledger: list[CountedFile]) -> int | None:
    """The number in `ledger` of the file that this one is, was or has grown from; None for a new file."""
    related = [
        (found.whole in counted.versions, counted.versions[-1].n_bytes, number)
        for number, counted in enumerate(ledger)
        if found.whole in counted.versions or counted.versions[-1] in found.prefixes
    ]
    if related:
        return max(related)[-1]
    for counted in ledger:
        if _open_alike(found.opening, counted.opening):
            raise PunnetError(
                f"{name} starts like {counted.name}, which is counted, but was edited or cut short, so "
                "baskets would count twice. Give a file of only the new baskets, or start a new state."
            )
    return None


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
