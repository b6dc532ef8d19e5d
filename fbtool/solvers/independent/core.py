"""Shrinks a graph to its core, which no reduction applies to, and maps solutions back."""

from dataclasses import dataclass

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import kernel, quickest
from fbtool.solvers.independent.crown import find_crown
from fbtool.solvers.independent.folding import NO_NODE, NODE, Steps, unfold
from fbtool.solvers.independent.lists import remaining_graph
from fbtool.solvers.independent.reductions import STEPS, new_reducer, reduce_graph
from fbtool.solvers.kernel_arrays import Counts, Nodes, counters, flags, integers
from fbtool.solvers.work import extent, run_to_end
from fbtool.sparse import Csr, Mask

_Layer = tuple[Mask, Steps]
"""The nodes that one round of reductions kept, and the steps that it took."""


@dataclass(frozen=True, eq=False)
class Core:
    """α of the whole graph is `gain` more than α of `graph`."""

    graph: Csr
    layers: tuple[_Layer, ...] = ()
    crownless: bool = False

    @property
    def gain(self) -> int:
        return sum(len(steps) for _, steps in self.layers)

    def lift(self, chosen: Mask, budget: Budget) -> Mask:
        """The independent set of the whole graph that one of the core stands for."""
        for kept, steps in reversed(self.layers):
            inner, chosen = chosen, flags(len(kept))
            chosen[kept] = inner
            quickest(unfold, 4 * len(steps), budget)(steps, chosen)
        return chosen


def undirected(edges: Csr, budget: Budget) -> Csr:
    """Both directions of every edge that is not a loop. A sort would double the time to find α."""
    entries, degrees = len(edges.indices), edges.column_counts()
    starts, both = counters(edges.row_count + 1), integers(2 * entries)
    merge = quickest(_merge, 3 * extent(edges), budget)
    merge(edges.starts, edges.indices, degrees.cumsum() - degrees, integers(entries), starts, both)
    return Csr(starts, both[: starts[-1]], edges.row_count)


@kernel
def _merge(
    starts: Counts, sees: Nodes, ends: Counts, sources: Nodes, new_starts: Counts, both: Nodes
) -> None:
    """List each node's sources from its place in `ends` on, and merge them with its targets."""
    for node in range(len(ends)):
        for target in sees[starts[node] : starts[node + 1]]:
            sources[ends[target]] = node
            ends[target] += 1
    size = left = right = 0
    for node in range(len(ends)):
        while left < starts[node + 1] or right < ends[node]:
            target = sees[left] if left < starts[node + 1] else len(ends)
            source = sources[right] if right < ends[node] else len(ends)
            both[size] = min(target, source)
            size += both[size] != node
            left += target <= source
            right += source <= target
        new_starts[node + 1] = size


def find_core(graph: Csr, budget: Budget) -> Core:
    """Apply the local reductions and the crown in turn, as far as the budget allows."""
    layers = []
    while graph.row_count and not budget.expired:
        graph, layer = _reduce_locally(graph, budget)
        layers.append(layer)
        # On a huge graph, the matching must leave local search some time.
        crown = find_crown(graph, budget.share(2 / 3)) if graph.row_count else None
        if crown is None:
            break
        if not crown.any():
            return Core(graph, tuple(layers), crownless=True)
        graph, layer = _remove_crown(graph, crown)
        layers.append(layer)
    return Core(graph, tuple(layers))


def _reduce_locally(graph: Csr, budget: Budget) -> tuple[Csr, _Layer]:
    reducer = new_reducer(graph)
    run_to_end(reduce_graph, budget, reducer)
    kept, steps = reducer.lists.alive, reducer.steps[: reducer.counts[STEPS]]
    return graph if kept.all() else remaining_graph(reducer.lists), (kept, steps)


def _remove_crown(graph: Csr, crown: Mask) -> tuple[Csr, _Layer]:
    taken = np.flatnonzero(crown)
    steps = np.full((len(taken), 3), NO_NODE, dtype=np.int32)
    steps[:, NODE] = taken
    kept = ~crown
    kept[graph.take_rows(taken).indices] = False
    return graph.induced(kept), (kept, steps)
