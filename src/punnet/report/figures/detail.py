"""One finding up close: its contingency table, and its course over time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from punnet.mining.dependence.frame import describe
from punnet.report.entries import sides_of
from punnet.report.figures.style import BLUE, GREY, INK, Json, doublings, label, lift_scale, template, ticks
from punnet.writing.display import wording
from punnet.writing.display.page import Row

if TYPE_CHECKING:
    from punnet.report.history import Course

MOST_ITEMS = 4
_CELLS = {
    "texttemplate": "%{text}",
    "textfont": {"size": 13, "color": INK},
    "hoverinfo": "skip",
    "showscale": False,
    "xgap": 2,
    "ygap": 2,
}
TABLE_TEMPLATE = template(
    {
        "font": {"size": 11},
        "plot_bgcolor": "#d5dbe2",
        "xaxis": {"side": "top", "showgrid": False, "tickangle": 0},
        "yaxis": {"autorange": "reversed", "showgrid": False, "ticklabelstandoff": 6},
    },
    {"heatmap": [_CELLS | lift_scale(("#fef4ec", "#f8c59c", "#f09a55"), ("#eff7fc", "#a5d2ee", "#5aaee0"))]},
)
_LINE = {"mode": "lines+markers", "hovertemplate": "%{y:.1%} of %{customdata:,}<extra></extra>"}
COURSE_TEMPLATE = template(
    {
        "height": 280,
        "hovermode": "x",
        "colorway": [BLUE, GREY],
        "xaxis": {"type": "date", "showgrid": False},
        "yaxis": {"tickformat": ".3~%", "rangemode": "tozero"},
    },
    {"scatter": [_LINE, _LINE | {"line": {"dash": "dot"}}]},
)


def table_of(row: Row) -> Json | None:
    """The table behind a rule or a dependency, expecting what its sentence expects."""
    if "antecedent" in row:
        names = [wording.joined(side) for side in sides_of(row)]
        both, left, right, total = (row[key] for key in ("count", "antecedent_count", "consequent_count", "n_baskets"))
        cells = [total - left - right + both, left - both, right - both, both]
        return contingency(names, cells, _with_same_margins(cells, left * right / total))
    if "cells" not in row or len(row["items"]) > MOST_ITEMS:
        return None
    if len(row["items"]) == 2 or "target" in row:
        return contingency(row["items"], row["cells"], _with_same_margins(row["cells"], row["expected"]))
    return contingency(row["items"], row["cells"], describe(np.array([row["cells"]]), False)[1].tolist())


def _with_same_margins(cells: Sequence[int], expected: float) -> list[float]:
    """The one table with these margins whose last cell is `expected`."""
    shift, last = expected - cells[-1], len(cells) - 1
    return [count + shift * (-1) ** (cell ^ last).bit_count() for cell, count in enumerate(cells)]


def contingency(items: Sequence[Any], observed: Sequence[int], expected: Sequence[float]) -> Json:
    """Bit i of a cell's position says whether `items[i]` is present. The last item heads the columns."""
    half, down = len(observed) // 2, items[:-1]
    grid = [[half + cell, cell] for cell in reversed(range(half))]
    trace = {
        "type": "heatmap",
        "z": [[doublings(observed[c] / expected[c]) if expected[c] > 0 else 0 for c in row] for row in grid],
        "text": [[f"<b>{observed[c]:,}</b><br>expected<br>{wording.number(expected[c])}" for c in row] for row in grid],
    }
    rows = ["<br>".join(_state(item, cell >> bit & 1) for bit, item in enumerate(down)) for _, cell in grid]
    columns = [_state(items[-1], present) for present in (1, 0)]
    row_height = max(70, 12 + _height(rows[-1]))
    layout = {
        "xaxis": ticks(columns),
        "yaxis": ticks(rows),
        "height": 20 + _height(columns[1]) + half * row_height,
    }
    return {"data": [trace], "layout": layout}


def _height(text: str) -> int:
    return 15 * (text.count("<br>") + 1)


def _state(item: Any, present: int) -> str:
    return label(f"{'with' if present else 'without'} {item}", 13, 5)


def course(row: Row, counts: "Course", noun: str) -> Json:
    """How often the outcome follows, against how common it is anyway."""
    given, follows = (wording.joined(side) for side in sides_of(row))
    lines = {
        f"in {noun}s with {given}": (counts.both, counts.given),
        f"in all {noun}s": (counts.follows, counts.totals),
    }
    traces = [
        {
            "type": "scatter",
            "name": label(name, 44, 1),
            "x": counts.starts,
            "y": [round(p / w, 4) if w else None for p, w in zip(parts.tolist(), wholes.tolist(), strict=True)],
            "customdata": wholes.tolist(),
        }
        for name, (parts, wholes) in lines.items()
    ]
    title = label(f"share with {follows}, by {counts.step}", 30, 2)
    return {"data": traces, "layout": {"yaxis": {"title": {"text": title}}}}
