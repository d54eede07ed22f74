"""What only a real process shows: imports, pipes, terminals, signals and full disks."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.metadata import version

import pytest

PUNNET = [sys.executable, "-m", "punnet"]


def patched(code, *arguments):
    """The command line, after `code` has run."""
    return [sys.executable, "-c", f"import punnet, punnet.cli.app\n{code}\npunnet.cli.app.main()", *arguments]


@contextmanager
def started(command, **streams):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen(command, **streams, env=os.environ | {"TERM": "xterm", "COLUMNS": "80"}) as process:
        try:
            yield process
        finally:
            process.kill()


def on_a_terminal(command):
    ours, theirs = pty.openpty()
    with (
        started(command, stdout=theirs, stderr=theirs) as process,
        os.fdopen(ours, "rb", buffering=0) as screen,
    ):
        os.close(theirs)
        seen = b""
        with suppress(OSError):
            while chunk := screen.read(4096):
                seen += chunk
        return process.wait(), seen.decode()


@pytest.mark.parametrize("arguments", [["--help"], ["rules", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *PUNNET[1:], *arguments], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Usage" in done.stdout
    assert "typer" in imported
    assert not imported & {"numba", "numpy", "polars", "pyarrow"}


def test_version(punnet):
    assert punnet("--version")[:2] == (0, f"punnet {version('punnet')}\n")


def test_standard_input_to_standard_output():
    done = subprocess.run([*PUNNET, "itemsets", "-", "--top", "1"], input=b"a b\na\na c d\n", capture_output=True)
    assert done.stdout == b'items,count,support\n"[""a""]",3,1.0\n'


def test_a_closed_pipe_ends_quietly():
    with started([*PUNNET, "generate"]) as process:
        assert process.stdout.readline().startswith(b"basket,")
        process.stdout.close()
        assert len(process.stderr.read().splitlines()) == 1
        assert process.wait() == 0


@pytest.mark.parametrize("target", ["out.csv", "out.xlsx", "-"])
def test_a_full_disk_is_explained_and_leaves_nothing(folder, target, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    with (folder / "piped").open("wb") as piped:
        before = set(folder.iterdir())
        with started(patched(limit, "generate", "--baskets", "200", "-o", target), stdout=piped) as process:
            said = process.communicate()[1].decode().splitlines()
    assert process.returncode == 2
    assert said[1:] == [
        f"Error: Cannot write {target.replace('-', 'standard output')}: file too large. Choose another place."
    ]
    assert set(folder.iterdir()) == before


STUCK_WRITING = """
import hashlib, os, punnet.writing.lines
def write_csv(findings, file):
    file.write(b"part")
    os.write(1, b"stuck\\n")
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)  # One call that outlasts the test and sees no signal.
punnet.writing.lines.write_csv = write_csv
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_call_that_never_returns_and_leaves_no_file(folder, number):
    before = set(folder.iterdir())
    with started(patched(STUCK_WRITING, "generate", "--baskets", "9", "-o", "out.csv")) as process:
        assert process.stdout.readline() == b"stuck\n"
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.2)
        process.send_signal(number)
        assert process.wait(30) == 128 + number
        assert b"Traceback" not in process.stderr.read()
    assert set(folder.iterdir()) == before


def test_a_command_with_its_own_handler_is_left_to_finish():
    code = """
import signal, time
def generate():
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.raise_signal(signal.SIGINT)
    time.sleep(1)
    raise punnet.PunnetError("finished")
punnet.generate = generate
"""
    assert subprocess.run(patched(code, "generate"), capture_output=True).stderr == b"Error: finished\n"


SLOW_AND_QUICK = """
import time
from punnet import progress
def generate():
    with progress.task("Quick", 1):
        progress.notice("Once only.")
    with progress.task("[Slow]", 2) as advance:
        advance(1)
        progress.notice("Once only.")
        time.sleep(1.5)
    raise punnet.PunnetError("finished")
punnet.generate = generate
import rich.progress
"""


def test_only_lasting_work_gets_a_bar_and_only_on_a_terminal():
    _, seen = on_a_terminal(patched(SLOW_AND_QUICK, "generate"))
    assert "[Slow]" in seen
    assert "50%" in seen
    assert "Quick" not in seen
    assert seen.count("Once only.") == 1
    assert seen.rfind("\x1b[?25h") > seen.rfind("\x1b[?25l"), "the cursor is shown again"
    piped = subprocess.run(patched(SLOW_AND_QUICK, "generate"), capture_output=True)
    assert piped.stderr == b"Once only.\nError: finished\n"


def test_a_terminal_gets_a_table_and_never_a_binary_format():
    status, seen = on_a_terminal([*PUNNET, "dependencies", "baskets.txt"])
    assert status == 0
    assert seen.index("Read 100 baskets") < seen.index("Together") < seen.index("a + b")
    status, seen = on_a_terminal([*PUNNET, "generate", "--format", "parquet"])
    assert status == 2
    assert "not for a terminal" in seen
