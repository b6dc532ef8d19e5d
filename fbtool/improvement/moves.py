"""Good purchases where the exact search cannot finish: steps that lower the numbers in the bounds.

A *move* takes the market after the purchases so far, and that graph's structure. It gives *steps*,
with the cheapest first. A step is a group of edges that should lower one of the numbers by 1.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from fbtool.budget import Budget
from fbtool.improvement.appraisal import Appraiser
from fbtool.improvement.cliques import fewer_cliques
from fbtool.improvement.frontier import Frontier
from fbtool.improvement.market import NO_CELLS, Market, money
from fbtool.improvement.results import Point
from fbtool.sparse import Ints, Mask
from fbtool.structure.survey import Structure

Steps = Iterator[tuple[Ints, float]]
"""Cells, some of which may be edges already, and what they cost."""
Move = Callable[[Market, Structure, Budget], Steps]

_POINTS = 12
"""How many points of the curve each move gives, if there is time."""
_MOST_EDGES_AT_ONCE = 1_000_000


def climb(frontier: Frontier, starts: list[Point], appraiser: Appraiser, time: Budget) -> None:
    """Add to `frontier` what each move finds from each start, until money or time runs out."""
    learnable = [start for start in starts if _parts(start)[1].graph_class.is_learnable]
    affordable = [start for start in learnable if start.cost <= frontier.most]
    _merge_cliques(frontier, affordable, appraiser, time.share(0.4))
    # First all the money is spent at once, so that the budget has a plan even if time is short.
    for instalments in (1, _POINTS):
        tries = list(product(affordable, (_watch_more, _dominate, _close_cycles)))
        for place, (start, move) in enumerate(tries):
            share = time.share(1 / (len(tries) - place))
            _follow(move, start, instalments, frontier, appraiser, share)


def add_greedily(frontier: Frontier, appraiser: Appraiser, time: Budget) -> None:
    """From each point so far, keep adding the item or bundle that saves the most for its price."""
    market, starts = appraiser.market, list(frontier.points)
    while starts and not time.expired:
        last, gains = starts.pop(), {}
        for item in np.setdiff1d(market.for_sale(), bought := _parts(last)[0]):
            if not time.expired and market.cost(items := np.append(bought, item)) <= frontier.most:
                frontier.add(new := appraiser.scored(items, time.share(0.1)))
                gains[new] = (last.guarantee - new.guarantee) / (new.cost - last.cost or 1e-100)
        if max(gains.values(), default=0) > 0:
            starts.append(max(gains, key=gains.__getitem__))


def _merge_cliques(
    frontier: Frontier, starts: list[Point], appraiser: Appraiser, time: Budget
) -> None:
    tries = [(start, False) for start in starts]
    tries += [(start, True) for start in starts if _parts(start)[1].width]
    for place, (start, one_way) in enumerate(tries):
        if (share := time.share(1 / (len(tries) - place))).expired:
            return
        (bought, found), left = _parts(start), money(frontier.most - start.cost)
        market = appraiser.market.single_edges_for(found.graph)
        # The dearest first: it is the one that the budget's plan needs.
        for cells in fewer_cliques(market, left, _POINTS, share.share(0.4), one_way):
            frontier.add(appraiser.analysed(np.union1d(bought, cells), share.share(0.3)))
            if share.expired:
                break


def _follow(
    move: Move,
    last: Point,
    instalments: int,
    frontier: Frontier,
    appraiser: Appraiser,
    time: Budget,
) -> None:
    """Spend the money in equal parts on one move, and analyse the graph again after each."""
    while instalments and not time.expired:
        (bought, found), left = _parts(last), money(frontier.most - last.cost)
        market = appraiser.market.single_edges_for(found.graph)
        cells = _first_steps(move(market, found, time.share(0.5)), left, left / instalments)
        if not len(cells := market.missing(cells)):
            return
        last = appraiser.analysed(np.union1d(bought, cells), time.share(1 / min(instalments, 4)))
        frontier.add(last)
        instalments -= 1


def _parts(point: Point) -> tuple[Ints, Structure]:
    assert point.items is not None and point.analysis is not None
    return point.items, point.analysis.structure


def _first_steps(steps: Steps, left: float, allowance: float) -> Ints:
    """The cells of steps until the `allowance` is spent, and never for more than is `left`."""
    taken, spent, count = [NO_CELLS], 0.0, 0
    for cells, cost in steps:
        total = money(spent + cost)
        if total > left or total == np.inf:
            break
        taken.append(cells)
        spent, count = total, count + len(cells)
        if spent >= allowance or count > _MOST_EDGES_AT_ONCE:
            break
    return np.concatenate(taken)


def _watch_more(market: Market, found: Structure, time: Budget) -> Steps:
    """Lower δ and δ*."""
    return _retire(market, found.exploration_set, ~market.graph.looped, time)


def _dominate(market: Market, found: Structure, time: Budget) -> Steps:
    """Lower γ."""
    members = found.gamma.members if found.gamma else NO_CELLS
    return _retire(market, members, np.ones(market.graph.node_count, dtype=bool), time)


def _retire(market: Market, members: Ints, needed: Mask, time: Budget) -> Steps:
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
        if time.expired:
            return
        seen = rows.row(place)
        step = repairs[seen[needed[seen] & (watchers[seen] == 1)]]
        if (step >= 0).all():
            watchers[seen] -= 1
            watchers[market.ends(step)[1]] += 1
            yield step, market.cost(step)


def _close_cycles(market: Market, found: Structure, time: Budget) -> Steps:
    """Lower mas: join disjoint pairs of its witness both ways."""
    members = found.mas.members
    sources, targets = market.ends(market.listed)
    inside = np.isin(sources, members) & np.isin(targets, members) & (sources != targets)
    cells = np.concatenate((market.listed[inside], market.cells(members[:-1], members[1:])))
    pairs = np.column_stack((cells, market.reversed(cells)))
    free = set(members.tolist())
    costs = market.prices(pairs).sum(axis=1)
    for place in costs.argsort(kind="stable").tolist():
        ends = divmod(int(cells[place]), market.graph.node_count)
        if time.expired:
            return
        if free.issuperset(ends):
            free.difference_update(ends)
            yield pairs[place], float(costs[place])
