"""A program that counts a folder while being killed 50 times, and compares each finished state.

Children are forked from this process, which has loaded the kernels but never started Polars' threads.
"""

import os
import signal
import sys
import time
from pathlib import Path
from random import Random

import numpy as np

from punnet.api.stream import Stream
from punnet.model.rows import make_rows
from punnet.reading.batches import cutting
from punnet.streaming import store
from punnet.streaming.state import Settings, State

KILLS = 50


def count(state, kill_after=None):
    """Whether the run got to its end."""
    if (child := os.fork()) == 0:
        with Stream.open(state, basket="order", item="sku") as stream:
            stream.update("days")
        os._exit(0)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status == 0


def main():
    cutting.BATCH_ROWS, store.CHECKPOINT_SECONDS, store._WORK_PER_SAVE = 60, 0, 0
    warm = State(None, Settings())
    warm.track(None)
    warm.tally.count(make_rows([0, 1], [warm.nodes.node_for("a", 0)]), None, np.zeros(1, np.int32), 1)
    started = time.monotonic()
    count("calm.punnet")
    duration, random, state = time.monotonic() - started, Random(0), Path("killed.punnet")
    n_kills, halfway = 0, set()
    while n_kills < KILLS or state.exists():
        if count(state, random.uniform(0, duration / 2) if n_kills < KILLS else None):
            assert state.read_bytes() == Path("calm.punnet").read_bytes()
            state.unlink()
        else:
            n_kills += 1
            halfway.add(state.read_bytes() if state.exists() else b"")
    sys.stdout.write(f"{len(halfway)}")


if __name__ == "__main__":
    main()
