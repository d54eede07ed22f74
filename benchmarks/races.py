"""punnet against its rivals, row by row: check the answers, then give the ratios against a target."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.bench import Bench
from benchmarks.tables import Table
from benchmarks.trials import Answer, Measurement, Tool

_FASTEST = "the fastest"
_MOST_TELLING = ("disagrees", "timeout", "failed", "skipped")


class Rival(NamedTuple):
    name: str
    ways: dict[str, Tool]
    """Its algorithms or settings by name. The fastest that gives the right answer stands for it."""
    agrees: Callable[[Answer, Answer], bool] | None = operator.eq
    """Takes our answer, then the rival's. None where the two jobs differ."""
    sets_ratio: bool = True
    is_peer: bool = True
    """False for another run of punnet, whose timing is never reused or cut short."""


def baseline(name: str, tool: Tool, agrees: Callable[[Answer, Answer], bool] | None = None) -> Rival:
    """punnet itself, on another job or with other options."""
    return Rival(name, {"": tool}, agrees, is_peer=False)


class Race(NamedTuple):
    case: str
    ours: Tool
    rivals: Sequence[Rival] = ()
    """The same names, in the same order, in every race of a table."""
    extra: bool = False
    """Outside the rows that the target was set on. Such rows get a mean of their own."""


class Target(NamedTuple):
    mean: float | None = None
    every_row: float | None = None
    is_cost: bool = False
    """The ratio is our time over the rival's and must stay low, not the other way round."""
    most_bytes: int | None = None
    lighter_than: str | None = None
    """The rival whose peak memory we must not pass."""

    def verdict(self, ratio: float, bound: float | None) -> str:
        if bound is None:
            return ""
        met = ratio <= bound if self.is_cost else ratio >= bound
        return f" (target {'at most' if self.is_cost else 'at least'} {bound:g}x: {_met(met)})"


def run_races(bench: Bench, title: str, races: Sequence[Race], target: Target, caption: str = "") -> None:
    """Print one table."""
    scoreboard = _Scoreboard(bench, title, [rival.name for rival in races[0].rivals], target, caption)
    for race in races:
        if bench.wants(title, race.case):
            scoreboard.add(race)
    scoreboard.close()


class _Scoreboard:
    def __init__(self, bench: Bench, title: str, names: list[str], target: Target, caption: str) -> None:
        self._bench, self._title, self._target = bench, title, target
        ratio = ["Cost" if target.is_cost else "Speed-up"] if names else []
        memory = [f"{name} MB" for name in ("punnet", *names)]
        self._columns = ["Case", "Results", *(f"{name} s" for name in ("punnet", *names)), *ratio, *memory]
        self._table = Table(title, self._columns, caption)
        self._ratios: dict[tuple[bool, str], list[float]] = defaultdict(list)
        self._within_memory: dict[str, bool] = {}
        self._notes: list[str] = []

    def add(self, race: Race) -> None:
        case = race.case + (" (extra)" if race.extra else "")
        ours = self._bench.measure(race.ours)
        if ours.answer is None:
            self._table.row(case, "", self._seconds(ours), *[""] * (len(self._columns) - 3))
            self._note(race, f"punnet: {ours.reason or 'timed out'}", is_fault=ours.status != "skipped")
            return
        best = {rival.name: self._best_way(race, rival, ours.answer) for rival in race.rivals}
        theirs = {name: measured for name, (_, measured) in best.items()}
        self._check_memory(race, ours, theirs)
        self._table.row(
            case,
            f"{ours.answer.size:,}",
            self._seconds(ours),
            *(self._seconds(measured, way) for way, measured in best.values()),
            *([self._score(race, ours, theirs)] if race.rivals else []),
            *(f"{m.peak_bytes / 1e6:,.0f}" if m.answer else "" for m in (ours, *theirs.values())),
        )

    def _best_way(self, race: Race, rival: Rival, our_answer: Answer) -> tuple[str, Measurement]:
        finished: dict[str, Measurement] = {}
        others: dict[str, Measurement] = {}
        for way, tool in rival.ways.items():
            # A way that cannot win is not waited for.
            limit = min((1 + 2 * measured.seconds for measured in finished.values()), default=None)
            measured = self._bench.measure(tool, rival.is_peer, limit)
            if measured.answer and rival.agrees and not rival.agrees(our_answer, measured.answer):
                measured = Measurement("disagrees", reason=f"another answer, of {measured.answer.size:,} rows")
            (finished if measured.answer else others)[way] = measured
            if measured.reason:
                self._note(race, f"{rival.name} {way}".strip() + f": {measured.reason}")
        if finished:
            return min(finished.items(), key=lambda entry: entry[1].seconds)
        way, measured = min(others.items(), key=lambda entry: _MOST_TELLING.index(entry[1].status))
        if measured.status == "disagrees" or (measured.status == "failed" and not rival.is_peer):
            self._bench.faults.append(f"{self._title}: {race.case}: {rival.name}: {measured.reason}")
        return "", measured

    def _score(self, race: Race, ours: Measurement, theirs: dict[str, Measurement]) -> str:
        """Record the race's ratios, unless a rival disputes the answer, and spell the one that counts."""
        timed = {r.name: theirs[r.name] for r in race.rivals if r.sets_ratio and theirs[r.name].times}
        if not timed or any(measured.status == "disagrees" for measured in theirs.values()):
            return ""
        fastest = min(timed.values(), key=lambda measured: measured.seconds)
        for name, measured in {_FASTEST: fastest, **(timed if len(timed) > 1 else {})}.items():
            speed_up = measured.seconds / ours.seconds
            self._ratios[race.extra, name].append(1 / speed_up if self._target.is_cost else speed_up)
        checkers = [theirs[rival.name] for rival in race.rivals if rival.agrees]
        unchecked = " (unchecked)" if checkers and not any(measured.answer for measured in checkers) else ""
        return f"{self._ratios[race.extra, _FASTEST][-1]:.2f}x{unchecked}"

    def _check_memory(self, race: Race, ours: Measurement, theirs: dict[str, Measurement]) -> None:
        rival = theirs.get(self._target.lighter_than or "")
        if most_bytes := rival.peak_bytes if rival else self._target.most_bytes:
            self._within_memory[race.case] = ours.peak_bytes <= most_bytes

    def _seconds(self, measured: Measurement, way: str = "") -> str:
        if measured.status != "done":
            return f"over {measured.seconds:.3g}" if measured.status == "timeout" else measured.status
        n = len(measured.times)
        remarks = [way] * bool(way) + [f"{n} run{'s' * (n > 1)}"] * (n != self._bench.repeats)
        return f"{measured.seconds:.3g}" + (f" ({', '.join(remarks)})" if remarks else "")

    def _note(self, race: Race, text: str, is_fault: bool = False) -> None:
        self._notes.append(f"{race.case}: {text}")
        if is_fault:
            self._bench.faults.append(f"{self._title}: {self._notes[-1]}")

    def close(self) -> None:
        target, lines = self._target, []
        for (extra, name), ratios in self._ratios.items():
            rows = f"{len(ratios)} {'extra ' * extra}row{'s' * (len(ratios) > 1)}"
            mean, worst = geometric_mean(ratios), (max if target.is_cost else min)(ratios)
            if name == _FASTEST and extra:
                lines.append(f"**{rows}: geometric mean {mean:.2f}x, worst {worst:.2f}x.**")
            elif name == _FASTEST:
                lines.append(
                    f"**{rows}: geometric mean {mean:.2f}x{target.verdict(mean, target.mean)}, "
                    f"worst {worst:.2f}x{target.verdict(worst, target.every_row)}.**"
                )
            else:
                lines.append(f"Against {name} alone, {rows}: geometric mean {mean:.2f}x.")
        if self._within_memory:
            bound = f"{target.most_bytes / 1e6:,.0f} MB" if target.most_bytes else f"{target.lighter_than}'s"
            over = [case for case, within in self._within_memory.items() if not within]
            lines.append(f"**Peak memory at most {bound}: {_met(not over)}.** {'; '.join(over)}".strip())
        self._table.close(lines + self._notes)


def _met(met: bool) -> str:
    return "met" if met else "MISSED"
