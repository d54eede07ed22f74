"""Text: a basket is a document, a paragraph or a sentence, and its items are its words."""

import numpy as np
import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Flags, Rows, make_rows, offsets_of
from punnet.reading.assembly import assemble, owners_of
from punnet.reading.coding import ABSENT, Coded, distinct, is_text, own_categories, renumbered
from punnet.reading.names import match_column
from punnet.reading.origin import finished
from punnet.reading.selection import Selection
from punnet.reading.sources import TEXT
from punnet.reading.vocabulary import choose_words
from punnet.reading.words import folded_words, units_of, words_of
from punnet.words import quoted

_FEW_DOCUMENTS = 300
_LONG_DOCUMENT = 500
"""In words."""

_BYTES_A_STEP = 2**22


def read_text(selection: Selection) -> Baskets:
    options = selection.options
    unit = options.unit or "document"
    column = _text_column(selection)
    cells = selection.whole_rows(selection.read([column], prose=column))
    documents = cells.raw(column)
    if not is_text(documents.dtype) and documents.dtype != pl.Null:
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
    chosen = choose_words(selection, words.values, counts, len(rows.weights), unit)
    if options.unit is None and 0 < len(rows.weights) < _FEW_DOCUMENTS and lengths[kept].mean() > _LONG_DOCUMENT:
        selection.notes.append('A few long documents give little evidence: `unit="paragraph"` will find far more.')
    labels = Labels(words.values.filter(chosen))
    return finished("text", selection, cells.take(sources[kept]), _with_only(rows, chosen), labels)


def _text_column(selection: Selection) -> str:
    columns = selection.table.own_columns
    column = selection.column("text") or (columns[0] if len(columns) == 1 else match_column(TEXT, columns))
    if column is None:
        raise PunnetError(f"Name the column of documents with `text`. The columns are {quoted(columns)}.")
    return column


def _words_by_unit(documents: pl.Series, unit: str) -> tuple[Counts, Counts, Coded]:
    """For each unit its document and its length in words; and all the words, end to end."""
    ends = offsets_of(documents.str.len_bytes().to_numpy())
    starts = np.unique(np.searchsorted(ends[:-1], np.arange(0, ends[-1] + 1, _BYTES_A_STEP)))
    sources, lengths, words, dtype = [], [], [], own_categories()
    with progress.task("Finding words", int(ends[-1])) as advance:
        for start, stop in zip(starts, [*starts[1:], len(documents)], strict=True):
            units = units_of(documents[int(start) : int(stop)], unit)
            found = words_of(units.explode(empty_as_null=False))
            sources.append(owners_of(units.list.len().to_numpy()) + start)
            lengths.append(found.list.len().to_numpy().astype(np.int64))
            words.append(found.explode(empty_as_null=False).cast(dtype))
            advance(int(ends[stop] - ends[start]))
    spelled = distinct(pl.concat(words))
    return np.concatenate(sources), np.concatenate(lengths), spelled.recoded(folded_words(spelled.values))


def _with_only(rows: Rows, chosen: Flags) -> Rows:
    items = renumbered(rows.items, np.where(chosen, chosen.cumsum() - 1, ABSENT))
    kept = np.flatnonzero(items != ABSENT)
    return make_rows(np.searchsorted(kept, rows.offsets), items[kept])
