"""Results as one page to send on, and as figures."""

import os
from typing import Any

import punnet
from punnet.errors import PunnetError
from punnet.model.findings import Findings
from punnet.model.scope import Scope

_SCOPE = ("taxonomy", "level", "within", "across", "since", "until")
_FOR_RULES_TOO = (*_SCOPE, "excluding", "containing", "threads")


class Reporting:
    """The methods of a result that need the extra `report`."""

    findings: Findings

    def report(self, path: str | os.PathLike[str], *, title: str | None = None) -> None:
        """Write one HTML page that opens with the answer, and can be explored offline in any browser."""
        from punnet.report.page import write_report

        write_report([self.findings], path, title)

    def plot(self, kind: str | None = None, *, row: int = 0) -> Any:
        """One of the report's figures as a Plotly figure; by default the first that the page shows.

        Args:
            kind: "network" or "heatmap" for pairs, "scatter" for rules, "rates" for a target, "supports" for
                itemsets, or "contingency" for one finding.
            row: Which finding's contingency table to draw, by its position in `to_polars()`.
        """
        from punnet.report.plotting import plot

        return plot(self.findings, kind, row)


def report(
    data: Any, path: str | os.PathLike[str], *, title: str | None = None, **options: Any
) -> tuple[str, ...]:
    """Find dependencies and a first look at rules, write both to one HTML page, and return the summary.

    Args:
        data: Whatever `dependencies` takes, or a result, which is shown as it is.
        path: The page to write.
        title: Its heading.
        **options: Those of `dependencies`. With a `taxonomy`, they are found at every level by default.
            The rules follow the taxonomy, the periods, `target`, `containing` and `excluding`.
    """
    from punnet.api.reading import as_baskets
    from punnet.api.result import Result
    from punnet.api.scoped import _as_stream
    from punnet.report.page import check_ready, write_report

    check_ready(path)
    if isinstance(data, Result):
        for option in options:
            raise PunnetError(
                f"A result is reported as it is, so `{option}` cannot apply. Give the data itself."
            )
        write_report([data.findings], path, title)
        return data.summary
    stream = _as_stream(data)
    if stream is None:
        results = _both_views(as_baskets(data), options)
        write_report(results, path, title)
        return results[0].summary
    from punnet.report.history import History

    with stream._viewing() as view:
        results = _both_views(stream, options)
        scope = Scope(**{option: options.get(option) for option in _SCOPE})
        write_report(results, path, title, History(view, scope, options.get("threads")))
    return results[0].summary


def _both_views(data: Any, options: dict[str, Any]) -> list[Findings]:
    shared = {option: value for option, value in options.items() if option in _FOR_RULES_TOO}
    every_level = {} if options.get("taxonomy") is None else {"level": "all"}
    found = punnet.dependencies(data, **every_level | options)
    return [found.findings, punnet.rules(data, consequent=options.get("target"), **shared).findings]
