"""What all figures share: colours, templates, and labels that stay text."""

import html
import math
import textwrap
from collections.abc import Sequence
from typing import Any, TypeAlias

from punnet.report.entries import APART, TOGETHER
from punnet.writing.display.printable import printable

Json: TypeAlias = dict[str, Any]

# Okabe and Ito's blue and vermilion, which stay distinct under every common colour blindness.
BLUE, VERMILION, INK, GREY, RULE = "#0072b2", "#d55e00", "#1d2733", "#5b6673", "#e3e7ec"
COLOURS = {TOGETHER: BLUE, APART: VERMILION}
_FONT = "-apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
_MOST_DOUBLINGS = 3
# Plotly reads tags and entities in a label, fills in %{...}, and hands $...$ to MathJax.
_SPECIAL = str.maketrans({"$": "&#36;", "%": "&#37;"})


def label(text: object, width: int = 60, lines: int = 6) -> str:
    """Users' text for Plotly, wrapped, and cut short if it needs more than `lines`."""
    wrapped = textwrap.wrap(printable(str(text)), width)
    if len(wrapped) > lines:
        rest = " ".join(wrapped[lines - 1 :])
        # Names in one range differ at either end, so the middle goes.
        half = width // 2
        wrapped[lines - 1 :] = [f"{rest[:half].rstrip()}…{rest[1 - half :].lstrip()}"]
    return "<br>".join(html.escape(line, quote=False).translate(_SPECIAL) for line in wrapped)


def doublings(lift: float) -> float:
    """Lift on the colour scale, where half as often is as far from chance as twice as often."""
    return round(math.log2(min(max(lift, 2**-_MOST_DOUBLINGS), 2**_MOST_DOUBLINGS)), 2)


def lift_scale(below: Sequence[str], above: Sequence[str]) -> Json:
    """Each side has three colours: for a lift just off 1, for one doubling, and for the most."""
    offsets = 0.002, 0.5 / _MOST_DOUBLINGS, 0.5
    stops = [
        (0.5 + sign * offset, colour)
        for sign, side in ((-1, below), (1, above))
        for offset, colour in zip(offsets, side, strict=True)
    ]
    return {
        "colorscale": sorted([*stops, (0.5, "#ffffff")]),
        "zauto": False,
        "zmin": -_MOST_DOUBLINGS,
        "zmax": _MOST_DOUBLINGS,
    }


def template(layout: Json, traces: Json | None = None) -> Json:
    """A figure's looks. The page holds them once, however many figures of that kind it has."""
    axis = {"automargin": True, "fixedrange": True, "gridcolor": RULE, "zeroline": False}
    shared = {
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": INK, "bordercolor": INK, "font": {"color": "white"}, "align": "left"},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    axes = {name: axis | layout.get(name, {}) for name in ("xaxis", "yaxis")}
    font = {"family": _FONT, "size": 12, "color": INK} | layout.get("font", {})
    return {"layout": shared | layout | axes | {"font": font}, "data": traces or {}}


def ticks(texts: list[str]) -> Json:
    """An axis of names. Places are numbers, so that no name is taken for a number or a date."""
    return {"tickvals": list(range(len(texts))), "ticktext": texts}
