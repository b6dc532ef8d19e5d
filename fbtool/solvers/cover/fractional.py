"""The least total weight on rows that puts weight 1 on every column."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.highs import solve_relaxation
from fbtool.sparse import Csr


@dataclass(frozen=True, eq=False)
class FractionalCover:
    """A proved interval: `weights` on rows sum to `upper`, and `prices` on columns to `lower`."""

    lower: Fraction
    upper: Fraction
    weights: dict[int, Fraction]
    prices: dict[int, Fraction]


def fractional_cover(sets: Csr, budget: Budget) -> FractionalCover:
    holders = sets.transposed()
    found = solve_relaxation(holders, budget, packing=False)
    x, y = (
        (found.values, found.duals)
        if found
        else (np.ones(sets.row_count), np.ones(holders.row_count))
    )
    weights = [Fraction(v).limit_denominator(10**4) for v in x.tolist()]
    prices = [Fraction(v).limit_denominator(10**4) for v in y.tolist()]
    least = min((sum(weights[i] for i in holders.row(j)) for j in range(len(y))), default=0)
    most = max((sum(prices[j] for j in sets.row(i)) for i in range(len(x))), default=0)
    by_row = {i: v / least for i, v in enumerate(weights) if v and least}
    by_column = {j: v / most for j, v in enumerate(prices) if v}
    return FractionalCover(
        Fraction(sum(by_column.values())), Fraction(sum(by_row.values())), by_row, by_column
    )
