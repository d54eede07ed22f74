"""The options of `read`, checked once."""

import codecs
import difflib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from punnet.errors import PunnetError
from punnet.model.labels import as_list
from punnet.model.query import check_choice, check_number, check_whole

LAYOUTS = ("orders", "lines", "onehot", "table", "text")
UNITS = ("document", "paragraph", "sentence")
SEPARATOR_NAMES = {"tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}

# The layouts that an option means something in. Options not listed here serve every layout.
_SERVES = {
    "basket": ("orders", "onehot"),
    "item": ("orders", "lines"),
    "label": ("orders",),
    "value": ("orders",),
    "columns": ("table", "onehot", "lines"),
    "bins": ("table",),
    "missing": ("table", "orders", "lines"),
    **dict.fromkeys(("text", "unit", "min_words", "min_document_share", "max_document_share", "stop_words"), ("text",)),
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """See `punnet.read`. Once made, columns are text and options that take several values are tuples."""

    layout: str | None = None
    basket: Sequence[str] = ()
    item: str | None = None
    label: str | None = None
    customer: str | None = None
    time: str | None = None
    value: str | None = None
    where: str | None = None
    having: str | None = None
    separator: str | None = None
    encoding: str | None = None
    names: Sequence[str] = ()
    sheet: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    ignore_case: bool = False
    columns: Sequence[str] = ()
    target: str | None = None
    bins: int | Mapping[str, int | Sequence[float]] | None = field(default=None, hash=False)
    missing: Sequence[str] = ()
    text: str | None = None
    unit: str | None = None
    min_words: int | None = None
    min_document_share: float | None = None
    max_document_share: float | None = None
    stop_words: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        for option in ("basket", "names", "columns", "missing"):
            self._set(option, tuple(map(str, as_list(getattr(self, option)))))
        for option in ("item", "label", "customer", "time", "target", "text", "sheet"):
            if isinstance(given := getattr(self, option), list | tuple | set):
                raise PunnetError(f"`{option}` takes one name, not {given!r}.")
            self._set(option, None if given is None else str(given))
        for option in ("value", "where", "having", "date_format", "separator", "encoding"):
            if not isinstance(given := getattr(self, option), str | None):
                raise PunnetError(f"`{option}` must be text, not {type(given).__name__}.")
        check_choice("layout", self.layout, LAYOUTS)
        if self.decimal not in (None, ".", ","):
            raise PunnetError(f"`decimal` must be '.' or ',', not {self.decimal!r}.")
        self._check_file_options()
        self._check_text_options()
        self._check_bins()

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        """From keywords that no signature has checked."""
        known = [option.name for option in fields(cls)]
        for unknown in (name for name in options if name not in known):
            advice = "".join(f" Did you mean `{n}`?" for n in difflib.get_close_matches(unknown, known, n=1))
            raise PunnetError(f"`{unknown}` is not an option for reading.{advice}")
        return cls(**options)

    def given(self) -> dict[str, Any]:
        """The options that were set, in JSON's types."""
        values = {o.name: getattr(self, o.name) for o in fields(self) if getattr(self, o.name) != o.default}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}

    def named_columns(self) -> list[str]:
        """The columns that these options name outright, by which a header can be recognised."""
        singles = (self.item, self.label, self.customer, self.time, self.text)
        return [*self.basket, *self.columns, *(name for name in singles if name is not None)]

    def check_fit(self, layout: str) -> None:
        """Refuse an option that `layout` would ignore."""
        for option in self.given():
            if layout not in (serves := _SERVES.get(option, LAYOUTS)):
                raise PunnetError(
                    f"`{option}` does not apply to the {layout} layout: leave it out, "
                    f'or read with `layout="{serves[0]}"`.'
                )

    def _set(self, option: str, value: object) -> None:
        object.__setattr__(self, option, value)

    def _check_file_options(self) -> None:
        if self.separator is not None:
            separator = SEPARATOR_NAMES.get(self.separator.lower(), self.separator.replace("\\t", "\t"))
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
                raise PunnetError(f"`separator` must be one character, tab or space; not {self.separator!r}.")
            self._set("separator", separator)
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError):
                raise PunnetError(f"`encoding` {self.encoding!r} is unknown; try utf-8 or cp1252.") from None
            self._set("encoding", codecs.lookup(self.encoding).name)

    def _check_text_options(self) -> None:
        check_choice("unit", self.unit, UNITS)
        check_whole("min_words", self.min_words, least=1)
        self._set("min_words", None if self.min_words is None else int(self.min_words))
        for option in ("min_document_share", "max_document_share"):
            check_number(option, share := getattr(self, option), 0, 1, "a fraction: 0.1 for 10%")
            self._set(option, None if share is None else float(share))
        if self.max_document_share is not None and (self.min_document_share or 0) > self.max_document_share:
            raise PunnetError("`min_document_share` is above `max_document_share`.")
        words: object = self.stop_words
        if isinstance(words, str | os.PathLike):
            self._set("stop_words", os.fspath(words))
        elif words is not None:
            self._set("stop_words", tuple(sorted(map(str, as_list(self.stop_words)))))

    def _check_bins(self) -> None:
        if isinstance(self.bins, Mapping):
            self._set("bins", {str(column): _checked_bins(bins) for column, bins in self.bins.items()})
        elif isinstance(self.bins, Iterable):
            raise PunnetError("`bins` needs to know which column these edges are for.")
        elif self.bins is not None:
            self._set("bins", _checked_bins(self.bins))


def _checked_bins(bins: Any) -> int | list[float]:
    if isinstance(bins, str) or not isinstance(bins, Iterable):
        check_whole("bins", bins or 0, least=2)
        return int(bins)
    try:
        edges = [float(edge) for edge in bins]
    except (TypeError, ValueError):
        edges = []
    if not edges or not all(low < high for low, high in zip([-float("inf"), *edges], edges, strict=False)):
        raise PunnetError(f"The edges in `bins` must be numbers in rising order, not {bins!r}.")
    return edges
