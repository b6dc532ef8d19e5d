"""Local search: a random walk over sets of equal size, which grows the set whenever it can.

A node with one neighbour in the set is swapped for it. After a spell of such swaps, in proportion
to how many are on offer, a random node is forced in, whatever that costs.
"""

from typing import NamedTuple

import numpy as np

from fbtool.kernels import inlined_kernel, kernel
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, flags, integers
from fbtool.solvers.random_numbers import random_below
from fbtool.sparse import Csr, Ints, Mask

BEST, TARGET, _SIZE, _FREE, _OFFERS, _CLOCK, _SPELL, _RANDOM = range(8)

_SPELL_FACTOR = 2
_REST = 2
"""The number of swaps for which a node that has left the set stays out."""


class SwapSearch(NamedTuple):
    """`free` and `offers` list nodes with no and with one neighbour in the set, and stale ones."""

    starts: Counts
    indices: Nodes
    chosen: Mask
    best: Mask
    offered: Mask
    blockers: Nodes  # How many neighbours are in the set.
    blocker_xor: Nodes  # Their exclusive or: the neighbour itself, when there is one.
    free: Nodes
    offers: Nodes
    rests_until: Counts
    counts: Counts


def new_swap_search(graph: Csr, start: Ints) -> SwapSearch:
    """A walk that begins by taking `start`, and then whatever else is free."""
    size = graph.row_count
    free = np.concatenate((np.arange(size), start), dtype=np.int32)
    counts = counters(8)
    counts[TARGET], counts[_FREE], counts[_RANDOM] = size, len(free), 1
    return SwapSearch(
        graph.starts,
        graph.indices,
        chosen=flags(size),
        best=flags(size),
        offered=flags(size),
        blockers=integers(size),
        blocker_xor=integers(size),
        free=free,
        offers=integers(size),
        rests_until=counters(size),
        counts=counts,
    )


@kernel
def _flip(walk: SwapSearch, node: int) -> int:
    """Move a node into the set or out of it. Returns the work done."""
    counts, blockers, blocker_xor = walk.counts, walk.blockers, walk.blocker_xor
    walk.chosen[node] = not walk.chosen[node]
    change = 1 if walk.chosen[node] else -1
    counts[_SIZE] += change
    row = walk.indices[walk.starts[node] : walk.starts[node + 1]]
    for other in row:
        count = blockers[other] = blockers[other] + change
        blocker_xor[other] ^= node
        if count == 0:
            walk.free[counts[_FREE]] = other
            counts[_FREE] += 1
        elif count == 1 and not walk.offered[other]:
            walk.offered[other] = True
            walk.offers[counts[_OFFERS]] = other
            counts[_OFFERS] += 1
    return 4 + len(row)


@inlined_kernel
def _keep_if_best(walk: SwapSearch) -> None:
    if walk.counts[_SIZE] > walk.counts[BEST]:
        walk.counts[BEST] = walk.counts[_SIZE]
        for node in range(len(walk.best)):
            walk.best[node] = walk.chosen[node]


@inlined_kernel
def _force_random_node(walk: SwapSearch) -> int:
    """Of two random nodes, the one that pushes fewer out goes in. Returns the work done."""
    node = random_below(walk.counts, _RANDOM, len(walk.chosen))
    rival = random_below(walk.counts, _RANDOM, len(walk.chosen))
    if walk.chosen[node] or 0 < walk.blockers[rival] < walk.blockers[node]:
        node = rival
    if walk.chosen[node]:
        return 0
    walk.counts[_SPELL] = 0
    _keep_if_best(walk)
    work = _flip(walk, node)
    for other in walk.indices[walk.starts[node] : walk.starts[node + 1]]:
        if walk.chosen[other]:
            work += _flip(walk, other)
            walk.rests_until[other] = walk.counts[_CLOCK] + 2 * _REST
    return work


@kernel
def swap_nodes(walk: SwapSearch, work: int) -> bool:
    """Walk until the set reaches `counts[TARGET]`. The largest so far is left in `best`."""
    counts = walk.counts
    while work > 0 and counts[_SIZE] < counts[TARGET]:
        work -= 4
        if counts[_FREE]:
            counts[_FREE] -= 1
            node = walk.free[counts[_FREE]]
            if not walk.chosen[node] and not walk.blockers[node]:
                work -= _flip(walk, node)
        elif counts[_SPELL] >= _SPELL_FACTOR * counts[_OFFERS]:
            work -= _force_random_node(walk)
        else:
            place = random_below(counts, _RANDOM, counts[_OFFERS])
            node = walk.offers[place]
            if walk.blockers[node] != 1:
                walk.offered[node] = False
                counts[_OFFERS] -= 1
                walk.offers[place] = walk.offers[counts[_OFFERS]]
                continue
            counts[_CLOCK] += 1
            counts[_SPELL] += 1
            if walk.rests_until[node] <= counts[_CLOCK]:
                other = walk.blocker_xor[node]
                work -= _flip(walk, node) + _flip(walk, other)
                walk.rests_until[other] = counts[_CLOCK] + _REST
    _keep_if_best(walk)
    return bool(counts[BEST] >= counts[TARGET])
