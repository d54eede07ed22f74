"""The state as one file: a ZIP archive of a JSON manifest and NumPy arrays. See docs/state-file.md."""

import io
import json
import zipfile
from dataclasses import asdict
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.lib import format as npy
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.kernels.streaming.table import Patterns
from punnet.model.rows import offsets_of
from punnet.model.taxonomy import ROOT, Tree
from punnet.streaming import patterns as lists
from punnet.streaming import periods
from punnet.streaming.checking import check_counts, require
from punnet.streaming.ledger import CountedFile, Version
from punnet.streaming.nodes import Nodes
from punnet.streaming.state import MOST_BASKETS, Settings, State
from punnet.streaming.tracking import STATUSES, Members
from punnet.streaming.views import View

FORMAT, VERSION = "punnet stream state", 1

_MANIFEST = "manifest.json"
_ARRAYS = {
    "periods": "<i4",
    "period_baskets": "<i8",
    "group_baskets": "<i8",
    "pattern_groups": "<i4",
    "pattern_periods": "<i4",
    "pattern_sizes": "<i4",
    "pattern_counts": "<i8",
    "pattern_nodes": "<i4",
}
_TAXONOMY = {"parent": pl.Int32, "name": pl.String, "level": pl.String, "is_item": pl.Boolean}


def write(view: View, file: BinaryIO) -> None:
    """Equal states give equal bytes: the archive holds no time."""
    found = view.patterns
    if found.weights.min(initial=0) < 0:
        raise PunnetError("A grown file no longer reads as it did when it was counted. Nothing was saved.")
    arrays: tuple[NDArray[Any], ...] = (
        view.periods,
        np.array([view.tally.baskets[period] for period in view.periods.tolist()]),
        view.totals.ravel(),
        lists.groups_of(found),
        lists.periods_of(found),
        lists.sizes_of(found),
        found.weights,
        found.nodes,
    )
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(_manifest(view.state)))
        for (name, dtype), array in zip(_ARRAYS.items(), arrays, strict=True):
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, array.astype(dtype, copy=False), version=(1, 0), allow_pickle=False)


def _manifest(state: State) -> dict[str, Any]:
    nodes, tally = state.nodes, state.tally
    return {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(state.settings),
        "expired_baskets": tally.n_expired,
        "files": [asdict(counted) for counted in state.files],
        "origins": state.origins,
        "open_depths": sorted(state.open_depths),
        "groups": [
            {
                "class": None if group.members.picked else group.members.parent,
                "picked": group.members.picked,
                "status": group.status,
                "pairs_only": group.pairs_only,
                "missed_files": f"{group.missed_files:x}",
            }
            for group in tally.groups
        ],
        "taxonomy": None if nodes.tree is None else nodes.tree.to_frame().to_dict(as_series=False),
        "items": {
            "added": list(zip(nodes.names[nodes.n_fixed :], nodes.parents[nodes.n_fixed :].tolist(), strict=True)),
            "codes": nodes.by_code,
            "labels": list(nodes.shown.items()),
            "columns": list(nodes.columns.items()),
            "integers": nodes.integers,
        },
    }


def read(file: BinaryIO, name: str) -> State:
    """The state in `file`. Nothing in it is trusted."""
    manifest = None
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(_member(archive, _MANIFEST))
            require(manifest["format"] == FORMAT and _whole(manifest["version"], least=1), "no format mark")
            if manifest["version"] == VERSION:
                arrays = {key: _array(_member(archive, f"{key}.npy"), dtype) for key, dtype in _ARRAYS.items()}
                return _restored(manifest, arrays)
    except MemoryError:
        raise
    except Exception as error:  # Bad bytes surface as a dozen kinds of error in zipfile, json and NumPy.
        cause = f" ({str(error).rstrip('.')})" if isinstance(error, PunnetError) else ""
        what = "is not a punnet state file, or is damaged" if manifest is None else f"is damaged{cause}"
        raise PunnetError(f"{name} {what}. It was left as it is; restore a copy, or use another name.") from error
    raise PunnetError(f"{name} has format version {manifest['version']}; this punnet reads {VERSION}. Upgrade it.")


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # Uncompressed, a member cannot be larger than the file. Reading it checks its CRC.
    require(archive.getinfo(name).compress_type == zipfile.ZIP_STORED, f"{name} is compressed")
    with archive.open(name) as member:
        return b"".join(iter(lambda: member.read(1 << 24), b""))


def _array(content: bytes, dtype: str) -> NDArray[Any]:
    """The header is compared with the one that `write` gives, and never parsed."""
    start = 10 + int.from_bytes(content[8:10], "little")
    array = np.frombuffer(content, dtype, offset=start)
    header = io.BytesIO()
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(array))
    require(header.getvalue()[10:].split() == content[10:start].split(), "an array has the wrong type or shape")
    return array.astype(np.int64)


def _whole(value: Any, least: int = 0, most: int = MOST_BASKETS) -> int:
    require(type(value) is int and least <= value <= most, "a number is out of range")
    return int(value)


def _text(value: Any) -> str:
    require(isinstance(value, str), "a name is not text")
    return str(value.encode().decode())


def _restored(manifest: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> State:
    columns = manifest["taxonomy"]
    tree = None if columns is None else Tree.from_frame(pl.DataFrame(columns, schema=_TAXONOMY))
    state = State(tree, _settings(**manifest["settings"]))
    _restore_items(state.nodes, manifest["items"])
    state.files = [_counted_file(**entry) for entry in manifest["files"]]
    state.origins = [_text(origin) for origin in manifest["origins"]]
    state.open_depths = set(map(_whole, manifest["open_depths"]))
    _restore_groups(state, manifest["groups"])
    tally, numbers = state.tally, arrays["periods"]
    tally.n_expired = _whole(manifest["expired_baskets"], most=MOST_BASKETS if tally.keep_periods else 0)
    last = periods.last_number(state.settings.period)
    require(bool((np.diff(numbers, prepend=-1, append=last + 1) > 0).all()), "the periods are out of order")
    totals = arrays["group_baskets"].reshape(len(numbers), len(tally.groups))
    tally.baskets = dict(zip(numbers.tolist(), map(_whole, arrays["period_baskets"].tolist()), strict=True))
    tally.totals = dict(zip(numbers.tolist(), totals, strict=True))
    _whole(tally.n_counted)
    groups, own_periods, sizes, counts, nodes = (a for key, a in arrays.items() if key.startswith("pattern"))
    require(len(groups) == len(own_periods) == len(sizes) == len(counts), "the arrays differ in length")
    require(bool(np.isin(own_periods, numbers).all()), "a pattern has no period")
    found = Patterns(lists.tags_of(groups, own_periods), offsets_of(sizes), nodes.astype(np.int32), counts)
    check_counts(found, tally)
    tally.replace_patterns(found)
    require(len(tally.patterns.tags) == len(counts), "a pattern is listed twice")
    return state


def _settings(reading: dict[str, Any], classes: dict[str, Any] | None, **others: Any) -> Settings:
    for value in reading.values():
        for part in value if isinstance(value, list) else [value]:
            if not isinstance(part, int):
                _text(part)
    if classes is not None:
        classes = {
            "levels": list(map(_text, classes["levels"])),
            "prefixes": list(map(_whole, classes["prefixes"])),
        }
    return Settings(reading=reading, classes=classes, **others)


def _restore_items(nodes: Nodes, items: dict[str, Any]) -> None:
    for name, parent in items["added"]:
        require(nodes.is_class(_whole(parent)), "an item is not under a class")
        number = len(nodes)
        require(nodes.node_for(_text(name), parent) == number, "an item is listed twice")
    last = len(nodes) - 1
    nodes.by_code = {_text(code): _whole(node, ROOT + 1, last) for code, node in items["codes"].items()}
    nodes.shown = {_whole(node, most=last): _text(label) for node, label in items["labels"]}
    nodes.columns = {_whole(node, most=last): _text(column) for node, column in items["columns"]}
    nodes.integers = bool(items["integers"])
    require(not any(map(nodes.is_class, nodes.by_code.values())), "an item is a class")


def _restore_groups(state: State, entries: list[dict[str, Any]]) -> None:
    nodes, wanted = state.nodes, []
    for entry in entries:
        picked = tuple(_whole(node, ROOT + 1, len(nodes) - 1) for node in entry["picked"])
        require(picked == tuple(sorted(set(picked))) and entry["status"] in STATUSES, "a group is malformed")
        require(bool(picked) or nodes.is_class(_whole(entry["class"])), "a group has no class")
        wanted.append(Members(-1 if picked else entry["class"], picked))
    state.tally.numbers(wanted, STATUSES[0])
    for group, entry in zip(state.tally.groups, entries, strict=True):
        group.status, group.pairs_only = entry["status"], bool(entry["pairs_only"])
        group.missed_files = int(entry["missed_files"], 16) & ((1 << len(state.files)) - 1)


def _counted_file(name: Any, versions: Any, opening: Any, position: Any) -> CountedFile:
    known = [Version(_whole(n_bytes), _text(sha256)) for n_bytes, sha256 in versions]
    require(bool(known) and known == sorted(known), "a file's versions are out of order")
    if position is not None:
        position = _text(position) if isinstance(position, str) else _whole(position)
    return CountedFile(_text(name), known, [_text(digest) for digest in opening], position)
