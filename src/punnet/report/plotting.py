"""The page's figures for a notebook."""

from typing import TYPE_CHECKING, Any

from punnet.errors import PunnetError
from punnet.model.findings import Findings
from punnet.model.query import check_choice, check_whole
from punnet.report import pictures
from punnet.report.contents import Contents, has_item_sets
from punnet.report.entries import key_of
from punnet.report.extra import plotly_module
from punnet.report.figures.style import Json
from punnet.words import counted, listed

if TYPE_CHECKING:
    from punnet.report.history import History


def plot(findings: Findings, kind: str | None, row: int = 0, history: "History | None" = None) -> Any:
    figure_class = plotly_module("graph_objects").Figure
    if kind is not None:
        check_choice("kind", kind, tuple(pictures.KINDS))
    if kind == "course" and history is None:
        raise PunnetError("A course over time needs `stream`: the one with periods that this result came from.")
    drawings = _drawings(findings, row, history)
    if not drawings:
        raise PunnetError("This result has nothing to plot. Print it to see what it holds.")
    kind = kind or next(iter(drawings))
    if kind not in drawings:
        raise PunnetError(f"This result has no {kind} to plot. `kind` may be {listed(list(drawings), 'or')}.")
    figure: Json = drawings[kind]()
    return figure_class(figure["data"], figure["layout"] | {"template": pictures.KINDS[kind]["template"]})


def _drawings(findings: Findings, row: int, history: "History | None") -> pictures.Drawings:
    drawings: pictures.Drawings = {}
    figures = pictures.of_whole_table(findings)
    if has_item_sets(findings) and (height := findings.frame.height):
        check_whole("row", row, least=0)
        if row >= height:
            raise PunnetError(f"`row` counts from 0, and this result has {counted(height, 'row')}.")
        wanted = findings.frame.row(row, named=True)
        contents = Contents(findings, [wanted], history)
        drawings = pictures.overviews(contents, range(len(contents.entries)))
        figures = pictures.details(contents, contents.places[key_of(wanted)])
    return drawings | {kind: figure.copy for kind, figure in figures.items()}
