"""Files as people save them, and files that are broken."""

import gzip
import os
import random
import unicodedata
from contextlib import suppress

import polars as pl
import pytest
import xlsxwriter

import punnet as pn
from punnet.reading import limits
from tests.reading.naive import notes_of, read_sets, refusal, sets_of

CLEAN = "Order,Product,Quantity\n1,café,2\n1,tea,1\n2,007,1\n2,café,0\n3,tea,4\n"
EXPECTED = [{"café", "tea"}, {"007"}, {"tea"}]
OPTIONS = {"basket": "Order", "item": "Product", "where": "Quantity > 0"}

VARIANTS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", ").replace("tea", '"tea"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bare title": f"Sales report\nExported 3 May, by the till\n\n{CLEAN}",
    "padded title": f"Sales report,,\n,,\n{CLEAN}",
    "empty rows": "\n" + CLEAN.replace("\n2", "\n\n,,\n  \n2") + "\n\n",
    "separator at every end": CLEAN.replace("\n", ",,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "other case and spaces": CLEAN.replace("Order,Product,Quantity", " ORDER,product , quantity"),
    "spaces round values": CLEAN.replace("1,tea,1", " 1 , tea , 1 "),
    "decomposed accents": CLEAN.replace("café", unicodedata.normalize("NFD", "café"), 1),
    "header repeated": CLEAN.replace("\n3", "\nOrder,Product,Quantity\n3"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_order_lines_as_people_save_them(variant, saved):
    assert read_sets(saved(VARIANTS[variant]), **OPTIONS) == EXPECTED


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it(variant, saved):
    lowered = [{item.lower() for item in row} for row in read_sets(saved(VARIANTS[variant]), layout="table")]
    assert lowered == [{item.lower() for item in row} for row in read_sets(saved(CLEAN), layout="table")]


def test_what_was_skipped_is_said(saved):
    baskets = pn.read(saved(f"Sales report\n{CLEAN}\n,,\n,jam,1\n4,,1\n"), **OPTIONS)
    assert baskets.notes == (
        "Skipped 1 title row: 'Sales report'.",
        "Skipped 2 empty rows.",
        "Dropped 1 row with no Order.",
        "Dropped 1 row by `where`.",
        "Dropped 1 row with no Product.",
        "Dropped 1 order with no item left.",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("label", ["é", "£5 – “gift”", "Größe", "ñ¿¡", "½ €"])  # noqa: RUF001
def test_one_accent_far_into_a_file(encoding, label, saved, small_chunks):
    text = "o,i\n" + "1,tea\n" * 200 + f"2,{label}\n"
    assert read_sets(saved(text.encode(encoding)), basket="o", item="i") == [{"tea"}, {label}]


def test_another_encoding_by_name(saved):
    assert read_sets(saved("茶 米\n".encode("shift_jis"), "d.txt"), encoding="shift_jis") == [{"茶", "米"}]
    assert "`encoding`" in refusal(saved("é\n".encode("cp1252"), "d.txt"), encoding="utf-8")


def test_a_file_with_no_header(saved):
    path = saved(CLEAN.partition("\n")[2])
    assert read_sets(path, names=["Order", "Product", "Quantity"], **OPTIONS) == EXPECTED
    assert read_sets(path, basket=1, item=2, where="column_3 > 0") == EXPECTED
    assert "`names`" in refusal(path, **OPTIONS)
    assert "3 fields" in refusal(path, names=["a", "b"], layout="table")


def test_names_replace_a_header(saved):
    assert read_sets(saved(CLEAN), names=["a", "b", "c"], basket="a", item="b", where="c > 0") == EXPECTED


def test_positions_in_a_file_with_a_header(saved):
    assert read_sets(saved(CLEAN), basket=1, item=2, where="Quantity > 0") == EXPECTED


@pytest.mark.parametrize("row", ["9,tea, green,1", "9,tea, green,", "9,tea,1,,x"])
@pytest.mark.parametrize("before", [0, 300])
def test_a_row_with_too_many_fields_is_named_by_its_line(row, before, saved, small_chunks):
    text = f'Title\n\n{CLEAN}8,"two\nlines",1\n' + "8,tea,1\n" * before + f"{row}\n"
    assert f"Line {11 + before} of data.csv has" in refusal(saved(text), basket="Order", item="Product")


@pytest.mark.parametrize("n_stray", [1, 2, 3])
def test_stray_quotes_swallow_no_rows(n_stray, saved, small_chunks):
    text = "o,i\n" + "".join(f'{n},12" pizza\n{n},"a\nb"\n' + f"{n},tea\n" * 50 for n in range(n_stray))
    assert read_sets(saved(text), basket="o", item="i") == [{'12" pizza', "a\nb", "tea"}] * n_stray


@pytest.mark.parametrize("rest", ["", '5,"jam",1\n'])
def test_a_quote_that_never_closes(rest, saved):
    assert "Line 7 of data.csv opens a quote" in refusal(saved(f'{CLEAN}4,"tea,1\n5,tea,1\n{rest}'), **OPTIONS)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("a b  c\n\n b \nc a\n", "d.dat"),
        ("a,b,c\nb,,\n,,\nc,a,\n", "d.csv"),
        ("a;b;c\r\nb\r\nc;a", "d.csv"),
        ('"a","b","c"\n"b"\n\n"c","a"\n', "d.csv"),
        ("0,1,2\na,b,c\nb,,\nc,a,\n", "d.csv"),
        ("@CONVERTED_FROM_TEXT\na b -1 c -1 -2\nb -1 -2\nc -1 a -1 c -1 -2\n", "d.txt"),
    ],
)
def test_lines_of_items(text, name, saved):
    assert read_sets(saved(text, name)) == [{"a", "b", "c"}, {"b"}, {"a", "c"}]


def test_no_line_is_taken_for_a_comment_or_a_signature(saved):
    assert read_sets(saved("x^ a\n# b\n", "d.txt")) == [{"x^", "a"}, {"#", "b"}]


@pytest.mark.parametrize("name", ["d.csv", "d.txt"])
def test_an_unclear_layout_shows_rows_and_ways_on(name, saved):
    message = refusal(saved(CLEAN, name))
    assert "1, café, 2" in message
    assert '`basket="Order"` `item="Product"`' in message


def test_a_survey_with_gaps_is_not_taken_for_lines(saved):
    chance = random.Random(1)
    rows = [",".join(chance.choices(["yes", "no", ""], k=4)) for _ in range(50)]
    assert "not evident" in refusal(saved("\n".join(["a,b,c,d", *rows])))


def test_one_hot_with_numbers_for_names_and_saved_row_names(saved):
    assert read_sets(saved("101,102\n1,0\n1,1\n")) == [{"101"}, {"101", "102"}]
    assert read_sets(saved(",p,q\n0,True,False\n1,True,True\n")) == [{"p"}, {"p", "q"}]
    assert read_sets(saved('"p","q"\n"1",TRUE,FALSE\n"2",TRUE,TRUE\n')) == [{"p"}, {"p", "q"}]


def test_labels_that_differ_only_in_case(saved):
    path = saved("Tea,jam\ntea\nSTRASSE,Straße,jam\n")
    assert "`ignore_case`" in notes_of(pn.read(path))
    assert read_sets(path, ignore_case=True) == [{"tea", "jam"}, {"tea"}, {"strasse", "jam"}]


def test_a_workbook_with_a_title_mixed_cells_and_two_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        book.add_worksheet("Cover").write(0, 0, "Sales")
        sheet = book.add_worksheet("Lines")
        sheet.write(1, 1, "Sales report")
        for row, cells in enumerate([["Order", "Product"], [1, "007"], ["1", 7], [2, 7.5]], 3):
            sheet.write_row(row, 1, cells)
    options = {"basket": "Order", "item": "Product"}
    assert read_sets(tmp_path / "d.xlsx", sheet="lines", **options) == [{"007", "7"}, {"7.5"}]
    assert "'Cover', 'Lines'" in refusal(tmp_path / "d.xlsx", sheet="other", **options)


def test_files_with_columns_in_another_order_and_keys_that_recur(saved):
    paths = [saved("o,i\n1,tea\n2,jam\n", "a.csv"), saved("I;O\nbun;1\n", "b.csv")]
    baskets = pn.read([*paths, paths[0]], basket="o", item="i")
    assert sets_of(baskets) == [{"tea", "bun"}, {"jam"}]
    assert "1 basket had rows in several files" in notes_of(baskets)
    assert read_sets(paths, basket=["file", "o"], item="i") == [{"tea"}, {"jam"}, {"bun"}]
    assert "c.csv has no column 'i'" in refusal([*paths, saved("o,x\n1,2\n", "c.csv")], basket="o", item="i")


def test_a_file_that_has_changed_is_not_used(saved):
    path = saved(CLEAN)
    baskets = pn.read(path, **OPTIONS)
    saved(CLEAN.replace("4", "5"))
    os.utime(path, (1, 1))
    with pytest.raises(pn.PunnetError, match="has changed"):
        baskets.source.by_basket("sum(Quantity)")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "d.csv", "is empty"),
        ("\n \n", "d.dat", "is empty"),
        ("Order,Product,Quantity\n", "d.csv", "no baskets"),
        ("Order,Produce,Quantity\n1,p,1\n", "d.csv", "Did you mean 'Produce'"),
        (CLEAN, "d.parquet", "as Parquet"),
        (CLEAN, "d.xlsx", "as a workbook"),
        (gzip.compress(CLEAN.encode())[:-9], "d.csv.gz", "unfinished gzip"),
        (bytes(range(256)), "d.csv", "`encoding"),
        ('{"Order": 1}\n{"Order"\n', "d.jsonl", "Line 2"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(content, name, cause, saved):
    message = refusal(saved(content, name), **OPTIONS)
    assert cause in message
    assert "\n" not in message


def test_a_missing_file_and_an_empty_folder(tmp_path):
    assert "no file or folder" in refusal(tmp_path / "absent.csv")
    assert "holds no files" in refusal(tmp_path)


def test_limits_are_refused_before_the_end_is_read(saved, monkeypatch, small_chunks):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 1000)
    monkeypatch.setattr(limits, "ANY_EXPANSION_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 20)
    assert "past the limit" in refusal(saved("a " * 1000 + "\0", "d.txt"))
    assert "past the limit" in refusal(saved(CLEAN * 20 + '1,"' + "a\n" * 1000 + "\0"), **OPTIONS)
    assert "unpacks to over" in refusal(saved(gzip.compress(b"a b\n" * 10_000 + b"\0"), "d.txt.gz"))


@pytest.mark.parametrize("write", ["write_csv", "write_ndjson", "write_parquet", "write_excel"])
def test_damaged_bytes_give_baskets_or_our_error(write, saved):
    path = saved("", "data")
    getattr(pl.read_csv(CLEAN.encode(), infer_schema=False), write)(
        path := path.with_suffix(".xlsx" if "excel" in write else "")
    )
    whole, chance, n_read = path.read_bytes(), random.Random(5), 0
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.choice(b'",\n\r;[{\0\xff\xe9 ')
        with suppress(pn.PunnetError):
            n_read += bool(read_sets(saved(bytes(damaged), "damaged"), **OPTIONS))
    assert 0 < n_read < 60


@pytest.mark.parametrize("above", ["Sales report\n\n", "Sales,,\n,,\n", "# Exported today\n# by the till\n"])
def test_titles_above_lines_of_items(above, saved):
    baskets = pn.read(saved(above + "a,b,c\nb\nc,a\n" * 10))
    assert sets_of(baskets) == [{"a", "b", "c"}, {"b"}, {"a", "c"}] * 10
    assert "title row" in notes_of(baskets)


def test_a_basket_above_an_empty_line_is_no_title(saved):
    assert len(pn.read(saved("b\n\n" + "a,b,c\nb\nc,a\n" * 10))) == 31


def test_a_slip_in_the_first_row_does_not_make_it_a_header(saved):
    assert len(pn.read(saved("about 3,f,yes\n4,f,yes\n5,m,no\n"), layout="table")) == 3


def test_spaces_that_look_alike_make_one_item(saved):
    assert read_sets(saved("whole\xa0milk,tea\n\u200bwhole milk\n", "d.txt")) == [
        {"whole milk", "tea"},
        {"whole milk"},
    ]


def test_one_json_array_of_baskets_or_records(saved):
    assert read_sets(saved('[\n ["a", "b"],\n []\n]', "d.json")) == [{"a", "b"}, set()]
    assert read_sets(saved('[{"o": 1, "i": "a"}]', "d.json"), basket="o", item="i") == [{"a"}]


def test_json_lines_whose_items_turn_from_numbers_to_text(saved, small_chunks):
    assert read_sets(saved("[1, 2]\n" * 100 + '["a", 1]\n', "d.jsonl"))[-2:] == [{"1", "2"}, {"a", "1"}]


def test_one_hot_is_not_taken_for_lines(saved):
    assert read_sets(saved("item_1,item_2\n1,0\n1,1\n")) == [{"item_1"}, {"item_1", "item_2"}]
    assert read_sets(saved("0 1 0\n1 1 0\n", "d.txt")) == [{"column_2"}, {"column_1", "column_2"}]
    assert "not evident" in refusal(saved("V1,V2\nred,big\nblue,big\n"))


@pytest.mark.parametrize("rows", ["", "1,a,Tea,0\n"])
def test_labelled_order_lines_with_no_row_left(saved, rows):
    with pytest.raises(pn.PunnetError, match="There are no baskets"):
        pn.read(saved(f"order,sku,name,n\n{rows}"), basket="order", item="sku", label="name", where="n > 0")


def test_a_target_leaves_lines_of_items_as_they_are(saved):
    baskets = [["tea", "jam", "bun"], ["jam"], ["bun", "tea"]] * 10
    for source in (baskets, pl.DataFrame({"items": baskets}), saved("\n".join(map(",".join, baskets)))):
        assert pn.read(source, target="tea").labels.names.to_list() == ["bun", "jam", "tea"]
