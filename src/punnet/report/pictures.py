"""Which figures a set of findings gets, and the question that each answers."""

from collections.abc import Callable, Sequence
from functools import partial

from punnet.model.findings import Findings
from punnet.report.catalogue import EVERYTHING
from punnet.report.contents import Contents
from punnet.report.entries import key_of
from punnet.report.figures import detail, heatmap, measures, network
from punnet.report.figures.links import links_of
from punnet.report.figures.style import Json
from punnet.writing.display import wording

Drawings = dict[str, Callable[[], Json]]

KINDS: dict[str, Json] = {
    "rates": {
        "title": "How far does each condition move the outcome?",
        "caption": "The rate of the outcome under each of the surest conditions. Grey bars are two at once.",
        "template": measures.BARS_TEMPLATE,
    },
    "supports": {
        "title": "Which sets are commonest?",
        "caption": "The share of all that hold each set.",
        "template": measures.BARS_TEMPLATE,
    },
    "scatter": {
        "title": "Which rules are both common and reliable?",
        "caption": "Each point is a rule. The upper right ones are both; dark ones have the most lift.",
        "template": measures.SCATTER_TEMPLATE,
    },
    "network": {
        "title": "What is linked to what?",
        "caption": "The strongest links, a few for each item. A thicker line is further from chance.",
        "template": network.TEMPLATE,
    },
    "heatmap": {
        "title": "Which items form groups?",
        "caption": "How many times as often as expected two items meet. A grey square has no finding here.",
        "template": heatmap.TEMPLATE,
    },
    "contingency": {
        "title": "Observed against expected",
        "caption": "Blue combinations are commoner than expected, and orange ones rarer.",
        "template": detail.TABLE_TEMPLATE,
    },
    "course": {
        "title": "Over time",
        "caption": "Plain shares, with nothing controlled for. Where the lines meet, there was no link.",
        "template": detail.COURSE_TEMPLATE,
    },
}
_NETWORK_ITEMS, _CLASS_NETWORK_ITEMS = 26, 14


def overviews(contents: Contents, places: Sequence[int], node: int = EVERYTHING) -> Drawings:
    """The figures of the entries at `places`, which are those of the class `node`."""
    entries, findings = contents.entries, contents.findings
    if not places:
        return {}
    if "rate" in findings.frame.columns:
        return {"rates": partial(measures.bars, entries, places, "rate")}
    if findings.kind == "itemsets":
        return {"supports": partial(measures.bars, entries, places, "support")}
    drawings: Drawings = {}
    if findings.kind == "rules" and node == EVERYTHING:
        drawings["scatter"] = partial(measures.scatter, entries, places)
    if links := links_of(entries, places):
        most_items = _NETWORK_ITEMS if node == EVERYTHING else _CLASS_NETWORK_ITEMS
        drawings["network"] = partial(network.network, links, contents.catalogue.names, most_items)
        if node == EVERYTHING or len(links) > 2:
            drawings["heatmap"] = partial(heatmap.heatmap, links, contents.catalogue.names)
    return drawings


def details(contents: Contents, place: int) -> dict[str, Json]:
    """The figures of one entry."""
    row, figures = contents.entries[place].row, {}
    if table := detail.table_of(row):
        figures["contingency"] = table
    if counts := contents.courses.get(key_of(row)):
        figures["course"] = detail.course(row, counts, wording.basket_noun(contents.findings.parameters))
    return figures


def of_whole_table(findings: Findings) -> dict[str, Json]:
    """The figure of a result that is itself one small contingency table."""
    frame, items = findings.frame, findings.parameters.get("items", ())
    if findings.kind != "contingency" or len(items) > detail.MOST_ITEMS or frame.height != 2 ** len(items):
        return {}
    return {"contingency": detail.contingency(items, frame["observed"].to_list(), frame["expected"].to_list())}
