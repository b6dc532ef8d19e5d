"""Three rules, applied until none fits, that keep the optimum of cover, packing and their LP.

A row inside another row goes. A column goes if its holders include all those of another column.
A column with one holder is packed, that holder is taken, and all the holder's columns go.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fbtool.budget import Budget
from fbtool.kernels import kernel
from fbtool.kernels.arrays import first_above
from fbtool.solvers.cover.incidence import Incidence, incidence_of, neighbours
from fbtool.solvers.work import run_to_end
from fbtool.sparse import Csr, Ints, Mask

_LONG = 64
# Comparisons allowed for one vertex, so that hubs and near-cliques cost no more than their size.
_PATIENCE, _PATIENCE_PER_ENTRY = 20_000, 32


@dataclass(frozen=True, eq=False)
class Reduced:
    """What is left, with the original numbers of its rows and columns, and what was settled."""

    sets: Csr
    rows: Ints
    columns: Ints
    taken_rows: Ints
    packed_columns: Ints


class _Reduction(NamedTuple):
    alive: Mask
    settled: Mask
    degree: NDArray[np.int64]
    # Each neighbour sets one bit, so most vertices that cannot contain another show it at once.
    signature: NDArray[np.int64]
    queued: Mask
    # Two rings of vertices to examine. Hubs wait in the second, so they are seldom rescanned.
    rings: NDArray[np.int32]
    heads: NDArray[np.int64]
    tails: NDArray[np.int64]
    members: NDArray[np.int32]


def reduce(sets: Csr, budget: Budget) -> Reduced:
    """Shrink an instance. Stopped early, the result is as valid, only larger."""
    if budget.expired:
        rows, columns = np.flatnonzero(sets.lengths()), np.arange(sets.column_count)
        starts = np.append(sets.starts[rows], len(sets.indices))
        return Reduced(Csr(starts, sets.indices, len(columns)), rows, columns, rows[:0], rows[:0])
    graph = incidence_of(sets)
    count = graph.vertex_count
    state = _Reduction(
        alive=np.ones(count, dtype=bool),
        settled=np.zeros(count, dtype=bool),
        degree=np.diff(graph.starts),
        signature=np.full(count, -1),
        queued=np.ones(count, dtype=bool),
        rings=np.empty((2, count + 1), dtype=np.int32),
        heads=np.zeros(2, dtype=np.int64),
        tails=np.array([count, 0]),
        members=np.empty(count, dtype=np.int32),
    )
    # Rare columns come first: they settle the most for the least work.
    rarity = np.minimum(state.degree, 255).astype(np.uint8)
    rarity[: sets.row_count] = 255
    state.rings[0, :count] = np.argsort(rarity, kind="stable")
    run_to_end(_apply_rules, budget, graph, state)
    split = sets.row_count
    rows = np.flatnonzero(state.alive[:split] & (state.degree[:split] > 0))
    return Reduced(
        sets.take_rows(rows).keep_columns(state.alive[split:]),
        rows,
        np.flatnonzero(state.alive[split:]),
        np.flatnonzero(state.settled[:split]),
        np.flatnonzero(state.settled[split:]),
    )


@kernel
def _apply_rules(graph: Incidence, state: _Reduction, work: int) -> bool:
    """Do about `work` steps, and say whether the fixed point is reached."""
    heads, tails = state.heads, state.tails
    while work > 0:
        ring = 0 if heads[0] != tails[0] else 1
        if heads[ring] == tails[ring]:
            return True
        vertex = state.rings[ring, heads[ring]]
        heads[ring] = heads[ring] + 1 if heads[ring] < graph.vertex_count else 0
        state.queued[vertex] = False
        if state.alive[vertex] and state.degree[vertex]:
            work -= _examine(graph, state, vertex)
    return False


@kernel
def _examine(graph: Incidence, state: _Reduction, vertex: int) -> int:
    """Apply the rules in which this vertex is the smaller one. Returns the steps taken."""
    alive, degree, members = state.alive, state.degree, state.members
    size = signature = 0
    rarest = -1
    for member in neighbours(graph, vertex):
        if alive[member]:
            members[size] = member
            size += 1
            signature |= 1 << (int(member) % 61)
            if rarest < 0 or degree[member] < degree[rarest]:
                rarest = member
    state.signature[vertex] = signature
    is_row = vertex < graph.row_count
    candidates = neighbours(graph, rarest)
    steps = len(neighbours(graph, vertex))
    if size == 1 and not is_row:
        state.settled[vertex] = True
        return steps + _take(graph, state, rarest)
    patience = steps + _PATIENCE + _PATIENCE_PER_ENTRY * size
    # From the far end, where vertices not yet examined, and so not yet removed, are found.
    for place in range(len(candidates) - 1, -1, -1):
        other = candidates[place]
        steps += 1
        if steps > patience:
            break
        if signature & ~state.signature[other] or other == vertex:
            continue
        if alive[other] and degree[other] >= size:
            found = _count_found(members[:size], neighbours(graph, other))
            steps += 4 * found + 4
            if found == size:
                if is_row:
                    return steps + _remove(graph, state, vertex)
                removing = _remove(graph, state, other)
                steps, patience = steps + removing, patience + removing + 4 * size + 5
    return steps


@kernel
def _count_found(wanted: NDArray[np.int32], among: NDArray[np.int32]) -> int:
    """How many of `wanted` are found before the first that is not. Both ascend."""
    low = 0
    for found in range(len(wanted)):
        low = first_above(among, wanted[found] - 1, low, len(among))
        if low == len(among) or among[low] != wanted[found]:
            return found
    return len(wanted)


@kernel
def _take(graph: Incidence, state: _Reduction, row: int) -> int:
    state.settled[row], state.alive[row] = True, False
    steps = 0
    for column in neighbours(graph, row):
        if state.alive[column]:
            steps += _remove(graph, state, column)
    return steps


@kernel
def _remove(graph: Incidence, state: _Reduction, vertex: int) -> int:
    state.alive[vertex] = False
    for other in neighbours(graph, vertex):
        state.degree[other] -= 1
        if state.alive[other] and not state.queued[other]:
            state.queued[other] = True
            ring = 1 if graph.starts[other + 1] - graph.starts[other] > _LONG else 0
            tail = state.tails[ring]
            state.rings[ring, tail] = other
            state.tails[ring] = tail + 1 if tail < graph.vertex_count else 0
    return len(neighbours(graph, vertex))
