"""A stream's options: making a state from them, and holding a later run to the stored ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from punnet.errors import PunnetError
from punnet.model.taxonomy import Tree
from punnet.reading.names import folded
from punnet.reading.options import ReadOptions
from punnet.reading.taxonomy_recipe import Recipe
from punnet.streaming.state import Settings, State, spelled

_OWN = ("period", "keep_periods", "memory_mb")
# These say how one file is spelled, not what is counted, so they may change from run to run.
_SPELLING = ("separator", "encoding", "sheet", "date_format", "decimal")
_COLUMNS = ("basket", "item", "label", "time", "text", "columns")


def new_state(taxonomy: Any, track: Any, options: Mapping[str, Any]) -> State:
    own, reading = _split(options)
    if "time" in reading and "period" not in own:
        raise PunnetError('In a stream, `time` needs a `period` to count by, such as `period="week"`.')
    tree, classes = _taxonomy(taxonomy)
    state = State(tree, Settings(**own, reading=reading, classes=classes))
    state.track(track)
    return state


def reconcile(state: State, taxonomy: Any, track: Any, options: Mapping[str, Any], name: str) -> None:
    """Apply what a later run may change, and refuse whatever else differs."""
    stored, (own, reading) = state.settings, _split(options)
    Settings(**{"period": stored.period, **own})
    for option, given in (own | reading).items():
        kept = getattr(stored, option) if option in _OWN else stored.reading.get(option)
        if option not in (*_SPELLING, "memory_mb") and _compared(option, given) != _compared(option, kept):
            raise PunnetError(
                f"In {name}, `{option}` is {spelled(kept)}, not {given!r}, and the two must not mix. "
                "Leave it out to use the stored one, or count into a new state."
            )
    tree, classes = _taxonomy(taxonomy)
    if taxonomy is not None and (classes != stored.classes or (classes is None and tree != state.nodes.tree)):
        raise PunnetError(
            f"{name} was started with {'another' if state.nodes.tree or stored.classes else 'no'} taxonomy. "
            "Leave out `taxonomy` and its options to use the stored one, or count into a new state."
        )
    respelled = {**stored.reading, **{option: reading[option] for option in _SPELLING if option in reading}}
    state.configure(replace(stored, memory_mb=own.get("memory_mb", stored.memory_mb), reading=respelled))
    if track is not None:
        state.track(track)


def _split(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The stream's own options and the reader's, each only if given."""
    given = {option: value for option, value in options.items() if value is not None}
    own = {option: given.pop(option) for option in _OWN if option in given}
    return own, ReadOptions.of(given).given()


def _compared(option: str, value: Any) -> Any:
    if option in _COLUMNS and value is not None:
        return list(map(folded, [value] if isinstance(value, str) else value))
    return value


def _taxonomy(taxonomy: Any) -> tuple[Tree | None, dict[str, list[Any]] | None]:
    """A catalogue, or how the baskets themselves spell out their classes."""
    if isinstance(taxonomy, Recipe):
        return None, {"levels": list(taxonomy.levels), "prefixes": list(taxonomy.prefixes)}
    if not isinstance(taxonomy, Tree | None):
        raise PunnetError(
            f"`taxonomy` must be a Taxonomy, not {type(taxonomy).__name__}. Use Taxonomy.read; "
            "give baskets to `update`, and a state file to Stream.load."
        )
    return taxonomy, None
