"""The pairs that a picture has room for."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from punnet.report.entries import APART, TOGETHER, Entry
from punnet.report.figures.style import label


class Link(NamedTuple):
    ends: frozenset[int]
    place: int
    """Of its entry in the page."""
    entry: Entry

    @property
    def hover(self) -> str:
        return hover_of(self.entry)


def hover_of(entry: Entry) -> str:
    return f"<b>{label(entry.name, 44)}</b><br>{label(entry.sentence, 44)}"


def links_of(entries: Sequence[Entry], places: Sequence[int]) -> list[Link]:
    """The pairs among these entries, each once, best first, and inherited ones last."""
    links: dict[frozenset[int], Link] = {}
    for place in sorted(places, key=lambda p: (bool(entries[p].row.get("inherited_from")), entries[p].row["rank"])):
        entry = entries[place]
        if len(ends := frozenset(entry.nodes)) == len(entry.nodes) == 2 and entry.relation in (
            TOGETHER,
            APART,
        ):
            links.setdefault(ends, Link(ends, place, entry))
    return list(links.values())


def strongest(links: Sequence[Link], most_items: int, links_an_item: int) -> list[Link]:
    """The best links among few items. Every fourth turn goes to a pair that keeps apart."""
    together, apart = ([link for link in links if link.entry.relation == way] for way in (TOGETHER, APART))
    turns = zip_longest(together[0::3], together[1::3], together[2::3], apart)
    degrees: Counter[int] = Counter()
    chosen = []
    for link in (link for turn in turns for link in turn if link):
        has_room = len(degrees) + sum(end not in degrees for end in link.ends) <= most_items
        if has_room and all(degrees[end] < links_an_item for end in link.ends):
            degrees.update(link.ends)
            chosen.append(link)
    return chosen
