"""Shrinks a graph to its core, which no reduction applies to, and maps solutions back."""

from dataclasses import dataclass

import numpy as np

from fbtool.budget import Budget
from fbtool.kernels import quickest
from fbtool.solvers.independent.crown import find_crown
from fbtool.solvers.independent.folding import NO_NODE, NODE, Steps, unfold
from fbtool.solvers.independent.lists import remaining_graph
from fbtool.solvers.independent.reductions import STEPS, new_reducer, reduce_graph
from fbtool.solvers.kernel_arrays import flags
from fbtool.solvers.work import run_to_end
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


def undirected(edges: Csr) -> Csr:
    """Both directions of every edge that is not a loop."""
    ends = np.stack((edges.entry_rows(), edges.indices))
    ends = ends.compress(ends[0] != ends[1], axis=1)
    return Csr.from_pairs(ends.ravel(), ends[::-1].ravel(), (edges.row_count, edges.row_count))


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
