"""The sum, the minimum and a bisection of an array, for kernels, which cannot use NumPy's.

Each gives the same result compiled and interpreted. That matters for a sum: importance weights
magnify a difference in the last digit until two runs differ, so the compiler may not reorder it.
"""

from typing import Any

from fbtool.kernels.marks import inlined_kernel, kernel_with
from fbtool.sparse import Floats


@inlined_kernel
def sum_of(values: Floats) -> float:
    """Four running sums, which the processor overlaps: Tsallis-INF gains a third at K = 100."""
    first = second = third = fourth = 0.0
    whole = len(values) // 4
    for block in range(whole):
        first, second = first + values[4 * block], second + values[4 * block + 1]
        third, fourth = third + values[4 * block + 2], fourth + values[4 * block + 3]
    for value in values[4 * whole :]:
        first += value
    return (first + second) + (third + fourth)


@kernel_with(fastmath={"nnan", "nsz"})
def least_of(values: Floats) -> float:
    least = values[0]
    for place in range(len(values)):
        least = values[place] if values[place] < least else least
    return least


@inlined_kernel
def first_above(values: Any, key: float, low: int, high: int) -> int:
    """As `bisect.bisect_right`: the first place from `low` whose value exceeds `key`, or `high`."""
    while low < high:
        middle = (low + high) >> 1
        if key < values[middle]:
            high = middle
        else:
            low = middle + 1
    return low
