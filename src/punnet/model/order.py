"""Best first: tested findings by `log_p`, itemsets and rules by highest count and smallest size; then labels."""

import polars as pl

from punnet.errors import PunnetError

_ITEM_LISTS = ("items", "antecedent", "consequent")
_LOW_IS_BEST = ("log_p", "p_adjusted", "fisher_p", "log_fisher_p", *_ITEM_LISTS)


def best_first(frame: pl.DataFrame, top: int | None = None, sort: str | None = None) -> pl.DataFrame:
    """The best `top` rows, or all, in order. The column `sort` goes before every other key."""
    keys = _keys(frame, sort)
    if frame.is_empty():
        return frame
    if top is not None:
        frame = _contenders(frame, keys, top)
    ordered = frame.sort(
        [key for key, _ in keys], descending=[down for _, down in keys], nulls_last=True, maintain_order=True
    )
    return ordered if top is None else ordered.head(top)


def ordered_and_cut(frame: pl.DataFrame, sort: str | None, top: int | None) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """Apply a query's `sort` and `top`, and say what was cut. With neither, the frame stays as it is."""
    if sort is None and top is None:
        return frame, ()
    if top is None or frame.height <= top:
        return best_first(frame, None, sort), ()
    best, column = best_first(frame, top + 1, sort), sort or _lead(frame)
    note = f"Kept the best {top:,} by {column}."
    if column not in _ITEM_LISTS and (last := best[column][top - 1]) == best[column][top]:
        shown = f"{last:.4g}" if isinstance(last, float) else last
        note += f" The cut splits a tie at {shown}; more rows with that {column} were left out."
    return best.head(top), (note,)


def _lead(frame: pl.DataFrame) -> str:
    return "log_p" if "log_p" in frame.columns else "count"


def _keys(frame: pl.DataFrame, sort: str | None) -> list[tuple[pl.Expr, bool]]:
    """What to sort by, each with whether high values come first."""
    lists = [name for name in _ITEM_LISTS if name in frame.columns]
    size = pl.sum_horizontal(pl.col(name).list.len() for name in lists)
    keys = [(pl.col("log_p"), False)] if _lead(frame) == "log_p" else [(pl.col("count"), True), (size, False)]
    keys += [(pl.col(name), False) for name in lists]
    if sort is None or sort == _lead(frame):
        return keys
    if sort not in frame.columns:
        raise PunnetError(f"`sort` must be one of {', '.join(frame.columns)}; not {sort!r}.")
    dtype = frame.schema[sort]
    # Polars ranks NaN above every number, but a measure that is not defined is the least interesting.
    key = pl.col(sort).fill_nan(None) if dtype.is_float() else pl.col(sort)
    return [(key, sort not in _LOW_IS_BEST and (dtype.is_numeric() or dtype == pl.Boolean)), *keys]


def _contenders(frame: pl.DataFrame, keys: list[tuple[pl.Expr, bool]], top: int) -> pl.DataFrame:
    """Drop the rows that a number already puts outside the best `top`: comparing lists is slow."""
    ahead = []
    for key, descending in keys:
        if frame.height <= top or top == 0:
            break
        values = frame.select(key).to_series()
        if not values.dtype.is_numeric() or values.count() < top:
            break
        last = values.top_k(top).min() if descending else values.bottom_k(top).max()
        ahead.append(frame.filter(values > last if descending else values < last))
        frame, top = frame.filter(values == last), top - ahead[-1].height
    return pl.concat([*ahead, frame])
