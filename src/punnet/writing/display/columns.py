"""The columns that a display adds when the result has them."""

from collections.abc import Collection

from punnet.model.findings import Findings
from punnet.writing.display import wording
from punnet.writing.display.page import Column


def plain(name: str, title: str | None = None, numeric: bool = True) -> Column:
    return Column(title or name, lambda row: wording.any_value(row[name]), numeric)


def basket_count(findings: Findings, name: str = "count") -> Column:
    return plain(name, f"{wording.basket_noun(findings.parameters)}s")


def p_column(findings: Findings) -> Column:
    return Column("p", lambda row: wording.adjusted_p(row, findings.parameters))


_OPTIONAL = {
    "n_customers": plain("n_customers", "customers"),
    "extra_value": plain("extra_value", "extra value"),
    "periods_held": Column("periods", lambda row: f"{row['periods_held']} of {row['n_periods']}"),
    "group": Column("group", lambda row: str(row["group"]), numeric=False),
}
_ALWAYS_SHOWN = ("items", "antecedent", "consequent", "direction", "log_p", "p_adjusted")


def extras(findings: Findings, shown: Collection[str]) -> list[Column]:
    """Customers, money, periods and groups, and the column sorted by unless it is among those `shown`."""
    names, sort = findings.frame.columns, findings.parameters.get("sort")
    ranked_by = [plain(sort)] if sort in names and sort not in {*shown, *_OPTIONAL, *_ALWAYS_SHOWN} else []
    return ranked_by + [column for name, column in _OPTIONAL.items() if name in names]
