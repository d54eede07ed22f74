"""Join the data, the script and the plotting library into one file that needs no network."""

import base64
import hashlib
import html
import json
import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from punnet.atomic import atomic_write, check_writable, is_stream
from punnet.errors import PunnetError
from punnet.model.findings import Findings
from punnet.report.extra import plotly_module
from punnet.report.figures.style import Json
from punnet.report.pictures import KINDS
from punnet.report.views import view_of
from punnet.writing.display.printable import printable

if TYPE_CHECKING:
    from punnet.report.history import History

_TITLES = {
    "dependencies": "What goes together, and what keeps apart",
    "rules": "What comes with what",
    "itemsets": "What often occurs together",
}


def check_ready(path: str | os.PathLike[str]) -> None:
    """Refuse, before any work, a page that could not be made or written."""
    plotly_module("offline")
    check_writable(path)
    if Path(path).suffix.lower() not in (".html", ".htm") and not is_stream(path):
        raise PunnetError(f"A report is a web page: end its name with .html, not {Path(path).name}.")


def write_report(
    results: Sequence[Findings],
    path: str | os.PathLike[str],
    title: str | None = None,
    history: "History | None" = None,
) -> None:
    """Write a page with a view of each result. It opens on the first."""
    check_ready(path)
    library, script = plotly_module("offline").get_plotlyjs(), _asset("page.js")
    data = {"kinds": KINDS, "views": [view_of(findings, history) for findings in results]}
    page = Template(_asset("page.html")).substitute(
        title=html.escape(printable(title or _title(results[0]))),
        script_hashes=" ".join(map(_hash, (library, script))),
        style=_asset("page.css"),
        data=_inert_json(data),
        library=library,
        script=script,
    )
    with atomic_write(path) as file:
        file.write(page.encode())


def _title(findings: Findings) -> str:
    if target := findings.parameters.get("target"):
        return f"What bears on {target}"
    return _TITLES.get(findings.kind, findings.kind.capitalize())


def _asset(name: str) -> str:
    return (files("punnet.report") / "assets" / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    """The page's policy lets only scripts with these hashes run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _inert_json(data: Json) -> str:
    """With no `<`, nothing in it can end its script element or open a comment."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
