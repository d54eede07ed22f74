import errno
import os
import stat

import pytest

from punnet.atomic import atomic_write, discard_unfinished
from punnet.errors import PunnetError


def write(path, content=b"new", then=None):
    with atomic_write(path) as file:
        file.write(content)
        if then:
            raise then


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out").write_bytes(b"old")
    return tmp_path / "out"


def test_the_old_file_stands_until_the_end(old):
    with atomic_write(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert old.read_bytes() == b"new"
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), PunnetError),
    ],
)
def test_a_failure_loses_nothing_and_leaves_nothing(old, failure, seen):
    with pytest.raises(seen):
        write(old, then=failure)
    assert old.read_bytes() == b"old"
    assert list(old.parent.iterdir()) == [old]


def test_the_data_is_synced_before_the_rename_and_the_folder_after(old, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((stat.S_ISDIR(os.fstat(fd).st_mode), old.read_bytes())))
    write(old)
    assert synced == [(False, b"old"), (True, b"new")]


def test_permissions_are_the_old_files_or_the_usual(old):
    usual = old.stat().st_mode
    old.chmod(0o600)
    write(old)
    write(old.with_name("fresh"))
    assert stat.S_IMODE(old.stat().st_mode) == 0o600
    assert old.with_name("fresh").stat().st_mode == usual


def test_a_link_is_followed(old):
    link = old.with_name("link")
    link.symlink_to(old)
    write(link)
    assert link.is_symlink()
    assert old.read_bytes() == b"new"


def test_the_longest_name_can_be_written(tmp_path):
    write(tmp_path / ("x" * 255))
    assert (tmp_path / ("x" * 255)).read_bytes() == b"new"


def test_streams_are_written_and_not_replaced(tmp_path, capfd):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe)
        assert reader.read() == b"new"
    assert pipe.is_fifo()
    os.write(1, b"before ")
    write("/dev/stdout")
    assert capfd.readouterr().out == "before new"


@pytest.mark.parametrize(("name", "cause"), [("", "is a folder"), ("absent/out", "no folder"), ("x" * 300, "too long")])
def test_a_bad_place_is_explained(tmp_path, name, cause):
    with pytest.raises(PunnetError, match=cause):
        write(tmp_path / name)


def test_drafts_can_be_discarded_without_unwinding(old):
    writing = atomic_write(old)
    writing.__enter__()
    assert len(list(old.parent.iterdir())) == 2
    discard_unfinished()
    assert list(old.parent.iterdir()) == [old]
    writing.__exit__(KeyboardInterrupt, KeyboardInterrupt(), None)
