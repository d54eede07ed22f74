"""Text: a basket is a document, a paragraph or a sentence, and its items are its words."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.query import least_passing
from punnet.model.rows import Counts, Flags, Rows, make_rows, offsets_of
from punnet.reading.assembly import assemble, owners_of
from punnet.reading.coding import ABSENT, Coded, casefolded, distinct, own_categories, renumbered
from punnet.reading.decoding import Text
from punnet.reading.files import list_files
from punnet.reading.names import counted, listed, match_column
from punnet.reading.origin import finished
from punnet.reading.selection import Selection
from punnet.reading.sources import TEXT

DEFAULT_VOCABULARY = 2000
"""With no bound on document frequency, a larger vocabulary is cut down to at most this."""
DEFAULT_MAX_SHARE = 0.5

_WORD = r"\p{L}[\p{L}\p{M}]*"
_PARAGRAPH_END = r"\n\s*\n|\u{2029}"
_SENTENCE_END = (
    r"""[.!?\u{2026}]+["'\u{201d}\u{2019})\]]*\s+([^\p{Ll}\s])|[\u{3002}\u{ff01}\u{ff1f}\u{964}]"""
)
_MID_SENTENCE = r"([\p{L},;])\s*\n\s*\n\s*(\p{Ll})"
_NOT_AN_END = r"\b(Mrs?|Ms|Dr|Prof|St|Jr|Sr|Gen|Gov|Sen|Rep|No|vs|\p{Lu})\."
_BREAK = "\x1e"
_BYTES_A_STEP = 2**22


def read_text(selection: Selection) -> Baskets:
    options = selection.options
    unit = options.unit or "document"
    column = _text_column(selection)
    cells = selection.whole_rows(selection.read([column], prose=column))
    documents = cells.raw(column)
    if documents.dtype.is_nested():
        raise PunnetError(f"`text` needs a column of text, and {column!r} holds {documents.dtype}.")
    sources, lengths, words = _words_by_unit(documents.cast(pl.String).fill_null(""), unit)

    has_words = np.zeros(len(cells), np.bool_)
    has_words[sources[lengths > 0]] = True
    selection.note_dropped(len(cells) - np.count_nonzero(has_words), "document", "with no words")
    kept = lengths >= (options.min_words or 1)
    selection.note_dropped(np.count_nonzero(~kept & (lengths > 0)), unit, "shorter than `min_words`")
    has_basket = np.zeros(len(cells), np.bool_)
    has_basket[sources[kept]] = True
    selection.keep(cells, has_basket, "too few words")
    codes = words.codes if kept.all() else words.codes[np.repeat(kept, lengths)]
    rows = assemble(owners_of(lengths[kept]), codes, int(kept.sum()), len(words.values))

    counts = np.bincount(rows.items, minlength=len(words.values))
    chosen = _vocabulary(selection, words.values, counts, len(rows.weights), unit)
    labels = Labels(words.values.filter(chosen))
    return finished("text", selection, cells.take(sources[kept]), _with_only(rows, chosen), labels)


def _text_column(selection: Selection) -> str:
    columns = selection.table.own_columns
    column = selection.column("text") or (columns[0] if len(columns) == 1 else match_column(TEXT, columns))
    if column is None:
        raise PunnetError(f"Name the column of documents with `text`. The columns are {listed(columns)}.")
    return column


def _words_by_unit(documents: pl.Series, unit: str) -> tuple[Counts, Counts, Coded]:
    """For each unit its document and its length in words; and all the words, end to end."""
    ends = offsets_of(documents.str.len_bytes().to_numpy())
    starts = np.unique(np.searchsorted(ends[:-1], np.arange(0, ends[-1] + 1, _BYTES_A_STEP)))
    sources, lengths, words, dtype = [], [], [], own_categories()
    with progress.task("Finding words", int(ends[-1])) as advance:
        for start, stop in zip(starts, [*starts[1:], len(documents)], strict=True):
            units = _units(documents[int(start) : int(stop)], unit)
            found = units.explode(empty_as_null=False).str.extract_all(_WORD)
            sources.append(owners_of(units.list.len().to_numpy()) + start)
            lengths.append(found.list.len().to_numpy().astype(np.int64))
            words.append(found.explode(empty_as_null=False).cast(dtype))
            advance(int(ends[stop] - ends[start]))
    spelled = distinct(pl.concat(words))
    return np.concatenate(sources), np.concatenate(lengths), spelled.recoded(_folded(spelled.values))


def _units(documents: pl.Series, unit: str) -> pl.Series:
    """Each document as a list of its units."""
    if unit == "document":
        return (
            documents.reshape((-1, 1)).arr.to_list() if len(documents) else documents.cast(pl.List(pl.String))
        )
    # Text set double-spaced, or across a page break, has blank lines in mid-sentence. Capitals tell which.
    joined = documents.str.replace_all(_MID_SENTENCE, "${1} ${2}")
    marked = joined.zip_with(documents.str.contains(r"\p{Lu}"), documents).str.replace_all(
        _PARAGRAPH_END, _BREAK
    )
    if unit == "sentence":
        marked = marked.str.replace_all(_NOT_AN_END, "${1} ").str.replace_all(_SENTENCE_END, _BREAK + "${1}")
    return marked.str.split(_BREAK)


def _folded(words: pl.Series) -> pl.Series:
    return casefolded(words.str.normalize("NFC"))


def _vocabulary(selection: Selection, words: pl.Series, counts: Counts, n_units: int, unit: str) -> Flags:
    """Which words are items. Every one left out is accounted for in a note."""
    options = selection.options
    chosen: Flags = counts > 0

    def leave_out(unwanted: Flags, reason: str) -> None:
        if len(going := np.flatnonzero(chosen & unwanted)):
            commonest = going[np.argsort(-counts[going], kind="stable")[:3]]
            examples = listed(words.gather(commonest).to_list())
            selection.notes.append(f"Left out {counted(len(going), 'word')}, such as {examples}: {reason}.")
            chosen[going] = False

    if options.stop_words is not None:
        leave_out(words.is_in(_stop_words(options.stop_words).implode()).to_numpy(), "in `stop_words`")
    least, most = options.min_document_share, options.max_document_share
    if least is None and most is None and np.count_nonzero(chosen) > DEFAULT_VOCABULARY:
        # Few documents cannot tell a word in most of them from any other.
        most = DEFAULT_MAX_SHARE if n_units >= 10 else None
    if most is not None:
        leave_out(
            counts / max(1, n_units) > most, f"in over {100 * most:g}% of {unit}s (`max_document_share`)"
        )
    if least is not None:
        leave_out(
            counts < least_passing(least, n_units),
            f"in under {100 * least:g}% of {unit}s (`min_document_share`)",
        )
    elif np.count_nonzero(chosen) > DEFAULT_VOCABULARY:
        # Words that tie stay or go together, and the commonest always stay.
        floor = min(np.sort(counts[chosen])[-DEFAULT_VOCABULARY - 1] + 1, counts[chosen].max())
        leave_out(
            counts < floor,
            f"in fewer than {floor:,} {unit}s, to keep to {DEFAULT_VOCABULARY:,} words "
            "(`min_document_share` sets another bound)",
        )
    return chosen


def _stop_words(given: str | Sequence[str]) -> pl.Series:
    """Cut into words as the documents are, so that "don't" removes both "don" and "t"."""
    texts = [Text(file, None).whole() for file in list_files([given])] if isinstance(given, str) else given
    return _folded(pl.Series(texts, dtype=pl.String).str.extract_all(_WORD).explode(empty_as_null=False))


def _with_only(rows: Rows, chosen: Flags) -> Rows:
    items = renumbered(rows.items, np.where(chosen, chosen.cumsum() - 1, ABSENT))
    kept = np.flatnonzero(items != ABSENT)
    return make_rows(np.searchsorted(kept, rows.offsets), items[kept])
