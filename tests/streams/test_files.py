"""Files count exactly once: in any order of lines, given again, grown, or interrupted."""

import gzip
import re
import signal
from random import Random
from string import ascii_lowercase

import polars as pl
import pytest
import xlsxwriter

import punnet as pn
from punnet.cli.app import run
from punnet.reading import files
from punnet.reading.batches import cutting, keys
from punnet.streaming import store
from punnet.streaming.state import State
from tests.streams.naive import HEADER, ORDERS, ROOT, contents, order_lines
from tests.support import data_file

ITEMS = ["tea", "jam", "milk", "mild cheese", "crème", "7", "70"]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(cutting, "BATCH_ROWS", 40)
    monkeypatch.setattr(keys, "_SHELF_MEMORY", 2000)
    monkeypatch.setattr(keys, "_MOST_HASHES", 25)
    monkeypatch.setattr(keys, "_BUCKETS", 2)
    monkeypatch.setattr(files, "CHUNK_BYTES", 700)


def by_week(stream):
    return [contents(stream, since=f"2024-01-{day:02}", until=f"2024-01-{day:02}") for day in (1, 8, 15, 22)]


def in_one_batch(path, **options):
    reading = {option: value for option, value in options.items() if option != "period"}
    return pn.Stream(**options).update(pn.read(path, **reading))


def written(path, lines, header=HEADER):
    path.write_text(header + "".join(lines), encoding="utf-8")
    return path


def arranged(lines, order, random):
    if order == "one stray line":
        return [*lines[1:], lines[0]]
    return random.sample(lines, len(lines)) if order == "shuffled" else lines


@pytest.mark.parametrize(
    ("order", "kind"),
    [
        ("adjacent", "csv"),
        ("shuffled", "csv.gz"),
        ("one stray line", "csv"),
        ("adjacent", "parquet"),
        ("shuffled", "jsonl"),
    ],
)
def test_batches_give_the_counts_of_the_whole(tmp_path, order, kind):
    random = Random(0)
    lines = ["9000,2024-01-02,tea,9\n", " 9000 ,2024-01-02,jam,1\n", ",2024-01-02,tea,9\n"]
    path = written(tmp_path / "a.csv", arranged(lines + order_lines(random, ITEMS, 60), order, random))
    given = tmp_path / f"b.{kind}"
    if kind.startswith("csv"):
        given.write_bytes(gzip.compress(path.read_bytes()) if kind == "csv.gz" else path.read_bytes())
    else:
        frame = pl.read_csv(path, infer_schema=False)
        (frame.write_parquet if kind == "parquet" else frame.write_ndjson)(given)
    stream = pn.Stream(**ORDERS).update(given)
    assert by_week(stream) == by_week(in_one_batch(path, **ORDERS))
    assert "Dropped 1 row with no order." in stream.notes


def test_baskets_do_not_span_files_and_a_file_counts_once_under_any_name(tmp_path):
    written(tmp_path / "a.csv", ["1,2024-01-01,tea,9\n"])
    written(tmp_path / "b.csv", ["1,2024-01-01,jam,9\n"])
    written(tmp_path / "copy.csv", ["1,2024-01-01,tea,9\n"])
    written(tmp_path / "0 closed.csv", [])
    written(tmp_path / "empty.csv", [], header="")
    stream = pn.Stream(**ORDERS).update(tmp_path)
    stream.save(tmp_path / "shop.punnet")
    assert contents(stream.update(tmp_path)) == {ROOT: {frozenset({"tea"}): 1, frozenset({"jam"}): 1}}
    assert stream.notes[0] == "Counted 0 new baskets."


@pytest.mark.parametrize("order", ["adjacent", "shuffled"])
@pytest.mark.parametrize("seed", range(2))
def test_a_file_that_grows_from_any_byte_counts_as_its_final_form(tmp_path, order, seed):
    random, path = Random(seed), tmp_path / "orders.csv"
    lines = arranged(order_lines(random, ITEMS, 25), order, random)
    content = written(path, lines).read_bytes()
    expected, stream, n_counted = by_week(in_one_batch(path, **ORDERS)), pn.Stream(**ORDERS), 0
    for end in [*sorted(random.sample(range(len(content)), 6)), len(content)]:
        path.write_bytes(content[:end])
        try:
            stream.update(path)
            n_counted += 1
        except pn.PunnetError:
            pass  # The cut has left half a date or half a letter. The next run takes it up.
        stream = pn.Stream.from_bytes(stream.to_bytes())
    assert n_counted > 2
    assert by_week(stream) == expected


@pytest.mark.parametrize("seed", range(3))
def test_lines_of_items_grow_too(tmp_path, seed):
    random, path, stream = Random(seed), tmp_path / "baskets.dat", pn.Stream()
    content = "".join(f"{random.randrange(99)} {random.randrange(999)}\n" for _ in range(150))
    for end in [*sorted(random.sample(range(len(content)), 12)), len(content)]:
        stream.update(written(path, content[:end], header=""))
    assert contents(stream) == contents(in_one_batch(path))
    assert stream.summary[0].startswith(in_one_batch(path).summary[0].rstrip("."))


def test_a_group_that_missed_a_basket_does_not_take_it_back(tmp_path):
    path, options = tmp_path / "orders.csv", {"basket": "order", "item": "sku"}
    stream = pn.Stream(**options).update(written(path, ["1,tea\n", "2,tea\n"], "order,sku\n"))
    stream.track("tea + jam").update(written(path, ["1,tea\n", "2,tea\n", "2,jam\n", "3,jam\n"], "order,sku\n"))
    assert contents(stream) == {
        ROOT: {frozenset({"tea"}): 1, frozenset({"tea", "jam"}): 1, frozenset({"jam"}): 1},
        "jam + tea": {frozenset({"jam"}): 1},
    }


@pytest.mark.parametrize("order", ["adjacent", "shuffled"])
@pytest.mark.parametrize("grows", [False, True])
def test_ctrl_c_saves_and_a_rerun_resumes_with_any_size_of_batch(tmp_path, monkeypatch, order, grows):
    random, path, state = Random(1), tmp_path / "orders.csv", tmp_path / "shop.punnet"
    lines = arranged(order_lines(random, ITEMS, 70), order, random)
    count = State.count_from_file
    written(path, lines[:160] if grows else lines)
    with monkeypatch.context() as patch:
        patch.setattr(State, "count_from_file", lambda *given: (signal.raise_signal(signal.SIGINT), count(*given)))
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt), pn.Stream.open(state, **ORDERS) as stream:
                stream.update(path)
    expected = in_one_batch(written(path, lines), **ORDERS)
    assert 0 < pn.Stream.load(state).n_baskets < expected.n_baskets
    assert "Counted only in part" in pn.Stream.load(state).summary[0]
    monkeypatch.setattr(cutting, "BATCH_ROWS", 57)
    with pn.Stream.open(state) as stream:
        stream.update(path)
    assert by_week(pn.Stream.load(state)) == by_week(expected)


def test_an_edited_or_shortened_copy_is_refused_here_and_in_a_merge(tmp_path):
    lines = order_lines(Random(2), ITEMS, 40)
    stream = pn.Stream(**ORDERS).update(written(tmp_path / "a.csv", lines))
    shorter = written(tmp_path / "b.csv", lines[:-1])
    with pytest.raises(pn.PunnetError, match=r"b\.csv repeats rows of a\.csv"):
        stream.update(shorter)
    for path in (shorter, tmp_path / "a.csv"):
        with pytest.raises(pn.PunnetError, match=r"both have counted rows of a\.csv"):
            stream.merge(pn.Stream(**ORDERS).update(path))


@pytest.mark.parametrize(
    "edited",
    [
        lambda lines: lines[1:],
        lambda lines: [*lines[:9], "0,2024-01-01,new,1\n", *lines[9:]],
        lambda lines: [line.upper() for line in lines],
        lambda lines: [re.sub(r"(\d+)-(\d+)-(\d+)", r"\3.\2.\1", line) for line in lines],
    ],
)
def test_a_copy_is_known_wherever_it_was_edited(tmp_path, monkeypatch, edited):
    monkeypatch.undo()
    lines = order_lines(Random(2), ITEMS, 400)
    stream = pn.Stream(**ORDERS).update(written(tmp_path / "a.csv", lines))
    with pytest.raises(pn.PunnetError, match="repeats rows"):
        stream.update(written(tmp_path / "b.csv", edited(lines)))


def test_files_that_only_look_alike_are_all_counted(tmp_path):
    lines = order_lines(Random(2), ITEMS, 40)
    stream = pn.Stream(**ORDERS).update(written(tmp_path / "a.csv", lines))
    n_baskets = stream.n_baskets
    standing_orders = written(tmp_path / "b.csv", [line.replace("2024-", "2025-") for line in lines])
    assert stream.update(standing_orders).n_baskets == 2 * n_baskets
    in_order = [written(tmp_path / f"{n}.txt", ["jam,tea\n"] * n + ["tea\n"] * 50, "") for n in (300, 400)]
    assert pn.Stream().update(in_order).n_baskets == 800


def receipts(path, baskets, *, by_item=False):
    """Their numbers start from 1 in every file."""
    lines = [(item, number) for number, basket in enumerate(baskets, 1) for item in basket]
    return written(path, [f"{n},{item}\n" for item, n in (sorted(lines) if by_item else lines)], "receipt,item\n")


@pytest.mark.parametrize("key", ["receipt", ["file", "receipt"]])
@pytest.mark.parametrize("alike", ["one best seller", "a bag in each", "a standing order"])
def test_days_whose_receipts_start_alike_are_all_counted(tmp_path, monkeypatch, alike, key):
    monkeypatch.undo()
    random, stream = Random(3), pn.Stream(basket=key, item="item")
    for day in range(8):
        baskets = [random.sample(ITEMS, 3) for _ in range(300)]
        if alike == "one best seller":
            baskets = [["coffee" if random.random() < 0.98 else "tea"] for _ in baskets]
        elif alike == "a bag in each":
            baskets = [["1 bag", basket[0]] for basket in baskets]
        else:
            baskets[0] = [letter * 3 for letter in ascii_lowercase] + ITEMS + ["x", "y"]
        stream.update(receipts(tmp_path / f"{day}.csv", baskets, by_item=alike == "a bag in each"))
    assert stream.n_baskets == 2400


def test_an_export_that_starts_with_the_end_of_the_last_is_refused(tmp_path, monkeypatch):
    monkeypatch.undo()
    lines = order_lines(Random(2), ITEMS, 1000)
    stream = pn.Stream(**ORDERS).update(written(tmp_path / "a.csv", lines[: len(lines) * 6 // 10]))
    with pytest.raises(pn.PunnetError, match="repeats rows"):
        stream.update(written(tmp_path / "b.csv", lines[len(lines) * 4 // 10 :]))


def saved_as(path, lines):
    text = (HEADER + "".join(lines)).encode()
    frame = pl.read_csv(text, infer_schema=False)
    if path.suffix == ".xlsx":
        frame.write_excel(path)
    elif path.suffix == ".parquet":
        frame.write_parquet(path)
    else:
        path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text.replace(b"\n", b"\r\n"))
    return path


@pytest.mark.parametrize("name", ["running.csv.gz", "running.xlsx"])
def test_a_packed_export_grows_like_any_other(tmp_path, name):
    lines, stream = order_lines(Random(3), ITEMS, 40), pn.Stream(**ORDERS)
    for end in (7, 50, 50, len(lines)):
        stream.update(saved_as(tmp_path / name, lines[:end]))
    assert by_week(stream) == by_week(in_one_batch(written(tmp_path / "a.csv", lines), **ORDERS))


def test_a_counted_file_saved_another_way_never_counts_twice(tmp_path):
    lines = order_lines(Random(3), ITEMS, 40)
    stream = pn.Stream(**ORDERS).update(written(tmp_path / "a.csv", lines))
    assert stream.update(saved_as(tmp_path / "a.csv.gz", lines)).notes[0] == "Counted 0 new baskets."
    for name in ("windows.csv", "longer.parquet"):
        with pytest.raises(pn.PunnetError, match=r"repeats rows of a\.csv"):
            stream.update(saved_as(tmp_path / name, [*lines, "999,2024-01-01,tea,9\n"]))
    assert "of this name was counted before" in stream.update(written(tmp_path / "a.csv", lines[::-1])).notes[-1]


def test_each_sheet_of_a_workbook_counts_once(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "week.xlsx") as book:
        pl.DataFrame({"order": [1], "sku": ["tea"]}).write_excel(book, "Mon")
        pl.DataFrame({"order": [2, 3], "sku": ["tea", "jam"]}).write_excel(book, "Tue")
    for sheet, n_baskets in (("Mon", 1), ("Tue", 3), ("Mon", 3)):
        with pn.Stream.open(tmp_path / "s.punnet", basket="order", item="sku", sheet=sheet) as stream:
            assert stream.update(path).n_baskets == n_baskets


def test_a_label_that_the_end_of_a_file_cut_short_is_completed(tmp_path):
    stream, header = pn.Stream(basket="order", item="sku", label="name"), "order,sku,name\n"
    for rows in ("1,7,tea\n2,8,but", "1,7,tea\n2,8,butter\n"):
        stream.update(written(tmp_path / "a.csv", rows, header))
    assert pn.itemsets(stream, min_count=1).to_polars()["items"].sort().to_list() == [["butter"], ["tea"]]


@pytest.mark.parametrize(("first", "later", "home"), [("", "drinks", "(no aisle)"), ("drinks", "", "drinks")])
def test_a_blank_class_does_not_stop_a_stream(tmp_path, capsys, first, later, home):
    header, options = "order,sku,aisle\n", ["--basket=order", "--item=sku", "--taxonomy-levels=aisle"]
    days = [written(tmp_path / f"{n}.csv", f"{n},tea,{aisle}\n", header) for n, aisle in enumerate((first, later))]
    assert run(["stream", *map(str, days), *options, f"--state={tmp_path}/s.punnet"]) == 0
    assert contents(pn.Stream.load(tmp_path / "s.punnet"))[ROOT] == {frozenset({home}): 2}
    assert ("when first counted" in capsys.readouterr().err) == (not first)


def test_a_batch_reads_dates_as_the_whole_file_does(tmp_path):
    lines = [f"{order},{1 + order // 10:02}/01/2024,tea,9\n" for order in range(280)]
    path = written(tmp_path / "a.csv", lines)
    assert by_week(pn.Stream(**ORDERS).update(path)) == by_week(in_one_batch(path, **ORDERS))


@pytest.mark.parametrize("n_orders", [20, 200])
def test_a_file_with_a_bad_row_counts_for_nothing_until_it_is_mended(tmp_path, monkeypatch, n_orders):
    monkeypatch.setattr(store.Store, "checkpoint_is_due", True)
    lines, state = [f"{order},2024-01-01,tea,9\n" for order in range(n_orders)], tmp_path / "shop.punnet"
    paths = [written(tmp_path / "a.csv", ["1,2024-01-01,jam,9\n"]), tmp_path / "b.csv"]
    written(paths[1], [*lines, "999,2024-01-01,tea,lots\n"])
    message = rf"b\.csv: In row {n_orders + 1} of the data, 'lots'.* Counted before that, and kept: 1 basket"
    with pytest.raises(pn.PunnetError, match=message), pn.Stream.open(state, **ORDERS) as stream:
        stream.update(paths)
    assert pn.Stream.load(state).n_baskets == 1
    written(paths[1], [*lines, "999,2024-01-01,tea,10\n"])
    with pn.Stream.open(state) as stream:
        assert stream.update(paths).n_baskets == n_orders + 2


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("a,b,c\n" + "1,0,1\n0,0,0\n" * 50, {}),
        ("text,n\n" + "The cat sat.,1\nA cat!,2\n" * 50, {"text": "text"}),
    ],
)
def test_other_layouts(tmp_path, content, options):
    path = written(tmp_path / "a.csv", content, header="")
    assert contents(pn.Stream(**options).update(path)) == contents(pn.Stream().update(pn.read(path, **options)))


@pytest.mark.parametrize(
    "options", [{"where": "price > AVG(price)"}, {"having": "sum(price) over (partition by sku) > 1"}]
)
def test_a_condition_that_would_depend_on_the_batch_is_refused(tmp_path, options):
    path = written(tmp_path / "a.csv", ["1,tea,2\n"], "order,sku,price\n")
    for data in (path, pl.read_csv(path)):
        with pytest.raises(pn.PunnetError, match="all rows at once"):
            pn.Stream(basket="order", item="sku", **options).update(data)


def test_a_condition_on_one_row_or_one_basket_is_taken(tmp_path):
    path = written(tmp_path / "a.csv", ["1,tea,2\n", "2,jam,7\n"], "order,sku,total\n")
    options = {"where": "round(total) in (2, 7)", "having": "sum(total) > 3"}
    assert pn.Stream(basket="order", item="sku", **options).update(path).n_baskets == 1


def test_a_batch_of_single_items_splits_as_the_others_do(tmp_path):
    path = written(tmp_path / "a.csv", ["0,jam;green tea\n", *(f"{n},green tea\n" for n in range(99))], "id,items\n")
    options = {"layout": "lines", "item": "items"}
    assert contents(pn.Stream(**options).update(path)) == contents(pn.Stream().update(pn.read(path, **options)))


def test_online_retail_by_day(monkeypatch):
    monkeypatch.undo()
    options = {"basket": "InvoiceNo", "item": "StockCode", "where": "Quantity > 0"}
    days = data_file("shops/online_retail_days")
    assert contents(pn.Stream(**options).update(days)) == contents(in_one_batch(days, **options))
