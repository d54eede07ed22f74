"""The most that one reading takes. Past any of these it stops at once, and says so."""

from punnet.errors import PunnetError

MAX_ROWS = 1_000_000_000
"""Rows of input, and so baskets."""
MAX_ITEMS = 50_000_000
"""Distinct items."""
MAX_COLUMNS = 200_000
MAX_LINE_BYTES = 64 * 2**20
"""One line or record of a file, or one document."""
MAX_EXPANSION = 200
"""How many times its own size a compressed file may unpack to, once it is past `ANY_EXPANSION_BYTES`."""
ANY_EXPANSION_BYTES = 64 * 2**20
MAX_SQL_OPERATIONS = 500
"""Operators, keywords and brackets in one expression: Polars recurses on them. Values are not limited."""


def check_rows(n_rows: int) -> None:
    if n_rows > MAX_ROWS:
        raise PunnetError(f"The input passes the limit of {MAX_ROWS:,} rows. Count it as a stream instead.")


def check_items(n_items: int) -> None:
    if n_items > MAX_ITEMS:
        raise PunnetError(f"The input passes the limit of {MAX_ITEMS:,} distinct items. Is `item` the right column?")


def check_columns(n_columns: int, name: str) -> None:
    if n_columns > MAX_COLUMNS:
        raise PunnetError(
            f"{name} passes the limit of {MAX_COLUMNS:,} columns. Give it as order lines or a sparse matrix."
        )


def check_line(n_bytes: int, name: str) -> None:
    if n_bytes > MAX_LINE_BYTES:
        raise PunnetError(
            f"{name} has a line, quoted field or document past the limit of {MAX_LINE_BYTES >> 20} MB. "
            "Check its line endings and its quotes."
        )


def check_expansion(unpacked: int, packed: int, name: str) -> None:
    if unpacked > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise PunnetError(f"{name} unpacks to over {MAX_EXPANSION} times its size. If that is right, unpack it first.")
