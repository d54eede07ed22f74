"""Text: words, units, and bounds on the vocabulary."""

import polars as pl
import pytest

import punnet as pn
from punnet.reading import vocabulary
from punnet.reading.layouts import text
from tests.reading.naive import notes_of, read_sets, sets_of

STORY = "Mr. Fox ran. He hid!\n\nNobody\n\ncame, e.g. today."


def test_a_word_is_a_run_of_letters_in_any_script_case_folded():
    words = read_sets(["The 2 CAFÉS, the cafe\u0301s; STRASSE-Straße हिन्दी Москва"], layout="text")
    assert words == [{"the", "cafés", "strasse", "हिन्दी", "москва"}]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("document", ["mr fox ran he hid nobody came e g today", "end"]),
        ("paragraph", ["mr fox ran he hid", "nobody came e g today", "end"]),
        ("sentence", ["mr fox ran", "he hid", "nobody came e g today", "end"]),
    ],
)
def test_units(unit, expected, monkeypatch):
    monkeypatch.setattr(text, "_BYTES_A_STEP", 8)
    frame = pl.DataFrame({"author": ["a", "b", "c", "d"], "body": [STORY, None, "12", "End"]})
    baskets = pn.read(frame, text="body", unit=unit)
    assert sets_of(baskets) == [set(words.split()) for words in expected]
    assert baskets.source.by_basket("author").to_list() == ["a"] * (len(expected) - 1) + ["d"]
    assert "Dropped 2 documents with no words" in notes_of(baskets)


def test_a_folder_of_documents_in_several_encodings(saved, tmp_path):
    saved("Thé vert".encode("cp1252"), "a.txt")
    saved("thé noir".encode("utf-16"), "more/b.md")
    saved("", "c.txt")
    baskets = pn.read(tmp_path, layout="text")
    assert sets_of(baskets) == [{"thé", "vert"}, {"thé", "noir"}]
    assert baskets.source.by_basket("file").to_list() == ["a.txt", "more/b.md"]


def test_length_counts_repeats_and_shares_are_of_the_documents_kept():
    documents = ["a a b", "a c c", "a b d", "a e e", "z"]
    bounds = {"min_words": 3, "min_document_share": 0.5, "max_document_share": 0.75}
    assert read_sets(documents, layout="text", **bounds) == [{"b"}, set(), {"b"}, set()]


def test_stop_words_from_a_list_or_a_file(saved):
    for stop_words in (["THE", "don't"], saved("the\ndon't\n", "stop.txt")):
        assert read_sets(["The cats don't swim"], layout="text", stop_words=stop_words) == [{"cats", "swim"}]


def test_a_large_vocabulary_is_cut_down_and_the_notes_say_how(monkeypatch):
    monkeypatch.setattr(vocabulary, "DEFAULT_VOCABULARY", 2)
    documents = ["the cat"] * 5 + ["the dog"] * 4 + ["the eel", "the fox"]
    baskets = pn.read(documents, layout="text")
    assert baskets.labels.names.to_list() == ["cat", "dog"]
    assert "1 word, such as 'the'" in notes_of(baskets)
    assert "2 words, such as 'eel', 'fox'" in notes_of(baskets)
    assert pn.read(documents, layout="text", min_document_share=0).n_items == 5
