"""Lower the variance by splitting the looped nodes into ever fewer two-way cliques, or chains.

An acyclic set holds at most one node of each clique. On a bandit, even cliques are the cheapest
way. A chain needs each pair joined one way only, which pays where most of those edges are there.
"""

from collections.abc import Iterator

import numpy as np

from fbtool.budget import Budget
from fbtool.improvement.frontier import spread
from fbtool.improvement.market import Market, money
from fbtool.sparse import Floats, Ints
from fbtool.structure.chains import forward_order
from fbtool.structure.survey import Structure

_MOST_NODES = 2000
_CLIQUES_TRIED = 6


def fewer_cliques(
    market: Market, found: Structure, most: float, budget: Budget, one_way: bool = False
) -> Iterator[Ints]:
    """Purchases that cost at `most` so much, the one with fewest cliques first.

    With `one_way` the cliques are chains, which point the way that the graph's own edges do.
    """
    nodes = np.flatnonzero(market.graph.looped)
    if not 2 <= len(nodes) <= _MOST_NODES or (one_way and not found.width):
        return
    cells = market.cells(nodes[:, None], nodes)
    wanted = np.ones(cells.shape, dtype=bool)
    if one_way:
        ranks = forward_order(market.graph.sees)[0].argsort()[nodes]
        wanted = ranks[:, None] < ranks
    links = np.where(wanted, market.prices(cells), 0)
    partitions = [labels for cost, labels in _partitions(links + links.T, most, budget) if cost]
    for labels in (partitions[place] for place in spread(len(partitions))):
        yield cells[wanted & (labels[:, None] == labels)]


def _partitions(links: Floats, most: float, budget: Budget) -> Iterator[tuple[float, Ints]]:
    """Each has a clique fewer than the last, and comes with its cost."""
    labels: Ints = np.arange(len(links), dtype=np.int16)
    cost = 0.0
    for node in (links == 0).sum(axis=1).argsort(kind="stable").tolist():
        if (labels == node).sum() == 1 and (free := _shared_out(links, labels, node))[0] == 0:
            labels = free[1]
    while not budget.expired:
        names, sizes = np.unique(labels, return_counts=True)
        best = np.inf, labels
        for tried, clique in enumerate(names[sizes.argsort(kind="stable")].tolist()):
            if tried >= _CLIQUES_TRIED and best[0] < np.inf:
                break
            best = min(best, _shared_out(links, labels, clique), key=lambda option: option[0])
        cost, labels = money(cost + best[0]), best[1]
        if cost > most or cost == np.inf:
            return
        yield cost, labels


def _shared_out(links: Floats, labels: Ints, clique: int) -> tuple[float, Ints]:
    """Move each member to the clique that is cheapest to join. Returns the change in cost too."""
    members, labels = np.flatnonzero(labels == clique), labels.copy()
    change = -links[np.ix_(members, members)].sum() / 2
    unused = np.bincount(labels, minlength=len(labels)) == 0
    for node in members.tolist():
        costs = np.bincount(labels, links[node], len(labels))
        costs[unused] = costs[clique] = np.inf
        labels[node], change = costs.argmin(), change + costs.min()
    return float(change), labels
