"""Ctrl-C in searches that would outlast the test, and in the other phases of a command."""

import shutil
import signal

import numpy as np
import pytest

from tests.faults.processes import printed, started

# Says when the phase named by the first argument has begun.
ANNOUNCING = """
import os, signal, sys
from punnet import progress
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(300)  # If it never begins, fail and do not hang.
phase, task = sys.argv.pop(1), progress.task
def announced(description, total=None):
    if description.startswith(phase):
        os.write(1, b"begun\\n")
    return task(description, total)
progress.task = announced
"""
LIBRARY = """
import punnet as pn
try:
    # Once a KeyboardInterrupt has left `eval` of a string, Python exits as if nothing had caught it.
    eval(compile(sys.argv[1], "call", "eval"))
except KeyboardInterrupt:
    print(len(pn.itemsets([["a", "b"]], min_count=1)))
"""
COMMAND = "import punnet.cli.app; punnet.cli.app.main()"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds dense.txt, in which nearly every small set is frequent and none is dependent."""
    held = np.random.default_rng(0).random((3000, 200)) < 0.5
    (tmp_path / "dense.txt").write_text("".join(" ".join(map(str, np.flatnonzero(row))) + "\n" for row in held))
    shutil.copy(tmp_path / "dense.txt", tmp_path / "copy.txt")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def interrupted(process):
    assert process.stdout.readline() == "begun\n"
    process.send_signal(signal.SIGINT)
    return process


@pytest.mark.parametrize(
    ("phase", "call"),
    [
        ("Searching", "pn.itemsets('dense.txt', min_count=2, min_size=30)"),
        ("Testing", "pn.dependencies('dense.txt', max_size=5)"),
    ],
)
def test_a_search_raises_and_the_next_one_works(phase, call):
    assert printed(interrupted(started(ANNOUNCING + LIBRARY, phase, call))).split()[-1] == "3"


@pytest.mark.parametrize(
    ("phase", "line"),
    [
        ("Reading", "itemsets dense.txt copy.txt --min-count 2 --min-size 30 -o out.csv"),
        ("Writing", "itemsets dense.txt --min-count 2 --max-size 3 --top 200000 -o out.xlsx"),
    ],
)
def test_a_command_ends_with_no_traceback_and_no_file(folder, phase, line):
    with interrupted(started(ANNOUNCING + COMMAND, phase, *line.split())) as process:
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert {path.name for path in folder.iterdir()} == {"dense.txt", "copy.txt"}
