"""Pieces of work on threads."""

import time

import pytest

from punnet.workers import run_in_stretches


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("n_pieces", [0, 1, 5, 200])
def test_stretches_do_each_piece_once_however_uneven(threads, n_pieces):
    done = []
    run_in_stretches(lambda i: (time.sleep(0.002 * (i < 10)), done.append(i)), n_pieces, threads, "Working")
    assert sorted(done) == list(range(n_pieces))


def test_an_error_in_a_stretch_is_raised():
    with pytest.raises(IndexError):
        run_in_stretches([0, 1, 2].__getitem__, 4, 2, "Working")
