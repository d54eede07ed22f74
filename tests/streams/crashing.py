"""A program that counts a folder while being killed 50 times, and compares each finished state.

Children are forked from this process, which has loaded the kernels but never started Polars' threads.
A moment is a number of calls and returns, not of seconds, so that a busy machine meets the same ones.
"""

import itertools
import os
import signal
import sys
from pathlib import Path
from random import Random

import numpy as np

from punnet.api.stream import Stream
from punnet.model.rows import make_rows
from punnet.reading.batches import cutting
from punnet.streaming import store
from punnet.streaming.state import Settings, State

KILLS = 50


def count(state, fatal_moment=None):
    """The moments that the run took, or None if it was killed."""
    moments, taken = itertools.count(), Path("moments")

    def tick(*_):
        if next(moments) == fatal_moment:
            os.kill(os.getpid(), signal.SIGKILL)

    if (child := os.fork()) == 0:
        sys.setprofile(tick)
        with Stream.open(state, basket="order", item="sku") as stream:
            stream.update("days")
        sys.setprofile(None)
        taken.write_text(str(next(moments)))
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return None if status else int(taken.read_text())


def main():
    cutting.BATCH_ROWS, store.CHECKPOINT_SECONDS, store._WORK_PER_SAVE = 60, 0, 0
    warm = State(None, Settings())
    warm.track(None)
    warm.tally.count(make_rows([0, 1], [warm.nodes.node_for("a", 0)]), None, np.zeros(1, np.int32), 1)
    n_moments, random, state = count("calm.punnet"), Random(0), Path("killed.punnet")
    n_kills, halfway, finished = 0, set(), False
    while n_kills < KILLS or not finished:
        if finished := count(state, random.randrange(n_moments // 2) if n_kills < KILLS else None):
            assert state.read_bytes() == Path("calm.punnet").read_bytes()
            assert not list(Path().glob(".*")), "A finished run leaves no lock or draft, its own or a killed one's."
            state.unlink()
        else:
            n_kills += 1
            halfway.add(state.read_bytes() if state.exists() else b"")
    sys.stdout.write(f"{len(halfway)}")


if __name__ == "__main__":
    main()
