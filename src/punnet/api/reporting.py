"""Results as one page to send on, and as figures."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import punnet
from punnet.api.stream_input import as_stream
from punnet.errors import PunnetError
from punnet.model.findings import Findings
from punnet.model.scope import Scope
from punnet.workers import check_threads_alive

if TYPE_CHECKING:
    from punnet.report.history import History

_FOR_RULES_TOO = ("taxonomy", "level", "within", "across", "since", "until", "excluding", "threads")


class Reporting:
    """The methods of a result that need the extra `report`."""

    findings: Findings

    def report(self, path: str | os.PathLike[str], *, title: str | None = None, stream: Any = None) -> None:
        """Write one HTML page that opens with the answer, and can be explored offline in any browser.

        Args:
            path: The page to write. It appears whole or not at all.
            title: Its heading.
            stream: The `Stream` or state file that this result came from, to show each finding over time.
        """
        from punnet.report.page import write_report

        check_threads_alive()
        with _history(stream, self.findings) as history:
            write_report([self.findings], path, title, history)

    def plot(self, kind: str | None = None, *, row: int = 0, stream: Any = None) -> Any:
        """One of the report's figures as a Plotly figure; by default the first that the page shows.

        Args:
            kind: "network" or "heatmap" for pairs, "scatter" for rules, "rates" for a target, "supports" for
                itemsets; or for one finding, "contingency" or "course".
            row: Which finding, by its position in `to_polars()`.
            stream: For "course", the `Stream` or state file that this result came from.
        """
        from punnet.report.plotting import plot

        check_threads_alive()
        with _history(stream, self.findings) as history:
            return plot(self.findings, kind, row, history)


def report_on(data: Any, path: str | os.PathLike[str], title: str | None, **options: Any) -> tuple[str, ...]:
    """Write the page of a result, or of the dependencies and rules in `data`, and return its summary.

    The options are those of `dependencies`, which with a taxonomy looks at every level by default.
    """
    # `Result` inherits from this module.
    from punnet.api.result import Result
    from punnet.report.page import write_report

    if isinstance(data, Result):
        for option in options:
            raise PunnetError(f"A result is reported as it is, so `{option}` cannot apply. Give the data itself.")
        write_report([data.findings], path, title)
        return data.summary
    stream = as_stream(data)
    every_level: dict[str, Any] = {"level": "all"} if "taxonomy" in options and stream is None else {}
    found = punnet.dependencies(stream or data, **every_level | options)
    shared = {option: value for option, value in options.items() if option in _FOR_RULES_TOO}
    rules = punnet.rules(stream or data, consequent=options.get("target"), **shared)
    with _history(stream, found.findings, options.get("threads")) as history:
        write_report([found.findings, rules.findings], path, title, history)
    return found.summary


@contextmanager
def _history(source: Any, findings: Findings, threads: int | None = None) -> Iterator["History | None"]:
    """The part of a stream that `findings` are about, held still."""
    if source is None:
        yield None
        return
    from punnet.report.history import History

    if (stream := as_stream(source)) is None:
        raise PunnetError("`stream` must be the Stream, or the *.punnet file, that this result came from.")
    scope = Scope(**{option: findings.parameters.get(option) for option in ("within", "since", "until")})
    with stream.viewing() as view:
        yield History(view, scope, threads)
