"""Many findings by their numbers: rules as points, and rates or supports as bars."""

from collections.abc import Sequence

from punnet.report.entries import Entry
from punnet.report.figures.links import hover_of
from punnet.report.figures.style import BLUE, COLOURS, GREY, INK, Json, doublings, label, template, ticks
from punnet.writing.display import wording

_MOST_BARS = 20
_SHARE = {"tickformat": ".3~%"}
SCATTER_TEMPLATE = template(
    {
        "height": 460,
        "xaxis": {
            "type": "log",
            "dtick": "D2",
            "title": {"text": "support: how common the rule is"},
            **_SHARE,
        },
        "yaxis": {"rangemode": "tozero", "title": {"text": "confidence: how often it holds"}, **_SHARE},
    },
    {"scatter": [{"mode": "markers", "hoverinfo": "text"}]},
)
BARS_TEMPLATE = template(
    {"xaxis": _SHARE, "yaxis": {"autorange": "reversed", "showgrid": False, "ticklabelstandoff": 6}},
    {"bar": [{"orientation": "h", "hoverinfo": "text", "textposition": "auto", "insidetextanchor": "start"}]},
)


def scatter(entries: Sequence[Entry], places: Sequence[int]) -> Json:
    """Support against confidence. The highest lifts are drawn last, so that they stay in sight."""
    places = sorted(places, key=lambda place: entries[place].row["lift"])
    rows = [entries[place].row for place in places]
    lifts = [doublings(row["lift"]) for row in rows]
    steps = [min(lifts) + (max(lifts) - min(lifts)) * step / 4 for step in range(5)]
    texts = [f"{'≥' * (step >= doublings(float('inf')))}{wording.times(2**step)}" for step in steps]
    key = {
        "title": {"text": "lift"},
        "tickvals": steps,
        "ticktext": texts,
        "thickness": 10,
        "outlinewidth": 0,
    }
    trace = {
        "type": "scatter",
        "x": [float(f"{row['support']:.4g}") for row in rows],
        "y": [round(row["confidence"], 4) for row in rows],
        "marker": {"color": lifts, "colorscale": "Cividis", "reversescale": True, "size": 7, "colorbar": key},
        "hovertext": [hover_of(entries[place]) for place in places],
        "customdata": places,
    }
    return {"data": [trace], "layout": {}}


def bars(entries: Sequence[Entry], places: Sequence[int], measure: str) -> Json:
    """The first entries by the share `measure`, and the overall rate that a target's are set against."""
    places = sorted(places[:_MOST_BARS], key=lambda place: -entries[place].row[measure])
    shown = [entries[place] for place in places]
    trace = {
        "type": "bar",
        "x": [entry.row[measure] for entry in shown],
        "y": list(range(len(shown))),
        "text": [wording.percent(entry.row[measure]) for entry in shown],
        "marker": {"color": [COLOURS.get(entry.relation, GREY if entry.relation else BLUE) for entry in shown]},
        "hovertext": [hover_of(entry) for entry in shown],
        "customdata": places,
    }
    several = len({entry.row.get("target") for entry in shown}) > 1
    names = [f"{entry.name}: {entry.row['target']}" if several else entry.name for entry in shown]
    layout = {"yaxis": ticks([label(name, 26, 2) for name in names]), "height": 80 + 32 * len(shown)}
    if measure != "rate":
        return {"data": [trace], "layout": layout}
    overall = {
        "type": "scatter",
        "mode": "markers",
        "x": [entry.row["base_rate"] for entry in shown],
        "y": trace["y"],
        "marker": {"symbol": "line-ns", "size": 22, "line": {"width": 2, "color": INK}},
        "name": "overall rate" if several else f"{label(shown[0].row['target'])} overall",
        "hoverinfo": "skip",
    }
    return {"data": [trace | {"showlegend": False}, overall], "layout": layout | {"showlegend": True}}
