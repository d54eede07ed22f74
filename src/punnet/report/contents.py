"""The part of a result that a page holds, ready to be listed and drawn."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from punnet.model.findings import Findings
from punnet.report.catalogue import Catalogue, items_of
from punnet.report.choosing import choose_rows
from punnet.report.entries import entries_of, key_of
from punnet.writing.display.page import Row

if TYPE_CHECKING:
    from punnet.report.history import Course, History


def has_item_sets(findings: Findings) -> bool:
    """Whether each row is a set of items. Other results are shown as plain tables."""
    return findings.kind in ("dependencies", "rules", "itemsets") and findings.parameters.get("of") != "columns"


class Contents:
    """The best rows of `findings`, and any that are `needed` besides."""

    def __init__(self, findings: Findings, needed: Sequence[Row] = (), history: "History | None" = None) -> None:
        best, self.how_chosen = choose_rows(findings)
        distinct = {key_of(row): row for row in (*best, *needed)}
        rows: list[Row] = [{**row, "rank": rank} for rank, row in enumerate(distinct.values())]
        self.findings = findings
        self.entries = entries_of(findings, rows)
        self.places = {key_of(entry.row): place for place, entry in enumerate(self.entries)}
        self.catalogue = Catalogue(findings, rows, history.group_paths() if history else {})
        self.courses: dict[Hashable, Course] = history.courses(self.entries) if history else {}
        self.under: dict[int, list[int]] = defaultdict(list)
        """For each node, the entries that name it or anything below it."""
        for place, entry in enumerate(self.entries):
            entry.nodes = [self.catalogue.place(item, entry.row.get("group")) for item in items_of(entry.row)]
            for node in {above for own in entry.nodes for above in self.catalogue.lineage(own)}:
                self.under[node].append(place)
