"""The whole curve of cost against guarantee, by a search that tries the cheapest purchases first.

Some items may raise the guarantee, as a new self-loop can, so every affordable set of those is
tried. With them fixed, no other item raises it. So a purchase that is no better than some level
shows that every better one holds an item from outside it. Those items are a *need*: the search
branches on one need, and adds up disjoint ones for a lower bound on the cost.

In this module, a set of items is an integer with a bit for each item, and the bits ascend by price.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from operator import or_

import numpy as np

from fbtool.budget import Budget
from fbtool.improvement.frontier import Frontier
from fbtool.improvement.market import Market, money
from fbtool.improvement.results import Point
from fbtool.sparse import Ints, Mask
from fbtool.structure.chains import forward_order

MOST_ITEMS = 10_000

_MOST_WAITING = 2_000_000


def complete(
    frontier: Frontier,
    market: Market,
    appraise: Callable[[Ints], Point],
    may_raise: Callable[[Ints], Mask],
    time: Budget,
) -> bool:
    """Put every point of the curve into `frontier`. Returns False if time or room ran out.

    `may_raise` says which items can raise the guarantee that `appraise` gives.
    """
    if market.item_count > MOST_ITEMS:
        return False
    items = market.for_sale()
    items = items[market.prices(items).argsort(kind="stable")]
    prices, everything = market.prices(items).tolist(), (1 << len(items)) - 1
    risky = _as_set(may_raise(items))
    point_of = lru_cache(1024)(lambda bought: appraise(items[list(_places(bought))]))
    needs = _Needs(point_of, items, everything ^ risky)
    # The least cost of a gain; deepest first; the cost so far; what is bought; what still may be.
    waiting = [(0.0, 0, 0.0, 0, everything)]

    def wait(least: float, cost: float, bought: int, allowed: int) -> None:
        if (least := max(least, cost)) <= frontier.most:
            heapq.heappush(waiting, (least, -bought.bit_count(), cost, bought, allowed))

    def branch(least: float, cost: float, bought: int, allowed: int, choices: int) -> None:
        for place in _places(choices):
            allowed ^= 1 << place
            wait(least, money(cost + prices[place]), bought | 1 << place, allowed)

    while waiting and len(waiting) < _MOST_WAITING and not time.expired:
        least, _, cost, bought, allowed = heapq.heappop(waiting)
        if allowed & risky:
            branch(least, cost, bought, allowed, allowed & risky)
            allowed &= ~risky
        unmet = needs.unmet(bought, allowed, frontier.at(least))
        if not unmet:
            frontier.add(point_of(bought))
            # If the risky items leave money for one more at most, it is quicker to try each.
            left = frontier.most - sum(prices[place] for place in _places(bought & risky))
            try_each = bought & risky and left < 2 * _least_cost([everything ^ risky], prices)
            unmet = [allowed if try_each else needs.find(bought, allowed, frontier.at(least))]
        more = _least_cost(unmet, prices)
        if money(cost + more) <= least:
            branch(least, cost, bought, allowed, unmet[0])
        elif unmet[0]:
            wait(money(cost + more), cost, bought, allowed)
    return not waiting


class _Needs:
    """The needs found so far among the `safe` items, for each set of the others."""

    def __init__(self, point_of: Callable[[int], Point], items: Ints, safe: int) -> None:
        self._point_of, self._items, self._safe = point_of, items, safe
        self._found: dict[int, list[tuple[int, float]]] = defaultdict(list)

    def unmet(self, bought: int, allowed: int, level: float) -> list[int]:
        """The allowed items of each known need for a guarantee under `level`, fewest first."""
        found = self._found.get(bought & ~self._safe, ())
        unmet = [need & allowed for need, least in found if not need & bought and least >= level]
        return sorted(unmet, key=int.bit_count)

    def find(self, bought: int, allowed: int, level: float) -> int:
        """Grow `bought` as far as it stays at `level` or above. Returns the allowed items left."""
        grown, value = bought, self._point_of(bought).guarantee
        # Promising items are tried only in their groups. To test each would take most of the time.
        groups, tried = self._promising(bought), 0
        while value > level and tried < len(groups):
            group, tried = groups[tried] & self._safe & ~grown, tried + 1
            if group and (new := self._point_of(grown | group).guarantee) >= level:
                grown, value = grown | group, new
                groups, tried = self._promising(grown), 0
        others = self._safe & ~reduce(or_, groups, grown)
        # Barred and cheap items go in first, so that few and dear ones are left.
        trials = [others & allowed, others & ~allowed]
        while trials:
            if not (trial := trials.pop()):
                continue
            if (new := self._point_of(grown | trial).guarantee) >= level:
                grown, value = grown | trial, new
            elif held := list(_places(trial))[1:]:
                cheaper = trial & (1 << held[(len(held) - 1) // 2]) - 1
                trials += [trial ^ cheaper, cheaper]
        self._found[bought & ~self._safe].append((self._safe & ~grown, value))
        return allowed & ~grown

    def _promising(self, bought: int) -> list[int]:
        """Groups of edges that are likely to lower the guarantee. A wrong guess only costs time."""
        point = self._point_of(bought)
        if point.analysis is None or point.market.bundles or not self._safe:
            return []
        found, (sources, targets) = point.analysis.structure, point.market.ends(self._items)
        if (unseen := found.classification.unseen_node) is not None:
            return [_as_set(targets == unseen)]
        graph, members = found.graph, found.mas.members
        if len(members) < 2:
            return []
        order = members[forward_order(graph.sees.induced(graph.mask_of(members)))[0]]
        ranks = np.full(graph.node_count, -1)
        ranks[order] = np.arange(len(order))
        # Only an edge that points backward can close a cycle among the witness of mas.
        backward = (ranks[targets] >= 0) & (ranks[sources] > ranks[targets])
        return [_as_set(backward & ((sources == node) | (targets == node))) for node in order]


def _least_cost(needs: list[int], prices: list[float]) -> float:
    """What meeting the needs costs at least: the cheapest item of each of some disjoint ones."""
    used, total = 0, 0.0
    for need in needs:
        if not need:
            return float("inf")
        if not need & used:
            used |= need
            total += prices[next(_places(need))]
    return total


def _as_set(marked: Mask) -> int:
    return sum(1 << place for place in np.flatnonzero(marked).tolist())


def _places(items: int) -> Iterator[int]:
    """Of the bits that are set, lowest first."""
    while items:
        first = items & -items
        yield first.bit_length() - 1
        items ^= first
