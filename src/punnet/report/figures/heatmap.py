"""Lift between the best linked items, with like items side by side."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from punnet.report.figures.links import Link, strongest
from punnet.report.figures.style import Json, doublings, label, lift_scale, template, ticks

_MOST_ITEMS, _LINKS_AN_ITEM = 24, 3
_KEY = {
    "orientation": "h",
    "y": 1.01,
    "yanchor": "bottom",
    "thickness": 10,
    "outlinewidth": 0,
    "tickvals": [-3, -2, -1, 0, 1, 2, 3],
    "ticktext": ["≤1/8", "1/4", "1/2", "1x", "2x", "4x", "≥8x"],
}
_CELLS = {"hoverinfo": "text", "hoverongaps": False, "xgap": 2, "ygap": 2, "colorbar": _KEY}
TEMPLATE = template(
    {
        "plot_bgcolor": "#f4f5f7",
        "xaxis": {"showgrid": False, "tickangle": -55},
        "yaxis": {"showgrid": False, "autorange": "reversed"},
    },
    {"heatmap": [_CELLS | lift_scale(("#fbdcc2", "#f09a55", "#a84300"), ("#cbe4f4", "#5aaee0", "#004d7a"))]},
)


def heatmap(links: Sequence[Link], names: Sequence[str]) -> Json:
    chosen = {node for link in strongest(links, _MOST_ITEMS, _LINKS_AN_ITEM) for node in link.ends}
    nodes = clustered([link for link in links if link.ends <= chosen])
    by_ends = {link.ends: link for link in links}
    cells = [[by_ends.get(frozenset((row, column))) for column in nodes] for row in nodes]
    trace = {
        "type": "heatmap",
        "z": [[link and doublings(link.entry.row["lift"]) for link in row] for row in cells],
        "hovertext": [[link.hover if link else "" for link in row] for row in cells],
        "customdata": [[link and link.place for link in row] for row in cells],
    }
    axis = ticks([label(names[node], 36, 1) for node in nodes])
    longest = min(36, max(len(names[node]) for node in nodes))
    height = 90 + 6 * longest + max(160, 22 * len(nodes))
    return {"data": [trace], "layout": {"xaxis": axis, "yaxis": axis, "height": height}}


def clustered(links: Sequence[Link]) -> list[int]:
    """The links' items in the order that average linkage on log lift leaves them."""
    nodes = list(dict.fromkeys(node for link in links for node in sorted(link.ends)))
    nearness = np.zeros((len(nodes), len(nodes)))
    for link in links:
        lift = doublings(link.entry.row["lift"])
        for first, second in permutations(map(nodes.index, link.ends)):
            # Items that keep apart belong side by side too, but after those that go together.
            nearness[first, second] = max(lift, -lift / 20)
    clusters = [[index] for index in range(len(nodes))]
    while len(clusters) > 1:
        shares = np.array([np.bincount(cluster, minlength=len(nodes)) / len(cluster) for cluster in clusters])
        between = np.where(np.tri(len(clusters), dtype=np.bool_), -1, shares @ nearness @ shares.T)
        first, second = divmod(int(between.argmax()), len(clusters))
        clusters[first] += clusters.pop(second)
    return [nodes[index] for index in clusters[0]]
