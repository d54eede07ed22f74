"""Which of a collection's words become items."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from punnet.model.query import least_passing
from punnet.model.rows import Counts, Flags
from punnet.reading.decoding import Text
from punnet.reading.files import list_files
from punnet.reading.selection import Selection
from punnet.reading.words import folded_words, words_of
from punnet.words import counted, quoted

DEFAULT_VOCABULARY = 2000
"""With no bound on document frequency, a larger vocabulary is cut down to at most this."""
DEFAULT_MAX_SHARE = 0.5
WORDS_A_DOCUMENT = 4
"""Few documents get fewer words: rare ones could not pass a test, and would only make it stricter for all."""


def choose_words(selection: Selection, words: pl.Series, counts: Counts, n_units: int, unit: str) -> Flags:
    """Which words are items. Every one left out is accounted for in a note."""
    options = selection.options
    chosen: Flags = counts > 0

    def leave_out(unwanted: Flags, reason: str) -> None:
        if len(going := np.flatnonzero(chosen & unwanted)):
            commonest = going[np.argsort(-counts[going], kind="stable")[:3]]
            examples = quoted(words.gather(commonest).to_list())
            selection.notes.append(f"Left out {counted(len(going), 'word')}, such as {examples}: {reason}.")
            chosen[going] = False

    if options.stop_words is not None:
        leave_out(words.is_in(_stop_words(options.stop_words).implode()).to_numpy(), "in `stop_words`")
    least, most = options.min_document_share, options.max_document_share
    is_large = np.count_nonzero(chosen) > DEFAULT_VOCABULARY
    n_words = min(DEFAULT_VOCABULARY, WORDS_A_DOCUMENT * max(n_units, 50))
    if least is None and most is None and is_large:
        # Few documents cannot tell a word in most of them from any other.
        most = DEFAULT_MAX_SHARE if n_units >= 10 else None
    if most is not None:
        leave_out(counts / max(1, n_units) > most, f"in over {100 * most:g}% of {unit}s (`max_document_share`)")
    if least is not None:
        leave_out(
            counts < least_passing(least, n_units),
            f"in under {100 * least:g}% of {unit}s (`min_document_share`)",
        )
    elif is_large and np.count_nonzero(chosen) > n_words:
        # Words that tie stay or go together, and the commonest always stay.
        floor = min(np.sort(counts[chosen])[-n_words - 1] + 1, counts[chosen].max())
        leave_out(
            counts < floor,
            f"in fewer than {floor:,} {unit}s, to keep to {n_words:,} words (`min_document_share` sets another bound)",
        )
    return chosen


def _stop_words(given: str | Sequence[str]) -> pl.Series:
    """Cut into words as the documents are, so that "don't" removes both "don" and "t"."""
    texts = [Text(file, None).whole() for file in list_files([given])] if isinstance(given, str) else given
    return folded_words(words_of(pl.Series(texts, dtype=pl.String)).explode(empty_as_null=False))
