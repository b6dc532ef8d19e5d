"""Zero-half cuts, which close the gap that odd cycles leave in the linear relaxation.

Add up constraints whose demands have an odd sum, halve, and round everything up: every cover
satisfies the result. Elimination modulo 2 finds the sums in which rounding costs little.
A cut is one more column, which a row holds as many times as its coefficient.
"""

import numpy as np

from fbtool.solvers.cover.branching import Branching
from fbtool.solvers.cover.incidence import Incidence
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr, Floats

_ROUNDS = 10
_MAX_CELLS = 1_000_000
_MAX_MEAN_HOLDERS = 16
# Shares of the gap: what a round must close for another to follow, and what all of them must.
_ROUND_GAIN, _TOTAL_GAIN = 0.05, 0.2
_LEAST_VIOLATION = 0.05
_NEARLY_TIGHT = 0.3
_MAX_COEFFICIENT = 9
_CUTS_PER_COLUMN = 0.3
_SNAPSHOTS = 5


def search_with_cuts(sets: Csr, best: Incumbent) -> Branching | None:
    """A new search of the instance with cuts added, or None if cuts do not help."""
    cells = sets.row_count * sets.column_count
    if cells > _MAX_CELLS or len(sets.indices) > _MAX_MEAN_HOLDERS * sets.column_count:
        return None
    # A line a constraint: its coefficients, then its demand.
    system = np.ones((sets.column_count, sets.row_count + 1), dtype=np.float32)
    system[:, :-1] = sets.to_dense().T
    upper, gaps = best.size, list[float]()
    while True:
        weights = _search_of(system, best).solve_root()
        if weights is None:
            return _search_of(system, best)
        slacks = system @ np.append(weights, -1).astype(np.float32)
        kept = (slacks < 1e-3) | (np.arange(len(system)) < sets.column_count)
        system, slacks = system[kept], slacks[kept]
        gaps.append(upper - weights.sum())
        if len(gaps) > _ROUNDS or (len(gaps) > 1 and gaps[-1] > (1 - _ROUND_GAIN) * gaps[-2]):
            return _search_of(system, best) if gaps[-1] < (1 - _TOTAL_GAIN) * gaps[0] else None
        cuts = violated_cuts(system, weights, slacks)
        system = np.concatenate((system, cuts[: 1 + int(_CUTS_PER_COLUMN * sets.column_count)]))


def violated_cuts(system: np.ndarray, weights: Floats, slacks: np.ndarray) -> np.ndarray:
    """Lines like those of `system` that `weights` violate, the deepest first."""
    lines = np.flatnonzero(slacks < _NEARLY_TIGHT)
    heavy = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 1e-3)]
    # Each sum has its odd coefficients, then the constraints in it.
    sums = np.hstack((system[lines][:, heavy] % 2 == 1, np.eye(len(lines), dtype=bool)))
    unused = np.ones(len(lines), dtype=bool)
    costs = slacks[lines] + 1e-3
    found = []
    for place in range(len(heavy)):
        odd = np.flatnonzero(sums[:, place])
        if len(candidates := odd[unused[odd]]):
            pivot = candidates[np.argmin(sums[candidates, len(heavy) :] @ costs)]
            unused[pivot] = False
            sums[odd[odd != pivot]] ^= sums[pivot]
        if place % (len(heavy) // _SNAPSHOTS + 1) == 0:
            found.append(sums.copy())
    sums = np.concatenate((*found, sums)).astype(np.float32)
    losses = sums @ np.concatenate((weights[heavy], slacks[lines])).astype(np.float32)
    members = sums[:, len(heavy) :]
    good = (losses < 1 - 2 * _LEAST_VIOLATION) & (members @ system[lines, -1] % 2 == 1)
    cuts = np.ceil(members[good] @ system[lines] / 2)
    depths = (1 - losses[good]) / np.linalg.norm(cuts[:, :-1], axis=1)
    order = np.argsort(-depths, kind="stable")
    modest = order[cuts[order, :-1].max(axis=1) <= _MAX_COEFFICIENT]
    distinct = {cuts[place].tobytes(): place for place in modest}
    return cuts[list(distinct.values())]


def _search_of(system: np.ndarray, best: Incumbent) -> Branching:
    row_count = system.shape[1] - 1
    count = row_count + len(system)
    columns, rows = np.nonzero(system[:, :-1] > 0)
    columns, rows = np.repeat((columns + row_count, rows), system[columns, rows].astype(int), 1)
    heads, tails = np.concatenate((rows, columns)), np.concatenate((columns, rows))
    order = np.argsort(heads, kind="stable")
    starts = np.searchsorted(heads[order], np.arange(count + 1))
    graph = Incidence(starts, tails[order].astype(np.int32), row_count, count)
    return Branching(graph, best, demands=system[:, -1].astype(int))
