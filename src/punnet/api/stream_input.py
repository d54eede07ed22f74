"""Telling a stream from other input, without importing anything of streams for that other input."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import punnet
from punnet.errors import PunnetError

if TYPE_CHECKING:
    from punnet.api.stream import Stream


def as_stream(data: Any) -> "Stream | None":
    """The stream that `data` is or names."""
    paths = data if isinstance(data, list | tuple) and data and isinstance(data[0], str | os.PathLike) else [data]
    for path in paths:
        if isinstance(path, str | os.PathLike) and Path(path).suffix.lower() == ".punnet":
            if len(paths) > 1:
                raise PunnetError(f"{path} is a state, and must be the only input. Merge states to add them up.")
            return punnet.Stream.load(path)
    return data if "punnet.api.stream" in sys.modules and isinstance(data, punnet.Stream) else None
