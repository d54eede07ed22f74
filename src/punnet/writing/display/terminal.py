"""Draw a display as lines of text."""

import io
import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import BinaryIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from punnet.model.findings import Findings
from punnet.writing.display import wording
from punnet.writing.display.kinds import page_of
from punnet.writing.display.page import Page, Section
from punnet.writing.display.printable import printable

_INDENT, _GAP, _HANG = "  ", "  ", "  "
_NARROWEST_TEXT = 14
_WIDEST_PAGE = 140
_FILE_WIDTH = 100


def to_text(findings: Findings, width: int | None = None) -> str:
    """The summary and the best rows, without colour."""
    page = page_of(findings)
    width = width or shutil.get_terminal_size((_FILE_WIDTH, 0)).columns
    lines = _Drawing(width).page(page, findings.summary, wording.footer(page, wording.EVERY_ROW_IN_PYTHON))
    return "\n".join(line.plain for line in lines).lstrip("\n")


def write_table(findings: Findings, file: BinaryIO) -> None:
    file.write(f"{to_text(findings, _FILE_WIDTH)}\n".encode())


def print_table(findings: Findings, file: BinaryIO, every_row: str) -> None:
    """The best rows for the command line, which says the summary itself."""
    page, terminal = page_of(findings), file.isatty()
    drawn = io.StringIO()
    console = Console(file=drawn, force_terminal=terminal, width=None if terminal else _FILE_WIDTH)
    footer = wording.footer(page, every_row)
    console.print(Text("\n").join(_Drawing(console.width).page(page, (), footer)), soft_wrap=True)
    file.write(drawn.getvalue().encode())


class _Drawing:
    """Lays out by hand, because a remark runs under all of a row's columns and Rich's tables cannot span."""

    def __init__(self, width: int) -> None:
        self._width = min(width, _WIDEST_PAGE)
        self._console = Console(file=io.StringIO())

    def page(self, page: Page, summary: Sequence[str], footer: Sequence[str]) -> Iterator[Text]:
        for sentence in summary:
            yield from map(Text, self._wrapped(sentence, self._width))
        for section in page.sections:
            yield Text()
            yield from (Text(line, "bold") for line in self._wrapped(section.title, self._width))
            if section.lines:
                yield from self._table(section, self._widths(section, page))
        if footer:
            yield Text()
        for sentence in footer:
            yield from map(Text, self._wrapped(sentence, self._width))

    def _widths(self, section: Section, page: Page) -> list[int]:
        """Each column's width, the same in all sections with these columns. Text gives way to numbers."""
        titles = [column.title for column in section.columns]
        twins = [other for other in page.sections if [column.title for column in other.columns] == titles]
        rows = [titles, *(cells for twin in twins for cells in twin.cells())]
        widths = [max(cell_len(printable(cell)) for cell in column) for column in zip(*rows, strict=True)]
        texts = [index for index, column in enumerate(section.columns) if not column.numeric]
        excess = len(_INDENT) + sum(widths) + len(_GAP) * (len(widths) - 1) - self._width
        while excess > 0 and texts and widths[widest := max(texts, key=widths.__getitem__)] > _NARROWEST_TEXT:
            widths[widest] -= 1
            excess -= 1
        return widths

    def _table(self, section: Section, widths: list[int]) -> Iterator[Text]:
        yield from self._row(section, [column.title for column in section.columns], widths, "dim")
        margin = _INDENT + 2 * _HANG
        for line, cells in zip(section.lines, section.cells(), strict=True):
            yield from self._row(section, cells, widths, "")
            for remark in line.remarks:
                for part in self._wrapped(remark, self._width - len(margin)):
                    yield Text(margin + part, "dim")

    def _row(self, section: Section, cells: list[str], widths: list[int], style: str) -> Iterator[Text]:
        stacks = [self._hanging(cell, width) for cell, width in zip(cells, widths, strict=True)]
        for parts in zip_longest(*stacks, fillvalue=""):
            padded = []
            for part, width, column in zip(parts, widths, section.columns, strict=True):
                padding = " " * (width - cell_len(part))
                padded.append(padding + part if column.numeric else part + padding)
            yield Text((_INDENT + _GAP.join(padded)).rstrip(), style)

    def _hanging(self, cell: str, width: int) -> list[str]:
        """A cell that is too wide goes on below, between items where it can."""
        if cell_len(cell := printable(cell)) <= width:
            return [cell]
        first, *rest = self._broken(cell, width - len(_HANG), wording.BREAKS)
        return [first, *(_HANG + line for line in rest)]

    def _broken(self, text: str, width: int, breaks: Sequence[re.Pattern[str]]) -> list[str]:
        if not breaks:
            return self._wrapped(text, width)
        lines: list[str] = []
        for piece in breaks[0].split(text):
            if lines and cell_len(longer := f"{lines[-1]} {piece}") <= width:
                lines[-1] = longer
            else:
                lines += self._broken(piece, width, breaks[1:])
        return lines

    def _wrapped(self, text: str, width: int) -> list[str]:
        return [line.plain.rstrip() for line in Text(printable(text)).wrap(self._console, max(width, 1))]
