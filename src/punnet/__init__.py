"""Find what goes together and what keeps apart in baskets, tables and text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from punnet.api.applying import Evaluation, Recommendations
    from punnet.api.compare import Changes, compare
    from punnet.api.contingency import Contingency, contingency
    from punnet.api.dependencies import Dependencies, dependencies
    from punnet.api.generating import generate
    from punnet.api.itemsets import Itemsets, itemsets
    from punnet.api.loading import load
    from punnet.api.reading import inspect, read
    from punnet.api.rules import Rules, rules
    from punnet.api.stream import Stream
    from punnet.api.taxonomy import Taxonomy
    from punnet.errors import PunnetError
    from punnet.model.baskets import Baskets

# Names load on first use, so that `punnet --help` imports neither Polars nor Numba.
_HOMES = {
    "Baskets": "model.baskets",
    "Changes": "api.compare",
    "Contingency": "api.contingency",
    "Dependencies": "api.dependencies",
    "Evaluation": "api.applying",
    "Itemsets": "api.itemsets",
    "PunnetError": "errors",
    "Recommendations": "api.applying",
    "Rules": "api.rules",
    "Stream": "api.stream",
    "Taxonomy": "api.taxonomy",
    "compare": "api.compare",
    "contingency": "api.contingency",
    "dependencies": "api.dependencies",
    "generate": "api.generating",
    "inspect": "api.reading",
    "itemsets": "api.itemsets",
    "load": "api.loading",
    "read": "api.reading",
    "rules": "api.rules",
}

__all__ = [
    "Baskets",
    "Changes",
    "Contingency",
    "Dependencies",
    "Evaluation",
    "Itemsets",
    "PunnetError",
    "Recommendations",
    "Rules",
    "Stream",
    "Taxonomy",
    "compare",
    "contingency",
    "dependencies",
    "generate",
    "inspect",
    "itemsets",
    "load",
    "read",
    "rules",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'punnet' has no attribute {name!r}")
    return getattr(import_module(f"punnet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
