"""From a file's bytes to blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator

from punnet.errors import PunnetError
from punnet.reading.files import File
from punnet.reading.limits import check_line


class Text:
    """A file as text. Its encoding, if not given, is settled by the first bytes that are not ASCII."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.file = file
        self.encoding = encoding

    def blocks(self, watched: bool = False) -> Iterator[bytes]:
        """UTF-8 with no byte-order mark, each block ending with a line."""
        # Cut twice: the first keeps characters whole for detection, the second mends what UTF-16 left over.
        lines = self._whole_lines(self.file.chunks(watched))
        return self._whole_lines(_with_line_feeds(self._decoded(lines)))

    def sample(self, n_lines: int = 30) -> str:
        """The start of the text, in whole lines: at least `n_lines` of them if there are so many."""
        blocks = []
        for block in self.blocks():
            blocks.append(block)
            n_lines -= block.count(b"\n")
            if n_lines <= 0 or len(blocks) > 2:
                break
        return b"".join(blocks).decode()

    def whole(self) -> str:
        blocks, size = [], 0
        for block in self.blocks():
            blocks.append(block)
            check_line(size := size + len(block), self.file.name)
        return b"".join(blocks).decode()

    def _whole_lines(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        rest = b""
        for chunk in chunks:
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r") + 1
            if end:
                yield b"".join([rest, memoryview(chunk)[:end]]) if rest else chunk[:end]
                rest = b""
            rest += chunk[end:]
            check_line(len(rest), self.file.name)
        if rest:
            yield rest

    def _decoded(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        decoder = None
        try:
            for block in blocks:
                if self.encoding not in (None, "utf-8", "cp1252") or not block.isascii():
                    self.encoding = self.encoding or self._detect(block)
                    decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                    block = decoder.decode(block).replace("\ufeff", "").encode()
                if b"\0" in block:
                    raise PunnetError(
                        f"{self.file.name} holds NUL bytes, so it is damaged or not plain text. Unpack it if "
                        'it is an archive; for UTF-16 with no byte-order mark, give `encoding="utf-16-le"`.'
                    )
                yield block
            if decoder:
                yield decoder.decode(b"", final=True).encode()
        except UnicodeError:
            raise PunnetError(
                f"{self.file.name} is not {self.encoding} text throughout. Give its `encoding`, "
                'such as `encoding="cp1252"`, or save it again as UTF-8.'
            ) from None

    def _detect(self, block: bytes) -> str:
        from charset_normalizer import from_bytes  # Slow to import, and most files are ASCII.

        sample = block[: len(block) // 2 * 2] if b"\0" in block else block
        # Labels are not prose: no reading may be ruled out for looking odd.
        matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1000)
        fitting = {encoding for match in matches for encoding in match.could_be_from_charset}
        for encoding in ("utf_16", "utf_8", "cp1252"):
            if encoding in fitting:
                return codecs.lookup(encoding).name
        raise PunnetError(
            f"{self.file.name} is not UTF-8, UTF-16 or cp1252 text, Parquet or a workbook. "
            "If it is text, give its `encoding`; if it is an archive, unpack it."
        )


def _with_line_feeds(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """With line feeds for carriage returns, in a file that ends its first line with one alone."""
    by_returns = None
    for block in blocks:
        if by_returns is None:
            by_returns = bool(re.match(rb"[^\r\n]*\r(?!\n|\Z)", block))
        yield block.replace(b"\r", b"\n") if by_returns else block
