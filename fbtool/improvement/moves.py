"""Good purchases where the exact search cannot finish: edges that lower the numbers in the bounds.

A *move* starts from the purchases so far, and takes the money left and the time to look for more.
It gives purchases that the money allows, with the dearest first: the budget's plan needs that one.
Most moves are made of *steps*, each a group of edges that should lower one of the numbers by 1.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fbtool.budget import Budget
from fbtool.improvement.appraisal import Appraiser
from fbtool.improvement.cliques import fewer_cliques
from fbtool.improvement.frontier import Frontier, spread
from fbtool.improvement.market import NO_CELLS, Market, money
from fbtool.improvement.results import Point
from fbtool.sparse import Ints, Mask
from fbtool.structure.survey import Structure

Move = Callable[[float, Budget], Iterator[Ints]]
Steps = Iterator[tuple[Ints, float]]
"""Cells, some of which may be edges already, and what they cost. The cheapest come first."""


def climb(frontier: Frontier, starts: list[Point], appraiser: Appraiser, time: Budget) -> None:
    """Add to `frontier` what each move finds from each start, until money or time runs out."""
    learnable = [start for start in starts if _parts(start)[1].graph_class.is_learnable]
    affordable = [start for start in learnable if start.cost <= frontier.most]
    for done, start in enumerate(affordable):
        (bought, found), left = _parts(start), money(frontier.most - start.cost)
        market = appraiser.market.single_edges_for(found.graph)
        for place, move in enumerate(moves := _moves(market, found)):
            tries_left = (len(affordable) - done) * len(moves) - place
            if (share := time.share(1 / tries_left)).expired:
                return
            for cells in move(left, share.share(0.4)):
                items = np.union1d(bought, market.missing(cells))
                frontier.add(appraiser.analysed(items, share.share(0.3)))
                if share.expired:
                    break


def add_greedily(frontier: Frontier, appraiser: Appraiser, time: Budget) -> None:
    """From each point so far, keep adding the item or bundle that saves the most for its price."""
    market, starts = appraiser.market, list(frontier.points)
    while starts and not time.expired:
        last, gains = starts.pop(), {}
        for item in np.setdiff1d(market.for_sale(), bought := _parts(last)[0]):
            if not time.expired and market.cost(items := np.append(bought, item)) <= frontier.most:
                frontier.add(new := appraiser.analysed(items, time.share(0.1)))
                gains[new] = (last.guarantee - new.guarantee) / (new.cost - last.cost or 1e-100)
        if max(gains.values(), default=0) > 0:
            starts.append(max(gains, key=gains.__getitem__))


def _parts(point: Point) -> tuple[Ints, Structure]:
    assert point.items is not None and point.analysis is not None
    return point.items, point.analysis.structure


def _moves(market: Market, found: Structure) -> list[Move]:
    looped, dominating = found.graph.looped, found.gamma.members if found.gamma else NO_CELLS
    return [
        partial(fewer_cliques, market, found, one_way=True),
        partial(_first_steps, _retire(market, found.exploration_set, ~looped)),  # Lowers δ and δ*.
        partial(_first_steps, _retire(market, dominating, np.ones_like(looped))),  # Lowers γ.
        partial(fewer_cliques, market, found),
        partial(_first_steps, _join_pairs(market, found.mas.members)),  # Lowers mas.
    ]


def _first_steps(steps: Steps, left: float, time: Budget) -> Iterator[Ints]:
    """Purchases that each take the first so many steps, for no more than is `left`."""
    taken, spent = [], 0.0
    for cells, cost in steps:
        spent = money(spent + cost)
        if spent > left or spent == np.inf or time.expired:
            break
        taken.append(cells)
    return (np.concatenate(taken[: last + 1]) for last in spread(len(taken)))


def _retire(market: Market, members: Ints, needed: Mask) -> Steps:
    """Make members of a cover needless: others take over the nodes that only they see."""
    if len(members) < 2:
        return
    size, rows = market.graph.node_count, market.graph.sees.take_rows(members)
    watchers = rows.column_counts()
    alone = (needed & (watchers == 1))[rows.indices]
    owner = np.full(size, -1)
    owner[rows.indices[alone]] = members[rows.entry_rows()[alone]]
    cells = market.offers
    if market.is_open:
        hub = members[np.bincount(owner[owner >= 0], minlength=size)[members].argmax()]
        cells = market.cells(int(hub), np.flatnonzero(needed))
    sources, targets = market.ends(cells)
    # A loop takes a node off the list, unless every node is on it.
    able = np.isin(sources, members) & (sources != owner[targets])
    cells = cells[able | (sources == targets) & (not (needed & market.graph.looped).any())]
    cells = cells[market.prices(cells).argsort(kind="stable")]
    served, firsts = np.unique(market.ends(cells)[1], return_index=True)
    repairs, prices = np.full(size, -1), np.full(size, np.inf)
    repairs[served], prices[served] = cells[firsts], market.prices(cells[firsts])
    costs = np.bincount(owner[owner >= 0], prices[owner >= 0], size)[members]
    for place in costs.argsort(kind="stable")[: np.isfinite(costs).sum()].tolist():
        seen = rows.row(place)
        step = repairs[seen[needed[seen] & (watchers[seen] == 1)]]
        if (step >= 0).all():
            watchers[seen] -= 1
            watchers[market.ends(step)[1]] += 1
            yield step, market.cost(step)


def _join_pairs(market: Market, members: Ints) -> Steps:
    """Join disjoint pairs of the members both ways."""
    sources, targets = market.ends(market.listed)
    inside = np.isin(sources, members) & np.isin(targets, members) & (sources != targets)
    cells = np.concatenate((market.listed[inside], market.cells(members[:-1], members[1:])))
    pairs = np.column_stack((cells, market.reversed(cells)))
    free = set(members.tolist())
    costs = market.prices(pairs).sum(axis=1)
    for place in costs.argsort(kind="stable").tolist():
        ends = divmod(int(cells[place]), market.graph.node_count)
        if free.issuperset(ends):
            free.difference_update(ends)
            yield pairs[place], float(costs[place])
