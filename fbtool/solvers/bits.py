"""Bitsets as arrays of uint64 words, for kernels both interpreted and compiled.

Compiled, every operand must be a uint64: mixed with a signed integer, numba gives a float.
Interpreted, they are Python's integers, so no arithmetic may wrap, such as `word - 1` on 0.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fbtool.kernels import inlined_kernel, on_numba_load

Words = NDArray[np.uint64]


class _Word(int):
    """A Python integer that the compiler takes for a uint64."""


ONE: Any = _Word(1)


def popcount(word: np.uint64) -> int:
    return int(word).bit_count()


def lowest_bit(word: np.uint64) -> int:
    """The position of the lowest set bit of a word that is not 0."""
    value = int(word)
    return (value & -value).bit_length() - 1


def bit(position: int) -> Any:
    """The mask of a position within its word, which is word `position >> 6`."""
    return 1 << (position & 63)


@inlined_kernel
def last_member(bitset: Words) -> int:
    """The position of the highest set bit, or -1 if there is none."""
    for word in range(len(bitset) - 1, -1, -1):
        members = bitset[word]
        if members:
            while members & (members - ONE):
                members &= members - ONE
            return 64 * word + lowest_bit(members)
    return -1


@on_numba_load
def _use_processor_instructions() -> None:
    from numba import types
    from numba.extending import intrinsic, overload, typeof_impl

    def count(typing_context: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])

    def trailing_zeros(typing_context: Any, word: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.cttz(args[0], context.get_constant(types.boolean, True))

        return types.int64(types.uint64), emit

    ctpop, cttz = intrinsic(count), intrinsic(trailing_zeros)
    typeof_impl.register(_Word)(lambda value, context: types.uint64)
    overload(bit)(lambda position: lambda position: ONE << np.uint64(position & 63))
    overload(popcount)(lambda word: lambda word: ctpop(word))
    overload(lowest_bit)(lambda word: lambda word: cttz(word))
