"""The least total weight on rows that puts weight 1 on every column, with its dual.

Floating point only makes suggestions. Feasibility is settled in whole numbers.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.cover.estimates import (
    column_maxima,
    column_sums,
    feasible_prices,
    heaviest_holders,
    quick_cover,
    row_sums,
)
from fbtool.solvers.cover.first_order import approximations
from fbtool.solvers.cover.rational import exact_candidates
from fbtool.solvers.cover.reductions import Reduced, reduce
from fbtool.solvers.highs import MAX_ENTRIES, Relaxation, solve_relaxation
from fbtool.sparse import Csr, Floats, Ints

_ROUNDING_LOSS = 1e-4
_SMOOTH = 2520  # A multiple of 1 to 10, so that rounding keeps simple fractions.
_MOST_SOLVED_UNTIMED, _UNTIMED_WORK = 400, 2 * 10**8


@dataclass(frozen=True, eq=False)
class FractionalCover:
    """A proved interval: `weights` on rows sum to `upper`, and `prices` on columns to `lower`.

    Each column's holders weigh at least 1, and each row's prices sum to at most 1.
    """

    lower: Fraction
    upper: Fraction
    weights: dict[int, Fraction]
    prices: dict[int, Fraction]


class _Vector(NamedTuple):
    numerators: np.ndarray
    denominator: int

    def total(self) -> Fraction:
        return Fraction(int(self.numerators.sum()), self.denominator)

    def by_name(self, names: Ints, ones: Ints) -> dict[int, Fraction]:
        """The positive entries under their `names`, and 1 for each of `ones`."""
        positive = np.flatnonzero(self.numerators)
        numerators = self.numerators[positive].tolist()
        fractions = {value: Fraction(value, self.denominator) for value in set(numerators)}
        entries = zip(names[positive].tolist(), map(fractions.__getitem__, numerators), strict=True)
        return dict.fromkeys(ones.tolist(), Fraction(1)) | dict(entries)


def fractional_cover(sets: Csr, budget: Budget) -> FractionalCover:
    """The optimum exactly or, when time or size forbids that, a true interval around it.

    >>> triangle = Csr.from_pairs(*np.nonzero(1 - np.eye(3)), (3, 3))
    >>> fractional_cover(triangle, Budget()).lower
    Fraction(3, 2)
    """
    reduced = reduce(sets, budget.share(0.3))
    return _whole(reduced, *_solve(reduced.sets, budget))


def repeatable_cover(sets: Csr) -> FractionalCover:
    """As `fractional_cover`, but the work is counted and not timed, so the answer never varies."""
    reduced = reduce(sets, Budget())
    rest, entries = reduced.sets, len(reduced.sets.indices)
    if min(rest.row_count, rest.column_count) <= _MOST_SOLVED_UNTIMED and entries <= MAX_ENTRIES:
        return _whole(reduced, *_solve(rest, Budget()))
    rounds = math.isqrt(_UNTIMED_WORK // (2 * entries))  # The first r rounds take 2r² steps.
    return _whole(reduced, *_near(rest, itertools.islice(approximations(rest, Budget()), rounds)))


def _whole(reduced: Reduced, weights: _Vector, prices: _Vector) -> FractionalCover:
    settled = len(reduced.taken_rows)
    return FractionalCover(
        settled + prices.total(),
        settled + weights.total(),
        weights.by_name(reduced.rows, reduced.taken_rows),
        prices.by_name(reduced.columns, reduced.packed_columns),
    )


def _solve(sets: Csr, budget: Budget) -> tuple[_Vector, _Vector]:
    if not sets.column_count:
        return (_Vector(np.zeros(0, int), 1),) * 2
    if not budget.expired and len(sets.indices) <= MAX_ENTRIES:
        holders = sets.transposed()
        if vertex := solve_relaxation(holders, budget.share(0.7), packing=False):
            exact = _exact(sets, holders, vertex, budget)
            return exact or _rounded(sets, vertex.values, vertex.duals)
    return _near(sets, approximations(sets, budget))


def _near(sets: Csr, iterates: Iterable[tuple[Floats, Floats]]) -> tuple[_Vector, _Vector]:
    """The better of a greedy cover and the last iterate."""
    cover, prices = quick_cover(sets)
    greedy = _rounded(sets, cover.astype(float), prices)
    last = [_rounded(sets, *iterate) for iterate in deque(iterates, maxlen=1)]
    uppers, lowers = zip(greedy, *last, strict=True)
    return min(uppers, key=_Vector.total), max(lowers, key=_Vector.total)


def _exact(
    sets: Csr, holders: Csr, vertex: Relaxation, budget: Budget
) -> tuple[_Vector, _Vector] | None:
    """The vertex in fractions, if those are found and are feasible."""
    found = []
    for matrix, equations, solve, sign in (
        (holders, vertex.tight_constraints, vertex.solve_primal, 1),
        (sets, vertex.basic_variables, vertex.solve_dual, -1),
    ):
        for numerators, denominator in exact_candidates(matrix, equations, solve, budget):
            surplus = sign * (row_sums(matrix, numerators) - denominator)
            if min(numerators.min(), surplus.min()) >= 0 and not surplus[equations].any():
                found.append(_Vector(numerators, denominator))
                break
        else:
            return None
    return found[0], found[1]


def _rounded(sets: Csr, weights: Floats, prices: Floats) -> tuple[_Vector, _Vector]:
    """Feasible vectors near these, over one denominator that is just fine enough."""
    prices = feasible_prices(sets, prices)
    spread = max(sets.row_count, sets.column_count) / max(prices.sum(), 1)
    one = _SMOOTH << int(spread / _ROUNDING_LOSS / _SMOOTH).bit_length()
    whole_prices = (prices * one + 1e-6).astype(np.int64)
    # Only an error in floating point could overfill a row.
    whole_prices[column_maxima(sets, row_sums(sets, whole_prices)) > one] = 0
    whole_weights = np.ceil(weights * one - 1e-6).astype(np.int64)
    top_up = np.zeros_like(whole_weights)
    holders = heaviest_holders(sets, sets.lengths())
    np.maximum.at(top_up, holders, one - column_sums(sets, whole_weights))
    return _Vector(whole_weights + top_up, one), _Vector(whole_prices, one)
