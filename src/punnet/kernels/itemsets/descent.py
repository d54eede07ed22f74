"""The depth-first search itself, which stops and resumes wherever it must."""

from punnet.kernels.compile import inner, kernel
from punnet.kernels.itemsets.gathering import (
    choose_form,
    copy_list,
    count_entries,
    fill_bitmaps,
    fill_lists,
    gather,
)
from punnet.kernels.itemsets.levels import (
    absorb,
    drop_overlapping,
    intersect,
    is_wanted,
    look_ahead,
    require,
    sort_candidates,
)
from punnet.kernels.itemsets.packing import MOST_COLUMNS
from punnet.kernels.itemsets.records import ALL, MAXIMAL, Record, Records, Root, Stack, Traits
from punnet.kernels.itemsets.trail import report
from punnet.kernels.vectors import BLOCK
from punnet.model.rows import Counts

DONE, PAUSED, NEEDS_ROOM, NEEDS_REPACKING = range(4)

_WORK_A_CALL = 1 << 26
_SETS_A_CALL = 1 << 18
# A level is repacked once the search below it has cost as much as that will: never a loss of more than half.
_REPACK_WORK, _REPACK_WORK_A_WORD = 50_000, 600
_NEVER = 1 << 62


@inner
def _lacks_room(search: Record, level: Record, n_words: int, n_columns: int, words: Counts, columns: Records) -> bool:
    """Whether the stack is too small for the level to take this many more words and columns."""
    search.words_wanted, search.columns_wanted = level.top + n_words, level.end + n_columns
    return bool(search.words_wanted > len(words) or search.columns_wanted > len(columns))


@inner
def _plan_branches(search: Record, level: Record) -> None:
    """Say which of a new level's candidates to add in turn. Commonest first, so that branches grow."""
    n_candidates = level.end - level.candidates if level.size < search.max_size else 0
    level.next, level.last = level.end - 1, level.end - n_candidates
    if search.depth == 0:
        level.next = level.end - 1 - n_candidates * search.part // search.n_parts
        level.last = level.end - n_candidates * (search.part + 1) // search.n_parts
    may_narrow = level.width > 2 * BLOCK and level.end - level.witnesses <= MOST_COLUMNS
    level.repack_at = search.work + _REPACK_WORK + _REPACK_WORK_A_WORD * level.width if may_narrow else _NEVER


@inner
def _begin(search: Record, parent: Record, level: Record, chosen: Record) -> None:
    """Start a level as its parent's set with no columns. Until `parent.next` moves, it can be begun again."""
    level.count, level.size, level.length, level.met = chosen.count, parent.size, parent.length, parent.met
    level.witnesses = level.candidates = level.end = parent.end
    level.bottom, level.top, level.width = parent.top, parent.top, 0
    level.listed, level.n_rows = chosen.at, chosen.n_rows
    search.n_told = min(search.n_told, level.length)
    search.work += 64


@kernel
def descend(searches: Records, root: Root, traits: Traits, stack: Stack) -> int:
    """Go on with `searches[0]` until level 0, the empty set, has no candidate left, or until it must stop."""
    search = searches[0]
    rows, holders, root_bitmaps = root
    needs, spans = traits
    levels, columns, words, path, tally, trail = stack
    work_limit, step_limit = search.work + _WORK_A_CALL, len(trail) - len(path)
    while search.work < work_limit and search.n_steps < step_limit and search.n_sets < _SETS_A_CALL:
        parent, level = levels[search.depth], levels[search.depth + 1]
        if parent.next < parent.last:
            if search.depth == 0:
                return DONE
            search.depth -= 1
            continue
        if search.work > parent.repack_at:
            parent.repack_at = _NEVER
            return NEEDS_REPACKING  # A kernel of its own, which small jobs then never compile.

        _begin(search, parent, level, columns[parent.next])
        require(level, columns[parent.next].item, path, needs)
        alive, may_grow = True, search.kind != ALL or level.size < search.max_size
        if may_grow and parent.width:
            n_columns = parent.end - parent.witnesses
            if _lacks_room(search, level, (n_columns + 2) * parent.width, n_columns, words, columns):
                return NEEDS_ROOM
            alive = intersect(search, parent, level, columns, root_bitmaps, words)
        elif may_grow:
            if search.depth == 0:
                if _lacks_room(search, level, level.n_rows, 0, words, columns):
                    return NEEDS_ROOM
                copy_list(level, holders, words)
            n_entries = count_entries(level, rows, words)
            if _lacks_room(search, level, 2 * n_entries + 1, len(tally) + 1, words, columns):
                return NEEDS_ROOM
            gather(search, level, rows, n_entries, columns, words, path, tally)
        if alive and search.nested:
            drop_overlapping(level, columns, path, parent.length if parent.width else 0, spans)
        alive = alive and absorb(search, level, columns, path, traits)

        if alive and level.end > level.candidates:
            sort_candidates(level, columns)
            if not parent.width and (search.kind != ALL or level.size + 1 < search.max_size):
                if _lacks_room(search, level, choose_form(search, level, columns), 0, words, columns):
                    return NEEDS_ROOM
                if level.width:
                    fill_bitmaps(search, level, rows, columns, words, tally)
                else:
                    fill_lists(level, columns, words, tally)
            if search.kind == MAXIMAL and level.width:
                look_ahead(search, level, columns, words, path, traits)
        parent.next -= 1
        if alive:
            if (search.depth or search.part == 0) and is_wanted(search, level, columns):
                report(search, level, path, trail)
            if level.end > level.candidates:
                _plan_branches(search, level)
                search.depth += 1
    return PAUSED
