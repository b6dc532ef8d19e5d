"""Good purchases where exact search cannot finish: chains of moves aimed at the witnesses.

A move takes the market after the purchases so far, and that graph's structure. It gives *bundles*,
each of which should lower a number by one, with the cheapest first.
"""

from collections.abc import Iterator

import numpy as np

from fbtool.budget import Budget
from fbtool.improvement.appraisal import Appraiser, Candidate
from fbtool.improvement.cliques import fewer_cliques
from fbtool.improvement.frontier import Frontier
from fbtool.improvement.market import NO_CELLS, Market, money
from fbtool.sparse import Ints, Mask
from fbtool.structure.survey import Structure

Bundles = Iterator[tuple[Ints, float]]
"""Cells, some of which may be edges already, and what they cost."""

_MOST_STEPS = 12
_STEP_SECONDS_AN_EDGE = 1e-5
_MOST_EDGES_A_STEP = 1_000_000


def climb(
    frontier: Frontier, starts: list[Candidate], appraiser: Appraiser, budget: Budget
) -> None:
    """Add to `frontier` what each move finds from each start, until money or time runs out."""
    moves = (_watch_more, _dominate, _close_cycles)
    learnable = [start for start in starts if _structure(start).graph_class.is_learnable]
    affordable = [start for start in learnable if start.cost <= frontier.most]
    graph = appraiser.market.graph
    step_seconds = _STEP_SECONDS_AN_EDGE * (graph.node_count + graph.edge_count)
    steps = int(np.clip(budget.remaining / step_seconds, 1, _MOST_STEPS))
    _try_cliques(frontier, affordable, appraiser, budget.share(0.4))
    chains = [(start, move) for start in affordable for move in moves]
    for steps_left in range(steps, 0, -1):
        going = []
        for place, (last, move) in enumerate(chains):
            if budget.expired:
                return
            share = budget.share(1 / (len(chains) * min(steps_left, 4) - place))
            market, left = appraiser.market.after(last.cells), money(frontier.most - last.cost)
            bundles = move(market, _structure(last), budget.share(0.5))
            if len(cells := _bought(bundles, market, left, left / steps_left)):
                frontier.add(step := appraiser.analysed(np.union1d(last.cells, cells), share))
                going.append((step, move))
        chains = going


def _try_cliques(
    frontier: Frontier, starts: list[Candidate], appraiser: Appraiser, budget: Budget
) -> None:
    tries = [(start, False) for start in starts]
    tries += [(start, True) for start in starts if _structure(start).width]
    for place, (start, one_way) in enumerate(tries):
        share = budget.share(1 / (len(tries) - place))
        if share.expired:
            return
        market, left = appraiser.market.after(start.cells), money(frontier.most - start.cost)
        # The dearest first: it is the one that the budget's plan needs.
        for cells in fewer_cliques(market, left, _MOST_STEPS, share.share(0.4), one_way):
            frontier.add(appraiser.analysed(np.union1d(start.cells, cells), share.share(0.3)))
            if share.expired:
                break


def _structure(candidate: Candidate) -> Structure:
    assert candidate.analysis is not None
    return candidate.analysis.structure


def _bought(bundles: Bundles, market: Market, left: float, allowance: float) -> Ints:
    """Bundles until the `allowance` is spent, and never for more than is `left`."""
    taken, spent, count = [NO_CELLS], 0.0, 0
    for bundle, cost in bundles:
        total = money(spent + cost)
        if total > left or total == np.inf:
            break
        taken.append(bundle)
        spent, count = total, count + len(bundle)
        if spent >= allowance or count > _MOST_EDGES_A_STEP:
            break
    return market.missing(np.concatenate(taken))


def _watch_more(market: Market, found: Structure, budget: Budget) -> Bundles:
    """Lower δ and δ*."""
    return _retire(market, found.exploration_set, ~market.graph.looped, budget)


def _dominate(market: Market, found: Structure, budget: Budget) -> Bundles:
    """Lower γ."""
    members = found.gamma.members if found.gamma else NO_CELLS
    return _retire(market, members, np.ones(market.graph.node_count, dtype=bool), budget)


def _retire(market: Market, members: Ints, needed: Mask, budget: Budget) -> Bundles:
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
        if budget.expired:
            return
        seen = rows.row(place)
        bundle = repairs[seen[needed[seen] & (watchers[seen] == 1)]]
        if (bundle >= 0).all():
            watchers[seen] -= 1
            watchers[market.ends(bundle)[1]] += 1
            yield bundle, market.cost(bundle)


def _close_cycles(market: Market, found: Structure, budget: Budget) -> Bundles:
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
        if budget.expired:
            return
        if free.issuperset(ends):
            free.difference_update(ends)
            yield pairs[place], float(costs[place])
