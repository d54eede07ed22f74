"""A whole result in one Parquet file that other tools can read too.

The rows are the file's table. The rest is JSON under the metadata key "punnet", which ends in a seal:
the format version and a checksum of the whole file. The seal is checked before anything is parsed.
"""

import base64
import io
import json
import os
import re
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.model.findings import Findings
from punnet.workers import check_threads_alive
from punnet.writing.plain import PLAIN_DATA
from punnet.writing.validation import check_findings

VERSION = 1

_KEY = "punnet"
_MAGIC = b"PAR1"
_SEAL_START = b"punnet-result/"
_SEAL = re.compile(re.escape(_SEAL_START) + rb"(\d{1,6})/([0-9a-f]{8})")


def write_parquet(findings: Findings, file: BinaryIO) -> None:
    with progress.task("Writing Parquet"):
        if findings.kind == PLAIN_DATA:
            file.write(_encoded(findings.frame))
            return
        description = {
            "kind": findings.kind,
            "n_baskets": findings.n_baskets,
            "parameters": dict(findings.parameters),
            "summary": findings.summary,
            "tables": {name: base64.b64encode(_encoded(t)).decode() for name, t in findings.tables.items()},
            "seal": f"{_SEAL_START.decode()}{VERSION}/00000000",
        }
        content = _encoded(findings.frame, {_KEY: json.dumps(description)})
        file.write(sealed(content))


def sealed(content: memoryview) -> memoryview:
    """`content` with the right checksum put into its seal."""
    footer_start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    *_, seal = _SEAL.finditer(content, footer_start)
    content[seal.start(2) : seal.end(2)] = _checksum(content, seal)
    return content


def is_saved_result(path: Path) -> bool:
    """Whether this is a Parquet file with a seal, judging by its footer alone."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            file.seek(-8, os.SEEK_END)
            length, magic = int.from_bytes(file.read(4), "little"), file.read(4)
            file.seek(-8 - length, os.SEEK_END)
            return magic == _MAGIC and _SEAL.search(file.read()) is not None
    except OSError:
        return False


def read_findings(path: str | os.PathLike[str]) -> Findings:
    check_threads_alive()
    content = _verified_content(path)
    try:
        frame, metadata = _decoded(content)
        description = json.loads(metadata[_KEY.encode()])
        findings = Findings(
            description["kind"],
            frame,
            description["n_baskets"],
            description["parameters"],
            tuple(description["summary"]),
            {name: _decoded(base64.b64decode(text))[0] for name, text in description["tables"].items()},
        )
        check_findings(findings)
    except (Exception, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        problem = "does not fit in memory" if isinstance(error, MemoryError) else f"is damaged ({cause})"
        raise PunnetError(f"{path} {problem}. Make the result again.") from error
    return findings


def _verified_content(path: str | os.PathLike[str]) -> bytes:
    advice = "Only a result that punnet wrote as Parquet can be loaded."
    if not isinstance(path, str | os.PathLike):
        raise PunnetError(f"Give the path of a file, not a {type(path).__name__}. {advice}")
    try:
        with Path(path).expanduser().open("rb", buffering=0) as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise PunnetError(f"{path} is not a Parquet file. {advice}")
            file.seek(0)
            content = file.read()
    except OSError as error:
        raise PunnetError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if not content.endswith(_MAGIC):
        raise PunnetError(f"{path} is damaged (it is cut short). Copy it or make the result again.")
    seal = _SEAL.match(content, max(0, content.rfind(_SEAL_START)))
    if seal is None:
        raise PunnetError(f"{path} holds no saved result. {advice} For data, use punnet.read.")
    if int(seal[1]) > VERSION:
        raise PunnetError(
            f"{path} has format version {int(seal[1])}; only up to {VERSION} can be read. Upgrade punnet."
        )
    if seal[2] != _checksum(memoryview(content), seal):
        raise PunnetError(f"{path} is damaged, or another program changed it. Make the result again.")
    return content


def _checksum(content: memoryview, seal: re.Match[bytes]) -> bytes:
    """The CRC-32 of all bytes but the checksum's own."""
    return b"%08x" % zlib.crc32(content[seal.end(2) :], zlib.crc32(content[: seal.start(2)]))


def _encoded(frame: pl.DataFrame, metadata: dict[str, Any] | None = None) -> memoryview:
    # In memory, where it is smaller than the frame, because the seal is written last and a pipe cannot seek.
    buffer = io.BytesIO()
    frame.write_parquet(buffer, metadata=metadata)
    return buffer.getbuffer()


def _decoded(content: bytes) -> tuple[pl.DataFrame, dict[bytes, bytes]]:
    # PyArrow reports a malformed page as an error, where Polars can abort the process.
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content), thrift_string_size_limit=min(len(content), 2**31 - 1))
    table = file.read()
    table.validate(full=True)
    return pl.DataFrame(table), file.metadata.metadata
