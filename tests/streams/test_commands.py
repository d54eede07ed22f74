"""`punnet stream` and `punnet merge`: options, pipes, signals and crashes."""

import gzip
import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest

import punnet as pn
from punnet.cli.app import run
from punnet.reading.batches import inputs, keys
from tests.streams.naive import HEADER, ORDERS, ROOT, contents, order_lines

ITEMS = ["tea", "jam", "milk", "bread"]
FLAGS = [word for option, value in ORDERS.items() for word in (f"--{option}", value)]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("products.csv").write_text("sku,aisle\ntea,drinks\nmilk,drinks\njam,food\nbread,food\n")
    for day in range(3):
        Path(f"{day}.csv").write_text(HEADER + "".join(order_lines(Random(day), ITEMS, 30, 100 * day)))


def piped(monkeypatch, content, *arguments):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    return run(["stream", "-", "--state", "pipe.punnet", *arguments])


def test_later_runs_use_the_stored_options_and_refuse_others(capsys):
    taxonomy = ["--taxonomy", "products.csv", "--taxonomy-levels", "aisle"]
    assert run(["stream", "0.csv", "--state", "s.punnet", *FLAGS, *taxonomy]) == 0
    assert run(["stream", "0.csv", "1.csv", "--state", "s.punnet"]) == 0
    assert run(["stream", "1.csv", "--state", "s.punnet", *FLAGS, *taxonomy, "--item", "SKU"]) == 0
    expected = pn.Stream(pn.Taxonomy.read("products.csv", levels="aisle"), **ORDERS).update(["0.csv", "1.csv"])
    assert Path("s.punnet").read_bytes() == expected.to_bytes()
    for other, message in [
        (["--where", "price > 1"], "--where is not set"),
        (["--period", "day"], "--period is 'week'"),
        (["--taxonomy-prefixes", "1"], "another taxonomy"),
        (["missing.csv"], "no file or folder"),
        (["s.punnet"], "is a state"),
    ]:
        assert run(["stream", "2.csv", "--state", "s.punnet", *other]) == 2
        assert message in capsys.readouterr().err
    assert Path("s.punnet").read_bytes() == expected.to_bytes()
    assert run(["stream", "--state", "s.punnet", "--track", "tea + food", "--untrack", "aisle"]) == 0
    assert "It tracks the root; 1 hand-picked group." in capsys.readouterr().err


def test_merge_adds_to_its_state_or_changes_nothing(capsys):
    for day in range(3):
        pn.Stream(**ORDERS).update(f"{day}.csv").save(f"{day}.punnet")
    assert run(["merge", "0.punnet", "1.punnet", "--state", "all.punnet"]) == 0
    before = Path("all.punnet").read_bytes()
    assert run(["merge", "2.punnet", "1.punnet", "--state", "all.punnet"]) == 2
    assert "both have counted rows of 1.csv" in capsys.readouterr().err
    assert Path("all.punnet").read_bytes() == before
    assert run(["merge", "all.punnet", "2.punnet", "--state", "all.punnet"]) == 0
    total = pn.Stream.load("all.punnet")
    assert contents(total) == contents(pn.Stream(**ORDERS).update("*[0-9].csv"))
    assert total.update("*[0-9].csv").notes[0] == "Counted 0 new baskets."


@pytest.mark.parametrize(
    "packed", [bytes, gzip.compress, bytes.rstrip, lambda content: content.decode().encode("utf-16")]
)
def test_a_pipe_cut_anywhere_counts_each_basket_once(monkeypatch, packed):
    for size in ("_PIECE_BYTES", "FIRST_CHUNK_BYTES", "CHUNK_BYTES"):
        monkeypatch.setattr(inputs, size, 333)
    assert piped(monkeypatch, packed(Path("0.csv").read_bytes()), *FLAGS) == 0
    assert contents(pn.Stream.load("pipe.punnet")) == contents(pn.Stream(**ORDERS).update("0.csv"))


@pytest.mark.parametrize(("remembered", "status"), [(1000, 2), (5, 0)])
def test_scattered_lines_in_a_pipe_are_refused_among_the_recent_keys(monkeypatch, capsys, remembered, status):
    for size in ("_PIECE_BYTES", "FIRST_CHUNK_BYTES", "CHUNK_BYTES"):
        monkeypatch.setattr(inputs, size, 100)
    monkeypatch.setattr(keys, "RECENT_KEYS", remembered)
    content = "order,sku\n" + "".join(f"{order % 60},tea\n" for order in range(62))
    assert piped(monkeypatch, content.encode(), "--basket", "order", "--item", "sku") == status
    assert ("lines of basket '0' are not adjacent" in capsys.readouterr().err) == bool(status)


def wait_for(n_baskets):
    deadline = time.monotonic() + 120
    while not Path("s.punnet").exists() or pn.Stream.load("s.punnet").n_baskets != n_baskets:
        assert time.monotonic() < deadline
        time.sleep(0.1)


@posix_only
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_quiet_pipe_is_checkpointed_and_a_signal_saves_the_rest(capsys, number, status):
    command = [sys.executable, "-m", "punnet", "stream", "-", "--basket", "order", "--item", "sku"]
    with subprocess.Popen(
        [*command, "--state", "s.punnet"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"order,sku\n1,tea\n1,jam\n2,tea\n2,mi")
        process.stdin.flush()
        wait_for(1)
        assert run(["stream", "0.csv", "--state", "s.punnet"]) == 2
        assert "Another process is writing" in capsys.readouterr().err
        process.send_signal(number)
        assert process.wait(60) == status
        assert b"is saved" in process.stderr.read()
    assert contents(pn.Stream.load("s.punnet"))[ROOT] == {frozenset({"tea", "jam"}): 1, frozenset({"tea"}): 1}


@posix_only
def test_killed_at_50_random_moments_the_state_is_an_undisturbed_runs():
    Path("days").mkdir()
    adjacent, scattered = (order_lines(Random(day), ITEMS, 60) for day in range(2))
    Path("days/a.csv").write_text(HEADER + "".join(adjacent))
    Path("days/b.csv").write_text(HEADER + "".join(Random(0).sample(scattered, len(scattered))))
    program = [sys.executable, str(Path(__file__).with_name("crashing.py"))]
    n_halfway_states = int(
        subprocess.run(
            program,
            env=os.environ | {"POLARS_MAX_THREADS": "1"},
            check=True,
            stdout=subprocess.PIPE,
            timeout=300,
        ).stdout
    )
    assert n_halfway_states > 2
    assert pn.Stream.load("calm.punnet").n_baskets == 120
