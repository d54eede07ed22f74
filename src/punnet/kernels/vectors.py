"""The searches' innermost operations, in vector instructions.

Most bitmaps are a few words wide and most sets a few items long. On those, a loop that LLVM vectorises by
itself spends more on checking for overlap and on its remainder than on the work.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from punnet.kernels.compile import inlined
from punnet.model.rows import Counts, Floats, Ids

BLOCK = 8
"""Every bitmap's width is a multiple of this many words."""
LANES = 16
"""How many values `unite` and the operations on short sets read and write."""
SPAN = 4 * BLOCK
"""How many sums `convolve_span` writes."""

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, BLOCK)


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _in_every_lane(builder: Any, vector: Any, scalar: Any) -> Any:
    first = builder.insert_element(vector(None), scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)([0] * vector.count))


def _and_count(typing_context: Any, source: Any, a: Any, b: Any, words: Any, to: Any, shifts: Any, width: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, a, b, words, to, shifts, width = arguments
        source, words = (
            context.make_array(signature.args[0])(context, builder, array).data for array in (source, words)
        )
        total = cgutils.alloca_once_value(builder, _VECTOR([0] * BLOCK))
        with cgutils.for_range_slice(builder, _WORD(0), width, _WORD(BLOCK)) as (word, _):

            def block(array: Any, start: Any) -> Any:
                return builder.bitcast(builder.gep(array, [builder.add(start, word)]), _VECTOR.as_pointer())

            both = builder.and_(*(builder.load(block(source, start), align=8) for start in (a, b)))
            builder.store(both, block(words, to), align=8)
            n_rows = _call(builder, f"llvm.ctpop.v{BLOCK}i64", _VECTOR, both)
            n_baskets = builder.shl(n_rows, builder.load(block(words, shifts), align=8))
            builder.store(builder.add(builder.load(total), n_baskets), total)
        return _call(builder, f"llvm.vector.reduce.add.v{BLOCK}i64", _WORD, builder.load(total))

    index = types.int64
    return index(source, index, index, words, index, index, index), generate


def _insert_short(typing_context: Any, value: Any, values: Any, start: Any, to: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, array, start, to, size = arguments
        data = context.make_array(values)(context, builder, array).data
        compare = builder.icmp_signed if values.dtype.signed else builder.icmp_unsigned
        vector, lanes = ir.VectorType(value.type, LANES), ir.VectorType(cgutils.int32_t, LANES)
        source, target = (builder.bitcast(builder.gep(data, [i]), vector.as_pointer()) for i in (start, to))
        old, new = builder.load(source, align=1), _in_every_lane(builder, vector, value)
        in_set = compare(
            "<", vector(list(range(LANES))), _in_every_lane(builder, vector, builder.trunc(size, value.type))
        )
        lower = builder.select(builder.and_(in_set, compare("<", old, new)), old, new)
        below = builder.shuffle_vector(old, lower, lanes([LANES, *range(LANES - 1)]))
        builder.store(builder.select(compare(">", below, lower), below, lower), target, align=1)
        return context.get_dummy_value()

    return types.none(values.dtype, values, types.int64, types.int64, types.int64), generate


def _remove_short(typing_context: Any, value: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, data = arguments[0], context.make_array(values)(context, builder, arguments[1]).data
        compare = builder.icmp_signed if values.dtype.signed else builder.icmp_unsigned
        vector, lanes = ir.VectorType(value.type, LANES), ir.VectorType(cgutils.int32_t, LANES)
        old = builder.load(place := builder.bitcast(data, vector.as_pointer()), align=1)
        following = builder.shuffle_vector(old, old, lanes(list(range(1, LANES + 1))))
        stays = compare("<", old, _in_every_lane(builder, vector, value))
        builder.store(builder.select(stays, old, following), place, align=1)
        return context.get_dummy_value()

    return types.none(values.dtype, values), generate


def _copy_short(typing_context: Any, source: Any, start: Any, target: Any, to: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def place(i: int) -> Any:
            data = context.make_array(signature.args[i])(context, builder, arguments[i]).data
            vector = ir.VectorType(context.get_data_type(source.dtype), LANES)
            return builder.bitcast(builder.gep(data, [arguments[i + 1]]), vector.as_pointer())

        builder.store(builder.load(place(0), align=1), place(2), align=1)
        return context.get_dummy_value()

    return types.none(source, types.int64, target, types.int64), generate


def _convolve_span(typing_context: Any, weights: Any, source: Any, at: Any, target: Any, to: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, source, target = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1, 3)
        )
        at, to, vector = arguments[2], arguments[4], ir.VectorType(ir.DoubleType(), SPAN)

        def span(array: Any, start: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())

        sums = cgutils.alloca_once_value(builder, vector([0.0] * SPAN))
        with cgutils.for_range(builder, weights.nitems) as loop:
            weight = _in_every_lane(builder, vector, builder.load(builder.gep(weights.data, [loop.index])))
            values = builder.load(span(source, builder.sub(at, loop.index)), align=8)
            builder.store(_call(builder, f"llvm.fmuladd.v{SPAN}f64", vector, weight, values, builder.load(sums)), sums)
        builder.store(builder.load(sums), span(target, to), align=8)
        return context.get_dummy_value()

    return types.none(weights, source, types.int64, target, types.int64), generate


def _unite(typing_context: Any, bits: Any, places: Any, items: Any, union: Any, start: Any, stop: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, places, items, union = (
            context.make_array(signature.args[i])(context, builder, arguments[i]).data for i in range(4)
        )
        vector = ir.VectorType(ir.IntType(16), LANES)
        total = cgutils.alloca_once_value(builder, vector([0] * LANES))
        with cgutils.for_range_slice(builder, arguments[4], arguments[5], _WORD(1)) as (entry, _):
            place = builder.load(builder.gep(places, [builder.load(builder.gep(items, [entry]))]))
            own = builder.load(builder.bitcast(builder.gep(bits, [place]), vector.as_pointer()), align=2)
            builder.store(builder.or_(builder.load(total), own), total)
        builder.store(builder.load(total), builder.bitcast(union, vector.as_pointer()), align=2)
        return context.get_dummy_value()

    return types.none(bits, places, items, union, types.int64, types.int64), generate


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        for_reading, keep_close, as_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_close, as_data)
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


and_count = cast(Callable[[Counts, int, int, Counts, int, int, int], int], intrinsic(_and_count))
"""`and_count(source, a, b, words, to, shifts, width)` intersects two bitmaps and counts the baskets left:

for i in range(width):
    words[to + i] = source[a + i] & source[b + i]
    count += popcount(words[to + i]) << words[shifts + i]
"""
insert_short = cast(Callable[[Any, NDArray[Any], int, int, int], None], intrinsic(_insert_short))
"""`insert_short(value, values, start, to, size)` copies `size < LANES` ascending values and adds one.

It overwrites all of `values[to : to + LANES]`.
"""
remove_short = cast(Callable[[Any, NDArray[Any]], None], intrinsic(_remove_short))
"""`remove_short(value, values)` closes the gap that `value` leaves among at most `LANES` ascending values."""
copy_short = cast(Callable[[NDArray[Any], int, NDArray[Any], int], None], intrinsic(_copy_short))
"""`copy_short(source, start, target, to)` copies `LANES` values between arrays of one type."""
convolve_span = cast(Callable[[Floats, Floats, int, Floats, int], None], intrinsic(_convolve_span))
"""`convolve_span(weights, source, at, target, to)` is a part of a convolution:

for i in range(SPAN):
    target[to + i] = sum(weights[k] * source[at + i - k] for k in range(len(weights)))
"""
unite = cast(Callable[[NDArray[Any], Ids, Ids, NDArray[Any], int, int], None], intrinsic(_unite))
"""`unite(bits, places, items, union, start, stop)` joins some items' `LANES` masks of 16 bits:

union[:LANES] = 0
for item in items[start:stop]:
    union[:LANES] |= bits[places[item] : places[item] + LANES]
"""
prefetch = cast(Callable[[NDArray[Any], int], None], intrinsic(_prefetch))
"""Start to bring `array[index]` into the cache."""


@inlined
def copy_run(source: NDArray[Any], start: int, target: NDArray[Any], to: int, size: int) -> None:
    """Copy `size` values. What follows them in `target` may be overwritten."""
    if size <= LANES and start + LANES <= len(source) and to + LANES <= len(target):
        copy_short(source, start, target, to)
    else:
        for i in range(size):
            target[to + i] = source[start + i]
