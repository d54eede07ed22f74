"""The options that the three verbs share."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from punnet.cli.options.groups import Group, fraction, option

_search = partial(option, panel="Search")

Control = Annotated[
    list[str] | None,
    option("What to allow for: auto (the default), none, size, month, a column or SQL. Repeatable.", "WHAT"),
]
Alpha = Annotated[
    float | None, option("The accepted risk of any false finding. Default: 5%.", "SHARE", parser=fraction)
]
MinCustomers = Annotated[int | None, option("With --customer, the fewest customers behind a finding. Default: 5.", "N")]
MinLift = Annotated[float | None, option("Keep findings with at least this lift.", "X")]
Threads = Annotated[int | None, _search("How many threads to use. Default: one a core.", "N")]


@dataclass(frozen=True, kw_only=True)
class Selection(Group):
    min_support: Annotated[
        float | None, _search("The least share of baskets: 0.02 or 2%.", "SHARE", parser=fraction)
    ] = None
    min_count: Annotated[int | None, _search("The least number of baskets.", "N")] = None
    containing: Annotated[list[str] | None, _search("Keep findings with this item. Repeatable.", "ITEM")] = None
    excluding: Annotated[list[str] | None, _search("Leave this item out. Repeatable.", "ITEM")] = None
    sort: Annotated[str | None, _search("The column to rank by, such as lift.", "COL")] = None
    top: Annotated[int | None, _search("Keep only the best N rows, and show them all.", "N")] = None
    threads: Threads = None
    max_results: Annotated[int | None, _search("Refuse a larger result. Default: 50 million.", "N")] = None


@dataclass(frozen=True, kw_only=True)
class Search(Selection):
    min_size: Annotated[int | None, _search("The fewest items in a finding.", "N")] = None
    max_size: Annotated[int | None, _search("The most items in a finding.", "N")] = None
