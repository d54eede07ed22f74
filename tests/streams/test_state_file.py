"""The state file: it opens for good, bad bytes get an error, and a failed write loses nothing."""

import errno
import io
import json
import os
import zipfile
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest

import punnet as pn
from punnet.model.scope import Scope
from tests.streams.naive import ROOT, contents, group, subset_counts

# Written by the first release, from ORDERS and the taxonomy drinks > tea, coffee; food > jam, bread.
VERSION_1 = Path(__file__).with_name("version-1.punnet")
ORDERS = (
    "order,day,sku,price\n1,2024-01-01,tea,5\n1,2024-01-01,jam,5\n2,2024-01-02,tea,1\n"
    "3,2024-02-01,tea,9\n3,2024-02-01,soap,1\n4,2024-02-02,bread,9\n"
)


def test_a_version_1_file_opens_and_goes_on(tmp_path):
    stream = pn.Stream.load(VERSION_1)
    assert contents(stream)[ROOT] == {
        frozenset({"drinks", "food"}): 1,
        frozenset({"drinks", "(not in catalogue)"}): 1,
        frozenset({"food"}): 1,
    }
    assert contents(stream, since="2024-02")["drinks"] == {frozenset({"tea"}): 1, frozenset(): 1}
    assert group(stream, "food + tea").pairs_only
    assert subset_counts(group(stream, "food + tea"))[frozenset({"food", "tea"})] == 1
    (tmp_path / "orders.csv").write_text(ORDERS + "4,2024-02-02,tea,1\n5,2024-03-01,jam,1\n")
    stream.update(tmp_path / "orders.csv")
    assert contents(stream)[ROOT] == {
        frozenset({"drinks", "food"}): 2,
        frozenset({"drinks", "(not in catalogue)"}): 1,
    }


def test_numpy_reads_it_and_saving_changes_nothing():
    with np.load(VERSION_1, allow_pickle=False) as archive:
        assert archive["period_baskets"].tolist() == [1, 2]
        assert json.loads(archive["manifest.json"])["version"] == 1
    saved = pn.Stream.load(VERSION_1).to_bytes()
    assert pn.Stream.from_bytes(saved).to_bytes() == saved


def rewritten(change):
    """The version 1 file with its members changed, and right checksums."""
    with np.load(VERSION_1) as archive:
        members = {name: archive[name] for name in archive.files}
    members["manifest.json"] = json.loads(members["manifest.json"])
    change(members)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("manifest.json", json.dumps(members.pop("manifest.json")))
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)
    return content.getvalue()


def test_any_flipped_byte_or_cut_is_refused_or_harmless():
    content, random = VERSION_1.read_bytes(), Random(0)
    for _ in range(600):
        at = random.randrange(len(content))
        rest = bytes([content[at] ^ random.randrange(1, 256)]) + content[at + 1 :]
        try:
            stream = pn.Stream.from_bytes(content[:at] + random.choice([rest, rest, b""]))
        except pn.PunnetError:
            continue
        assert stream.to_bytes() == pn.Stream.from_bytes(content).to_bytes()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_wrong_values_under_right_checksums_are_refused_or_make_sense():
    random, outcomes = Random(1), Counter()

    def spoil(members):
        name = random.choice([*members, *["manifest.json"] * 8])
        if name == "manifest.json":
            holder, key = random.choice(list(places(members[name])))
            holder[key] = random.choice([None, -1, 0, 1, 2, 5, 2**70, 1.5, True, "", "x", "\ud800", [], [[]], {}])
        elif random.random() < 0.2:
            members[name] = random.choice([members[name][:-1], members[name] * 1.0, members[name][None]])
        else:
            members[name][random.randrange(len(members[name]))] = random.choice([-1, 0, 1, 2, 3, 6, 2**31 - 1])

    for _ in range(400):
        try:
            stream = pn.Stream.from_bytes(rewritten(spoil))
            groups = stream.groups(Scope())
        except pn.PunnetError:
            outcomes["refused"] += 1
            continue
        outcomes["loaded"] += 1
        assert stream.tracked.height >= len(groups)
        for _, baskets in groups:
            assert all(0 < count <= baskets.n_baskets for count in subset_counts(baskets).values())
        assert contents(pn.Stream.from_bytes(stream.to_bytes())) == contents(stream)
    assert outcomes["refused"] > outcomes["loaded"] > 20


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "not a punnet state file"),
        (lambda: VERSION_1.read_bytes()[:-9], "damaged"),
        (lambda: rewritten(lambda members: members["manifest.json"].update(version=2)), "version 2.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_left_untouched(tmp_path, content, message):
    path = tmp_path / "shop.punnet"
    path.write_bytes(content())
    with pytest.raises(pn.PunnetError, match=message), pn.Stream.open(path):
        pass
    assert path.read_bytes() == content()
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_loses_nothing_that_was_saved(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path, more = tmp_path / "shop.punnet", tmp_path / "more.txt"
    pn.Stream().add(["tea"]).save(path)
    more.write_text("tea jam\n")
    saved = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(pn.PunnetError, match="no space left"), pn.Stream.open(path) as stream:
            stream.update(more)
    assert path.read_bytes() == saved
    assert set(tmp_path.iterdir()) == {path, more}
    with pn.Stream.open(path) as stream:
        assert stream.update(more).n_baskets == 2


def test_one_writer_at_a_time_and_no_lost_update(tmp_path):
    path = tmp_path / "shop.punnet"
    pn.Stream().add(["tea"]).save(path)
    early = pn.Stream.load(path)
    with pn.Stream.open(path) as stream:
        stream.add(["jam"])
        with pytest.raises(pn.PunnetError, match="Another process is writing"):
            early.save(path)
    with pytest.raises(pn.PunnetError, match="changed by another writer"):
        early.add(["soap"]).save(path)
    assert contents(pn.Stream.load(path))[ROOT] == {frozenset({"tea"}): 1, frozenset({"jam"}): 1}
