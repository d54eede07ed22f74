"""From a file to `Baskets`: against Polars alone, and at ten times the size. All inputs are synthetic."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import punnet as pn
from benchmarks.bench import Bench
from benchmarks.races import Race, Rival, Target, baseline, run_races
from benchmarks.scratch import kept
from benchmarks.trials import Answer, Trial

MILLION = 1_000_000


def order_lines(n_lines: int) -> pl.DataFrame:
    lines = pn.generate("quest", baskets=n_lines // 9, items=20_000, basket_size=10).head(n_lines)
    return lines.select(
        basket=pl.format("INV{}", "basket"), item=pl.format("SKU{}", "item"), quantity=1 + pl.col("item") % 3
    )


def item_lists(n_lines: int) -> pl.DataFrame:
    return order_lines(n_lines).group_by("basket", maintain_order=True).agg("item").select("item")


def write_parquet(n_lines: int, path: Path) -> None:
    order_lines(n_lines).write_parquet(path)


def write_matrix(n_lines: int, path: Path) -> None:
    from scipy import sparse

    shape = (n_lines // 10, 20_000)
    sparse.save_npz(path, sparse.random_array(shape, density=10 / shape[1], format="csr", rng=0), compressed=False)


def load_matrix(path: Path) -> Any:
    from scipy import sparse

    return sparse.load_npz(path).astype(np.bool_)


def write_lines(n_lines: int, path: Path) -> None:
    item_lists(n_lines).select(pl.col("item").list.join(",")).write_csv(path, include_header=False, quote_style="never")


def write_arrays(n_lines: int, path: Path) -> None:
    arrays = item_lists(n_lines).select(pl.format('["{}"]', pl.col("item").list.join('","')))
    arrays.write_csv(path, include_header=False, quote_style="never")


def write_onehot(n_cells: int, path: Path) -> None:
    cells = np.random.default_rng(0).random((n_cells // 100, 100), np.float32) < 0.1
    pl.DataFrame(cells.astype(np.int8)).write_csv(path)


def write_table(n_cells: int, path: Path) -> None:
    random, n_rows = np.random.default_rng(0), n_cells // 15
    numbers = {f"number{column}": random.gamma(2, 20, n_rows).round(1) for column in range(5)}
    levels = {f"answer{n}": "level " + pl.Series(random.integers(n, size=n_rows)).cast(pl.String) for n in range(2, 12)}
    pl.DataFrame(numbers | levels).write_csv(path)


def write_documents(n_words: int, path: Path) -> None:
    random = np.random.default_rng(0)
    vocabulary = pl.Series(["".join(letters) for letters in random.choice(list("etaoinshrdlu"), (30_000, 6))])
    words = vocabulary.gather(random.zipf(1.2, n_words) % len(vocabulary)).reshape((-1, 250))
    words.arr.join(" ").to_frame("text").write_csv(path)


class Layout(NamedTuple):
    suffix: str
    write: Callable[[int, Path], object]
    options: dict[str, Any]
    usual_size: int = MILLION
    """In lines, cells or words."""
    load: Callable[[Path], Any] = Path
    """Makes what `read` is given, off the clock."""


_KEYS = {"basket": "basket", "item": "item"}
LAYOUTS = {
    "order lines in CSV": Layout("csv", lambda n, path: order_lines(n).write_csv(path), _KEYS),
    "order lines in Parquet": Layout("parquet", write_parquet, _KEYS),
    "order lines in JSON Lines": Layout("jsonl", lambda n, path: order_lines(n).write_ndjson(path), _KEYS),
    "order lines in a workbook": Layout("xlsx", lambda n, path: order_lines(n).write_excel(path), _KEYS, 40_000),
    "lines of items": Layout("basket", write_lines, {}),
    "ragged CSV": Layout("csv", write_lines, {}),
    "JSON Lines of arrays": Layout("jsonl", write_arrays, {}),
    "one-hot CSV": Layout("csv", write_onehot, {}, 5 * MILLION),
    "table": Layout("csv", write_table, {"layout": "table"}, 500_000),
    "text": Layout("csv", write_documents, {"text": "text"}),
    "order lines in pandas": Layout(
        "parquet", write_parquet, _KEYS, load=lambda path: pl.read_parquet(path).to_pandas()
    ),
    "Python lists": Layout(
        "basket",
        write_lines,
        {},
        load=lambda path: [line.split(",") for line in path.read_text().splitlines()],
    ),
    "SciPy matrix": Layout("npz", write_matrix, {}, load=load_matrix),
}


def input_file(name: str, size: int) -> Path:
    return kept(f"synthetic {name} {size}.{LAYOUTS[name].suffix}", partial(LAYOUTS[name].write, size))


def punnet_read(name: str, size: int) -> Trial:
    layout = LAYOUTS[name]
    return Trial(
        partial(pn.read, layout.load(input_file(name, size)), **layout.options),
        lambda baskets: Answer(baskets.n_baskets, (baskets.n_items, len(baskets.rows.items))),
    )


def polars_ranks(size: int) -> Trial:
    path = input_file("order lines in CSV", size)
    return Trial(
        lambda: pl.read_csv(path, columns=list(_KEYS), infer_schema=False).select(pl.all().rank("dense")),
        lambda ranks: Answer(ranks["basket"].max(), (ranks["item"].max(), ranks.height)),
    )


def run(bench: Bench) -> None:
    races = [
        Race(
            f"{size // MILLION} million lines",
            partial(punnet_read, "order lines in CSV", size),
            [Rival("Polars", {"": partial(polars_ranks, size)})],
        )
        for size in (MILLION, 5 * MILLION, 10 * MILLION, 50 * MILLION)
    ]
    caption = "Polars reads the two columns as text and ranks them. The results are baskets."
    run_races(bench, "Reading order lines", races, Target(every_row=2, is_cost=True), caption)

    sizes = [(name, layout.usual_size) for name, layout in LAYOUTS.items()] + [("order lines in CSV", 5 * MILLION)]
    races = [
        Race(
            f"{name}, {10 * size:,}",
            partial(punnet_read, name, 10 * size),
            [baseline("a tenth", partial(punnet_read, name, size))],
        )
        for name, size in sizes
    ]
    caption = "Sizes are in lines, cells or words. A cost of 10x is linear; the target allows for noise."
    run_races(bench, "Reading ten times as much", races, Target(every_row=12, is_cost=True), caption)
