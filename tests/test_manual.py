"""The README and the manual are true: their examples run, and they name every command and option."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

from punnet.cli.program import application
from tests.support import data_file

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SPARK_PAGE = ROOT / "docs" / "spark.md"
"""Its examples need Java, so tests/spark runs them."""

_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
_SIGNS_OF_AN_EXTRA = {"plotly": r"punnet report|\.report\(|\.plot\("}
# Setting up is not repeated here, and a reader that stops early, as `head` does, is no failure.
_SHELL_PRELUDE = """
make() { :; }; pip() { :; }; git() { :; }
head() { command head "$@"; cat >/dev/null; }
set -euo pipefail
"""


class Example(NamedTuple):
    language: str
    code: str
    line: int


def examples(page):
    text = page.read_text(encoding="utf-8")
    return [
        Example(block[2], textwrap.dedent(block[3]), text.count("\n", 0, block.start(3)))
        for block in _BLOCK.finditer(text)
    ]


def runnable(page):
    return [example for example in examples(page) if example.language in ("python", "sh")]


def run_shell(example, page):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-c", _SHELL_PRELUDE + example.code],
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, f"{page.name}, line {example.line}:\n{example.code}\n{done.stderr}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if runnable(page) and page != SPARK_PAGE], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    code = "\n".join(example.code for example in runnable(page))
    for module, sign in _SIGNS_OF_AN_EXTRA.items():
        if re.search(sign, code):
            pytest.importorskip(module)
    if re.search(r"\bdata/", code):
        shutil.copytree(data_file("."), tmp_path / "data", copy_function=os.symlink)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in runnable(page):
        if example.language == "sh":
            run_shell(example, page)
        else:
            exec(compile("\n" * example.line + example.code, str(page), "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_escapes_under_another_language_name(page):
    assert not {example.language for example in examples(page)} & {"bash", "console", "py", "pycon", "shell"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", _BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_and_option_is_documented():
    commands = typer.main.get_command(application()).commands
    spellings = [[f"punnet {name}"] for name in commands]
    for command in commands.values():
        for option in command.params:
            if option.param_type_name == "option":
                # An option has one name in both interfaces, so a page may give either spelling.
                long = max(option.opts, key=len)
                spellings.append([long, "`" + long.removeprefix("--").replace("-", "_")])
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    missing = {
        names[0] for names in spellings if not any(re.search(re.escape(name) + r"(?![\w-])", manual) for name in names)
    }
    assert not missing, f"no page names {', '.join(sorted(missing))}"
