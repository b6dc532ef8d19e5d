"""The linear relaxation by a primal-dual gradient method, for instances too large for simplex.

This is the method of Chambolle and Pock with diagonal step sizes, restarted from its average.
A step is two passes over the entries. The iterates are only nearly feasible.
"""

from collections.abc import Iterator

import numpy as np

from fbtool.budget import Budget
from fbtool.solvers.cover.estimates import column_sums, row_sums
from fbtool.sparse import Csr, Floats

_ROUNDS = 40


def approximations(sets: Csr, budget: Budget) -> Iterator[tuple[Floats, Floats]]:
    """Ever better weights on rows and prices on columns. No row may be empty."""
    if budget.expired:
        return
    row_steps, column_steps = 1 / sets.lengths(), 1 / sets.column_counts()
    weights = np.full(sets.row_count, sets.column_count / len(sets.indices))
    prices = np.full(sets.column_count, sets.row_count / len(sets.indices))
    for round_number in range(_ROUNDS):
        total_weights, total_prices = np.zeros_like(weights), np.zeros_like(prices)
        steps = 0
        while steps < 4 * (round_number + 1) and not budget.expired:
            moved = np.maximum(weights + row_steps * (row_sums(sets, prices) - 1), 0)
            shortfall = 1 - column_sums(sets, 2 * moved - weights)
            weights, prices = moved, np.maximum(prices + column_steps * shortfall, 0)
            total_weights += weights
            total_prices += prices
            steps += 1
        if not steps:
            return
        weights, prices = total_weights / steps, total_prices / steps
        yield weights, prices
