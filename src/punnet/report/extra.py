"""The plotting library, which is optional."""

from importlib import import_module
from types import ModuleType

from punnet.errors import PunnetError


def plotly_module(name: str) -> ModuleType:
    try:
        return import_module(f"plotly.{name}")
    except ImportError as error:
        raise PunnetError(
            "Reports and plots need the extra called report. Install it with: pip install 'punnet[report]'"
        ) from error
