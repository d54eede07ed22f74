"""Cutting text into paragraphs, sentences and words."""

import polars as pl

from punnet.reading.coding import casefolded

_WORD = r"\p{L}[\p{L}\p{M}]*"
_PARAGRAPH_END = r"\n\s*\n|\u{2029}"
_SENTENCE_END = r"""[.!?\u{2026}]+["'\u{201d}\u{2019})\]]*\s+([^\p{Ll}\s])|[\u{3002}\u{ff01}\u{ff1f}\u{964}]"""
_MID_SENTENCE = r"([\p{L},;])\s*\n\s*\n\s*(\p{Ll})"
_NOT_AN_END = r"\b(Mrs?|Ms|Dr|Prof|St|Jr|Sr|Gen|Gov|Sen|Rep|No|vs|\p{Lu})\."
_BREAK = "\x1e"


def units_of(documents: pl.Series, unit: str) -> pl.Series:
    """Each document as a list of its units."""
    if unit == "document":
        return documents.reshape((-1, 1)).arr.to_list() if len(documents) else documents.cast(pl.List(pl.String))
    # Text set double-spaced, or across a page break, has blank lines in mid-sentence. Capitals tell which.
    joined = documents.str.replace_all(_MID_SENTENCE, "${1} ${2}")
    marked = joined.zip_with(documents.str.contains(r"\p{Lu}"), documents).str.replace_all(_PARAGRAPH_END, _BREAK)
    if unit == "sentence":
        marked = marked.str.replace_all(_NOT_AN_END, "${1} ").str.replace_all(_SENTENCE_END, _BREAK + "${1}")
    return marked.str.split(_BREAK)


def words_of(texts: pl.Series) -> pl.Series:
    """Each text as a list of its words, as they are written."""
    return texts.str.extract_all(_WORD)


def folded_words(words: pl.Series) -> pl.Series:
    return casefolded(words.str.normalize("NFC"))
