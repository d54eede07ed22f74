"""The strongest links as lines between names."""

import math
from collections.abc import Sequence

import numpy as np

from punnet.report.entries import APART, TOGETHER
from punnet.report.figures.heatmap import clustered
from punnet.report.figures.links import Link, strongest
from punnet.report.figures.placing import place
from punnet.report.figures.style import COLOURS, Json, doublings, label, template

_LINKS_AN_ITEM = 4
_ROW_PIXELS = 92
_LINES = {TOGETHER: ("go together", "solid"), APART: ("keep apart", "dot")}
_NAME = {
    "showarrow": False,
    "bgcolor": "#f6f8fa",
    "bordercolor": "#b9c2cc",
    "borderpad": 4,
    "captureevents": True,
}
TEMPLATE = template(
    {
        "xaxis": {"visible": False},
        "yaxis": {"visible": False},
        "showlegend": True,
        "annotationdefaults": _NAME,
        "legend": {
            "orientation": "h",
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
    }
)


def network(links: Sequence[Link], names: Sequence[str], most_items: int) -> Json:
    links = strongest(links, most_items, _LINKS_AN_ITEM)
    nodes = clustered(links)
    edges = np.array([sorted(map(nodes.index, link.ends)) for link in links])
    n_columns = min(6, math.ceil(math.sqrt(1.4 * len(nodes))))
    spots = place(edges, n_columns, math.ceil(1.3 * len(nodes) / n_columns))
    spots -= spots.min(0)
    width, height = (spots.max(0) + 1).tolist()
    middles = spots[edges].mean(1)
    handles = {
        "type": "scatter",
        "mode": "markers",
        "x": middles[:, 0].tolist(),
        "y": middles[:, 1].tolist(),
        "marker": {"size": 9, "color": [COLOURS[link.entry.relation] for link in links]},
        "hoverinfo": "text",
        "hovertext": [link.hover for link in links],
        "customdata": [link.place for link in links],
        "showlegend": False,
    }
    firsts = {link.entry.relation: link for link in reversed(links)}
    lines = [
        _line(link, spots[edge].T.tolist(), in_legend=link is firsts[link.entry.relation])
        for link, edge in zip(links, edges, strict=True)
    ]
    boxes = [
        {"x": x, "y": y, "text": label(names[node], 17, 3), "name": str(node)}
        for node, (x, y) in zip(nodes, spots.tolist(), strict=True)
    ]
    margin = 0.5 + max(0, 4 - width) / 2
    layout = {
        "annotations": boxes,
        "xaxis": {"range": [-margin, width - 1 + margin]},
        "yaxis": {"range": [height - 0.55, -0.45]},
        "height": 50 + _ROW_PIXELS * height,
    }
    return {"data": [*lines, handles], "layout": layout}


def _line(link: Link, ends: list[list[int]], in_legend: bool) -> Json:
    name, dash = _LINES[link.entry.relation]
    width = 1.2 + 1.3 * abs(doublings(link.entry.row["lift"]))
    return {
        "type": "scatter",
        "mode": "lines",
        "x": ends[0],
        "y": ends[1],
        "line": {"color": COLOURS[link.entry.relation], "dash": dash, "width": round(width, 1)},
        "name": name,
        "showlegend": in_legend,
        "hoverinfo": "skip",
    }
