"""Branch and bound on Python's integers as bitsets, which needs no compiler.

A node either goes or stays. One that stays is bypassed: what saw it now sees what it saw. So
long cycles shrink to two-way edges, and a partition into two-way cliques bounds the rest.
"""

import numpy as np

from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr

_MOST_NODES = 128

Masks = dict[int, int]
"""A set of neighbours for each node. Keys are nodes as single bits."""


def search(edges: Csr, best: Incumbent, steps: float) -> None:
    """Improve `best`, a feedback set, for about this many `steps`, if the graph is small."""
    if edges.row_count > _MOST_NODES or best.budget.expired:
        return
    bits = [1 << node for node in range(edges.row_count)]
    outs, ins = dict.fromkeys(bits, 0), dict.fromkeys(bits, 0)
    for source, target in zip(edges.entry_rows().tolist(), edges.indices.tolist(), strict=True):
        outs[bits[source]] |= bits[target]
        ins[bits[target]] |= bits[source]
    stack, taken = [(outs, ins, sum(bits), 0)], 0
    while stack and taken < steps and not best.budget.expired:
        outs, ins, alive, kept = stack.pop()
        taken += alive.bit_count()
        alive, kept, busiest = _simplify(outs, ins, alive, kept)
        to_beat = len(bits) - best.size - kept.bit_count()
        if not alive:
            if to_beat < 0:
                best.offer(np.flatnonzero([not kept & bit for bit in bits]))
        elif _may_exceed(outs, ins, alive, to_beat):
            staying = outs.copy(), ins.copy()
            stack.append((*staying, _bypass(*staying, alive, busiest), kept | busiest))
            stack.append((outs, ins, alive ^ busiest, kept))
    if not stack:
        best.prove(best.size)


def _bypass(outs: Masks, ins: Masks, alive: int, node: int) -> int:
    """Let a node stay. Returns the nodes still alive: its two-way neighbours must go."""
    alive &= ~(node | outs[node] & ins[node])
    sources, targets = ins[node] & alive, outs[node] & alive
    for masks, owners, gained in ((outs, sources, targets), (ins, targets, sources)):
        while owners:
            owner = owners & -owners
            owners ^= owner
            masks[owner] |= gained
    return alive


def _simplify(outs: Masks, ins: Masks, alive: int, kept: int) -> tuple[int, int, int]:
    """Keep each node with at most one edge in or out. Also finds the node to branch on."""
    while True:
        before = left = alive
        busiest = top = 0
        while left:
            node = left & -left
            targets, sources = outs[node] & alive, ins[node] & alive
            leaving, entering = targets.bit_count(), sources.bit_count()
            if leaving < 2 or entering < 2:
                alive, kept = _bypass(outs, ins, alive, node), kept | node
            elif (score := leaving * entering + 4 * (targets & sources).bit_count()) > top:
                busiest, top = node, score
            left = (left ^ node) & alive
        if alive == before:
            return alive, kept, busiest


def _may_exceed(outs: Masks, ins: Masks, alive: int, size: int) -> bool:
    """False if disjoint two-way cliques and triangles show that at most `size` nodes can stay."""
    count = single = 0
    while alive:
        first = alive & -alive
        alive ^= first
        count += 1
        common = outs[first] & ins[first] & alive
        if not common:
            single |= first
        while common:
            node = common & -common
            alive ^= node
            common &= outs[node] & ins[node]
    while 0 < 3 * (count - size) <= single.bit_count():
        first = single & -single
        single ^= first
        seconds, thirds = outs[first] & single, ins[first] & single
        while seconds and thirds:
            second = seconds & -seconds
            seconds ^= second
            if closing := outs[second] & thirds:
                single ^= second | closing & -closing
                count -= 1
                break
    return count > size
