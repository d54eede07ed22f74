"""Dependent sets as arrays, on their way from the kernels to a frame."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.dependence.pairs import Candidates
from punnet.kernels.dependence.verdicts import NEGATIVE, POSITIVE, Verdicts
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.quota import Quota
from punnet.model.memory import aligned_words
from punnet.model.query import MAX_RESULTS, too_many_results
from punnet.model.rows import Counts, Flags, Floats, Ids


class Found(NamedTuple):
    """Dependent sets of one size, as in `Candidates`."""

    sets: Ids
    cells: Counts
    log_p: Floats
    positive: Flags
    expected: Floats
    """The joint count that the control led to expect, or NaN for sets tested without one."""

    @classmethod
    def among(cls, candidates: Candidates, verdicts: Verdicts) -> "Found":
        rows = np.flatnonzero(is_dependent(verdicts))
        positive, expected = verdicts.codes[rows] == POSITIVE, np.full(len(rows), np.nan)
        return cls(
            candidates.sets.take(rows, 0),
            candidates.cells.take(rows, 0),
            verdicts.log_p[rows],
            positive,
            expected,
        )

    @classmethod
    def join(cls, size: int, parts: Sequence["Found"]) -> "Found":
        nothing = cls.among(room_for(size, 0), room_for_verdicts(0))
        return cls(*(np.concatenate(columns) for columns in zip(nothing, *parts, strict=True)))

    def take(self, rows: NDArray[Any]) -> "Found":
        return Found._make(column[rows] for column in self)

    @property
    def size(self) -> int:
        return int(self.sets.shape[1])


class Level(NamedTuple):
    """The outcome for one size of set."""

    found: Found
    n_candidates: int
    n_discarded: int


def quota_of(max_results: int) -> Quota:
    advice = "Leave out rare items with `min_count`, lower `alpha` or `max_size`, or raise `max_results`."
    return Quota(max_results, too_many_results(max_results, advice))


def search_quota(query: DependenceQuery) -> Quota:
    """Where only some of what is found will be reported, `max_results` applies to those, afterwards."""
    return quota_of(max(query.max_results, MAX_RESULTS * query.reports_a_selection))


def room_for(size: int, n_sets: int) -> Candidates:
    return Candidates(np.empty((n_sets, size), np.int32), aligned_words(n_sets << size).reshape(n_sets, 1 << size))


def first(candidates: Candidates, n_sets: int) -> Candidates:
    return Candidates(candidates.sets[:n_sets], candidates.cells[:n_sets])


def join_candidates(size: int, parts: Sequence[Candidates]) -> Candidates:
    return Candidates(*(np.concatenate(column) for column in zip(room_for(size, 0), *parts, strict=True)))


def room_for_verdicts(n_sets: int) -> Verdicts:
    return Verdicts(np.empty(n_sets, np.int8), np.empty(n_sets))


def is_dependent(verdicts: Verdicts) -> Flags:
    dependent: Flags = (verdicts.codes == POSITIVE) | (verdicts.codes == NEGATIVE)
    return dependent
