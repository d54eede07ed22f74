"""One run of the benchmarks: its options, its measurements, and what went wrong in it."""

import pickle
from dataclasses import dataclass, field

from benchmarks.scratch import scratch
from benchmarks.trials import Measurement, Terms, Tool, measure

_PEER_TIMINGS = "peer-timings.pickle"
_OUR_PATIENCE = 10
"""punnet gets this many limits: without its figure, however poor, a row shows nothing."""


@dataclass
class Bench:
    only: str = ""
    repeats: int = 5
    limit: float = 30
    reuse: bool = False
    gc_off: bool = False
    simulations: int = 200
    faults: list[str] = field(default_factory=list)
    """Disagreements and failures. Any makes the run exit with 1; a missed target does not."""
    _measured: dict[str, Measurement] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.reuse:
            self._measured.update(_saved_timings())

    def wants(self, title: str, case: str) -> bool:
        return self.only.casefold() in f"{title}: {case}".casefold()

    def measure(self, tool: Tool, is_peer: bool = False, limit: float | None = None) -> Measurement:
        """Measure a tool, once however many tables show it."""
        limit = min(self.limit, limit or self.limit) if is_peer else _OUR_PATIENCE * self.limit
        key = repr((tool.func.__module__, tool.func.__name__, tool.args, tool.keywords, self.gc_off))
        known = self._measured.get(key)
        if known and (known.status != "timeout" or known.seconds >= limit):
            return known
        measured = self._measured[key] = measure(tool, Terms(self.repeats, limit, is_peer, self.gc_off))
        if is_peer and measured.status != "skipped":
            scratch(_PEER_TIMINGS).write_bytes(pickle.dumps(_saved_timings() | {key: measured}))
        return measured


def _saved_timings() -> dict[str, Measurement]:
    path = scratch(_PEER_TIMINGS)
    return pickle.loads(path.read_bytes()) if path.exists() else {}
