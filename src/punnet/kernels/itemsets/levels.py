"""Steps that narrow a level's columns and decide what becomes of its set."""

from punnet.kernels.compile import inner
from punnet.kernels.itemsets.records import ALL, CLOSED, Record, Records, Traits
from punnet.kernels.vectors import BLOCK, and_count
from punnet.model.rows import Counts, Ids


@inner
def intersect(
    search: Record, parent: Record, level: Record, columns: Records, root_bitmaps: Counts, words: Counts
) -> bool:
    """Give `level` the parent's columns that stay frequent beside the column `parent.next`.

    False if that shows that no set below is closed.
    """
    source = words if search.depth else root_bitmaps
    chosen, width, shifts = parent.next, parent.width, parent.shifts
    bitmap, least, end, top = columns[chosen].at, search.least, level.witnesses, level.bottom
    first = chosen if search.kind == ALL else parent.witnesses
    search.work += (parent.end - first) * (BLOCK + width // 4)
    for j in range(first, parent.end):
        if j == chosen:
            level.candidates = end
            continue
        count = and_count(source, bitmap, columns[j].at, words, top, shifts, width)
        if count == level.count and j < chosen and not search.nested:
            return False
        if count >= least:
            column = columns[end]
            column.item, column.count, column.at = columns[j].item, count, top
            end += 1
            top += width
    level.end, level.top, level.width, level.shifts = end, top, width, shifts
    return True


@inner
def require(level: Record, item: int, path: Ids, needs: Counts) -> None:
    """Add an item to the level's set."""
    path[level.length] = item
    level.length += 1
    level.size += 1
    level.met |= needs[item]


@inner
def _overlap(spans: Ids, a: int, b: int) -> bool:
    return bool(spans[a, 0] < spans[b, 1] and spans[b, 0] < spans[a, 1])


@inner
def drop_overlapping(level: Record, columns: Records, path: Ids, first: int, spans: Ids) -> None:
    """Drop the columns that may not share a set with an item of `path[first:]`."""
    end, candidates = level.witnesses, level.witnesses
    for j in range(level.witnesses, level.end):
        permitted = True
        for item in path[first : level.length]:
            permitted &= not _overlap(spans, columns[j].item, max(item, ~item))
        columns[end] = columns[j]
        end += permitted
        candidates += permitted and j < level.candidates
    level.candidates, level.end = candidates, end


@inner
def _is_free(item: int, level: Record, columns: Records, spans: Ids) -> bool:
    """Whether taking this item rules out no other column."""
    free = True
    for j in range(level.witnesses, level.end):
        free &= columns[j].item == item or not _overlap(spans, item, columns[j].item)
    return free


@inner
def absorb(search: Record, level: Record, columns: Records, path: Ids, traits: Traits) -> bool:
    """Move to the path the candidates that are in all of the level's baskets: they need no search.

    False if neither the level's set nor any below it can be wanted.
    """
    end, within_reach = level.witnesses, 0
    for j in range(level.witnesses, level.end):
        item = columns[j].item
        if columns[j].count == level.count and (not search.nested or _is_free(item, level, columns, traits.spans)):
            if j < level.candidates:
                return False
            if search.kind != ALL:
                require(level, item, path, traits.needs)
                continue
            if level.size >= search.min_size and not traits.needs[item] & ~level.met:
                path[level.length] = ~item
                level.length += 1
                continue
        if search.all_needs and j >= level.candidates:
            within_reach |= traits.needs[item]
        columns[end] = columns[j]
        end += 1
    level.end = end
    return bool(
        level.met | within_reach == search.all_needs
        and level.size <= search.max_size
        and level.size + end - level.candidates >= search.min_size
    )


@inner
def look_ahead(search: Record, level: Record, columns: Records, words: Counts, path: Ids, traits: Traits) -> None:
    """If all the candidates together are frequent, no smaller choice of them is maximal: take them all."""
    bitmap, count = columns[level.candidates].at, columns[level.candidates].count
    for j in range(level.candidates + 1, level.end):
        count = and_count(words, bitmap, columns[j].at, words, level.top, level.shifts, level.width)
        bitmap = level.top
        if count < search.least:
            return
    if search.nested:
        for j in range(level.candidates, level.end):
            if not _is_free(columns[j].item, level, columns, traits.spans):
                return
    for j in range(level.candidates, level.end):
        require(level, columns[j].item, path, traits.needs)
    level.count, level.end = count, level.candidates
    # One witness that stays frequent is enough, and the commonest are last.
    while level.end > level.witnesses:
        witness, unused = columns[level.end - 1].at, level.top + level.width
        if and_count(words, bitmap, witness, words, unused, level.shifts, level.width) >= search.least:
            break
        level.end -= 1
    level.candidates = level.end


@inner
def sort_candidates(level: Record, columns: Records) -> None:
    """Rarest first, by Shell's method: a rare item then gets the most candidates, and loses them soonest."""
    gap = level.end - level.candidates
    while gap > 1:
        gap = gap // 3 if gap > 24 else 1
        for j in range(level.candidates + gap, level.end):
            item, count, at = columns[j].item, columns[j].count, columns[j].at
            while j - gap >= level.candidates and columns[j - gap].count > count:
                columns[j] = columns[j - gap]
                j -= gap
            columns[j].item, columns[j].count, columns[j].at = item, count, at


@inner
def is_wanted(search: Record, level: Record, columns: Records) -> bool:
    """Whether to report the level's own set."""
    if level.met != search.all_needs or not search.min_size <= level.size <= search.max_size:
        return False
    if search.kind == CLOSED and search.nested:
        for j in range(level.witnesses, level.end):
            if columns[j].count == level.count:
                return False
    return bool(search.kind in (ALL, CLOSED) or level.end == level.witnesses)
