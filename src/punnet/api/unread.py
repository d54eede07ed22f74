"""What the command line needs of its input before it is read."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from punnet.errors import PunnetError
from punnet.reading.files import expanded_paths
from punnet.reading.options import ReadOptions
from punnet.reading.pipeline import Unread


def read_later(source: Any, options: Mapping[str, Any]) -> Unread:
    """Any verb takes this in place of `read(source, **options)`, and refuses a bad option without reading."""
    return Unread(source, ReadOptions.of(dict(options)))


def files_named(path: Path) -> list[Path]:
    """The files that `read` would take for a path, a folder or a pattern."""
    with suppress(PunnetError):  # The reader explains an input that is not there.
        return [file for file, _ in expanded_paths(os.fspath(path))]
    return []
