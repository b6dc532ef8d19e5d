"""Exact solutions of a square 0/1 system, from a solver that works in floating point.

Each step solves for the exact residual, and so adds bits to the solution. With enough bits,
continued fractions give the rational numbers.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import isqrt

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.cover.estimates import row_sums
from fbtool.sparse import Csr, Floats, Ints

_STEP_BITS = 20
_MAX_STEPS = 256
_MAX_DIGITS = 4_000_000


def exact_candidates(
    matrix: Csr, equations: Ints, solve: Callable[[Floats], Floats], budget: Budget
) -> Iterator[tuple[np.ndarray, int]]:
    """Numerators and a denominator, of rising precision, for the x with Ax = 1 in `equations`.

    The caller must check them. `solve` takes the right-hand side of every row of `matrix`.
    """
    residual = np.zeros(matrix.row_count, dtype=np.int64)
    residual[equations] = 1
    scaled = np.zeros(matrix.column_count, dtype=object)
    for step in range(1, min(_MAX_STEPS, max(2, _MAX_DIGITS // len(scaled))) + 1):
        solved = solve(residual.astype(float))
        if budget.expired or not np.abs(solved).max() < 1 << _STEP_BITS:
            return  # Out of time, or the system is too ill-conditioned for the steps to converge.
        digits = np.rint(solved * (1 << _STEP_BITS)).astype(np.int64)
        residual[equations] = ((residual << _STEP_BITS) - row_sums(matrix, digits))[equations]
        scaled = (scaled << _STEP_BITS) + digits.astype(object)
        if step & (step - 1) == 0 and (found := _simplify(scaled, 1 << _STEP_BITS * step)):
            yield found


def _simplify(scaled: np.ndarray, scale: int) -> tuple[np.ndarray, int] | None:
    """The fractions near `scaled / scale`, if their common denominator is well below √scale."""
    limit = isqrt(scale) >> 6
    denominator = 1
    for value in dict.fromkeys(scaled.tolist()):
        if abs((value * denominator + scale // 2) % scale - scale // 2) > denominator << 8:
            near = Fraction(value * denominator, scale).limit_denominator(limit // denominator)
            if near.denominator == 1:
                return None
            denominator *= near.denominator
    return (scaled * denominator + scale // 2) // scale, denominator
