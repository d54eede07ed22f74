"""`punnet report`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from punnet.cli.messages import say
from punnet.cli.options.groups import Group, fraction, given, option
from punnet.cli.options.output import refuse_overwriting
from punnet.cli.options.query import Control, Threads
from punnet.cli.options.reading import Input
from punnet.cli.options.scope import Scope


@dataclass(frozen=True, kw_only=True)
class Page(Group):
    output: Annotated[Path, option("The page to write.", "FILE.html", "--output", "-o", readable=False)]
    title: Annotated[str | None, option("The page's heading.", "TEXT")] = None

    def check(self, other_paths: Sequence[Path]) -> None:
        from punnet.report.page import check_ready

        refuse_overwriting(self.output, other_paths)
        check_ready(self.path)

    @property
    def path(self) -> str:
        return "/dev/stdout" if str(self.output) == "-" else str(self.output)


class _EveryKind(frozenset[str]):
    def __contains__(self, kind: object) -> bool:
        return True


def command(
    source: Input,
    page: Page,
    scope: Scope,
    control: Control = None,
    min_support: Annotated[
        float | None,
        option("Test only items in this share of baskets: 0.02 or 2%.", "SHARE", parser=fraction),
    ] = None,
    min_count: Annotated[int | None, option("Test only items in this many baskets.", "N")] = None,
    max_size: Annotated[int | None, option("The most items in a dependent set.", "N")] = None,
    excluding: Annotated[list[str] | None, option("Leave this item out. Repeatable.", "ITEM")] = None,
    threads: Threads = None,
) -> None:
    """Write one page to explore and to send on. It works offline.

    INPUT may also be any result saved as Parquet, which is shown as it is.
    """
    from punnet.api.reporting import report_on

    options = given(
        control=control,
        min_support=min_support,
        min_count=min_count,
        max_size=max_size,
        excluding=excluding,
        threads=threads,
        target=source.target,
    )
    options |= scope.keywords()
    for sentence in report_on(source.open(saved=_EveryKind(), asks_target=True), page.path, page.title, **options):
        say(sentence)
    say(f"Wrote {page.path}. Open it in a browser.")
