"""Results as the pandas frames that code written for mlxtend expects."""

from typing import TYPE_CHECKING

import polars as pl

from punnet.mining.rules.measuring import measured
from punnet.model.findings import Findings
from punnet.writing.pandas_frame import to_pandas

if TYPE_CHECKING:
    import pandas as pd

# Its names for our measures, in its order.
_MEASURES = {
    "antecedent support": "antecedent_support",
    "consequent support": "consequent_support",
    "support": "support",
    "confidence": "confidence",
    "lift": "lift",
    "representativity": None,
    "leverage": "leverage",
    "conviction": "conviction",
    "zhangs_metric": "zhang",
    "jaccard": "jaccard",
    "certainty": "certainty",
    "kulczynski": "kulczynski",
}


def itemsets_for_mlxtend(findings: Findings) -> "pd.DataFrame":
    return _converted(findings.frame, {"support": "support", "itemsets": "items"})


def rules_for_mlxtend(findings: Findings) -> "pd.DataFrame":
    frame = measured(findings, filter(None, _MEASURES.values()))
    # Representativity is the share of baskets with no missing value among the rule's items: here, all.
    columns = {theirs: ours or pl.lit(1.0) for theirs, ours in _MEASURES.items()}
    return _converted(frame, {"antecedents": "antecedent", "consequents": "consequent", **columns})


def _converted(frame: pl.DataFrame, columns: dict[str, str | pl.Expr]) -> "pd.DataFrame":
    groups = {"group": "group"} if "group" in frame.columns else {}
    chosen = frame.select(**columns, **groups)
    converted = to_pandas(chosen)
    for name in chosen.select(pl.selectors.list()).columns:
        converted[name] = converted[name].map(frozenset)
    return converted
