"""Draw a display as HTML that takes its colours from the notebook."""

import html
import re
from collections.abc import Sequence

from punnet.model.findings import Findings
from punnet.writing.display import wording
from punnet.writing.display.kinds import page_of
from punnet.writing.display.page import Section
from punnet.writing.display.printable import printable

_QUIET = "opacity: 0.75"
# These classes keep notebooks from setting the text between two dollar signs as mathematics.
_CLASSES = "punnet tex2jax_ignore mathjax_ignore"


def to_html(findings: Findings) -> str:
    page = page_of(findings)
    parts = [
        _paragraph(findings.summary),
        *map(_section, page.sections),
        _paragraph(wording.footer(page, wording.EVERY_ROW_IN_PYTHON)),
    ]
    return f'<div class="{_CLASSES}">{"".join(parts)}</div>'


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _paragraph(sentences: Sequence[str]) -> str:
    text = re.sub(r"`([^`]+)`", r"<code>\1</code>", " ".join(map(_escaped, sentences)))
    return f'<p style="{_QUIET}; max-width: 60em">{text}</p>' if text else ""


def _section(section: Section) -> str:
    title = f"<p><strong>{_escaped(section.title)}</strong></p>"
    if not section.lines:
        return title
    head = _row(section, "th", [column.title for column in section.columns], ())
    body = (
        _row(section, "td", cells, line.remarks) for line, cells in zip(section.lines, section.cells(), strict=True)
    )
    return f"{title}<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _row(section: Section, tag: str, cells: Sequence[str], remarks: Sequence[str]) -> str:
    contents = [_escaped(cell) for cell in cells]
    contents[0] += "".join(f'<br><small style="{_QUIET}">{_escaped(remark)}</small>' for remark in remarks)
    sides = ["right" if column.numeric else "left" for column in section.columns]
    drawn = (
        f'<{tag} style="text-align: {side}; vertical-align: top">{content}</{tag}>'
        for side, content in zip(sides, contents, strict=True)
    )
    return f"<tr>{''.join(drawn)}</tr>"
