"""Count the candidate triples, the triangles among the extendable pairs, without listing them."""

from typing import NamedTuple

from punnet.kernels.bits import lowest_bit, popcount
from punnet.kernels.compile import kernel
from punnet.model.rows import Counts, Ids


class Neighbours(NamedTuple):
    """Each rank's commoner partners as the non-zero words of a bitmap: [offsets[r], offsets[r + 1]) are r's."""

    offsets: Counts
    places: Ids
    words: Counts


@kernel
def pack_neighbours(pairs: Ids, bitmap: Counts, units: Ids, places: Ids, words: Counts) -> int:
    """Pack `pairs`, grouped by unit, into words, and give their number. `bitmap` is zero before and after."""
    n_words, pair = 0, 0
    while pair < len(pairs):
        unit, first = pairs[pair, 0], n_words
        while pair < len(pairs) and pairs[pair, 0] == unit:
            place = pairs[pair, 1] >> 6
            places[n_words] = place
            n_words += bitmap[place] == 0
            bitmap[place] |= 1 << (pairs[pair, 1] & 63)
            pair += 1
        for position in range(first, n_words):
            units[position], words[position] = unit, bitmap[places[position]]
            bitmap[places[position]] = 0
    return n_words


@kernel
def count_triangles(graph: Neighbours, start: int, stop: int, bitmap: Counts) -> int:
    """The triangles whose rarest item is in [start, stop). `bitmap` is zero before and after."""
    n_triangles = 0
    for unit in range(start, stop):
        for position in range(graph.offsets[unit], graph.offsets[unit + 1]):
            bitmap[graph.places[position]] = graph.words[position]
        for position in range(graph.offsets[unit], graph.offsets[unit + 1]):
            word = graph.words[position]
            while word:
                partner = graph.places[position] * 64 + lowest_bit(word)
                word &= word - 1
                first, last = graph.offsets[partner], graph.offsets[partner + 1]
                places, words = graph.places[first:last], graph.words[first:last]
                for index in range(len(places)):
                    n_triangles += popcount(bitmap[places[index]] & words[index])
        for position in range(graph.offsets[unit], graph.offsets[unit + 1]):
            bitmap[graph.places[position]] = 0
    return n_triangles
