"""Single machine instructions on 64-bit words. LLVM vectorises plain loops over them."""

from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.extending import intrinsic

_GOLDEN = 0x61C8864680B583EB


def _popcount(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


def _lowest_bit(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


def _scramble(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.mul(arguments[0], context.get_constant(types.int64, _GOLDEN))

    return types.int64(types.int64), generate


# Bitmaps are int64 throughout: Numba turns uint64 mixed with a signed integer into a float.
popcount = cast(Callable[[int], int], intrinsic(_popcount))
"""How many bits of a word are set."""
lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))
"""The position of the lowest set bit of a word, or 64 for none."""
scramble = cast(Callable[[int], int], intrinsic(_scramble))
"""A hash of a word, best in its high bits. Unlike Numba's `*`, this product is allowed to overflow."""
