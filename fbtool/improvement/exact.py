"""The whole curve of cost against guarantee on a small graph, cheapest purchases first.

A new loop can raise a guarantee, so every affordable set of loops is tried. With the loops fixed,
no edge raises it. So a purchase that is no better than some level shows that every better one
holds a cell from outside it. Those cells are a *need*: the search branches on one, and adds up
disjoint ones for a lower bound on the cost.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import reduce
from operator import or_

from fbtool.budget import Budget
from fbtool.improvement.appraisal import Candidate
from fbtool.improvement.frontier import Frontier
from fbtool.improvement.market import money
from fbtool.sparse import Ints

_MOST_TRIED_IN_FULL = 9
"""With so few cells for sale, all are treated as loops are."""

_MOST_WAITING = 2_000_000


def complete(
    frontier: Frontier,
    score: Callable[[int], float],
    prices: list[float],
    loops: int,
    cells_of: Callable[[int], Ints],
    budget: Budget,
    suspects: Callable[[int], list[int]] = lambda purchase: [],
) -> bool:
    """Put every point of the curve into `frontier`. Returns False if time or room ran out.

    A purchase has a bit for each of the `prices`, which ascend. Only `loops` can raise its score.
    `suspects` gives groups of cells that are likely to lower a purchase's score. They only guide
    the search, so a wrong guess costs time and changes no result.
    """
    everything = (1 << len(prices)) - 1
    loops = everything if len(prices) <= _MOST_TRIED_IN_FULL else loops
    needs = _Needs(score, suspects, everything ^ loops)
    # The least cost of a gain; deepest first; the cost so far; what is bought; what still may be.
    waiting = [(0.0, 0, 0.0, 0, everything)]

    def wait(least: float, cost: float, bought: int, allowed: int) -> None:
        if (least := max(least, cost)) <= frontier.most:
            heapq.heappush(waiting, (least, -bought.bit_count(), cost, bought, allowed))

    def branch(least: float, cost: float, bought: int, allowed: int, cells: int) -> None:
        for place in places(cells):
            allowed ^= 1 << place
            wait(least, money(cost + prices[place]), bought | 1 << place, allowed)

    while waiting and len(waiting) < _MOST_WAITING and not budget.expired:
        least, _, cost, bought, allowed = heapq.heappop(waiting)
        if allowed & loops:
            branch(least, cost, bought, allowed, allowed & loops)
            allowed &= ~loops
        unmet = needs.unmet(bought, allowed, frontier.at(least))
        if not unmet:
            if (value := score(bought)) < frontier.at(cost):
                frontier.add(Candidate(cells_of(bought), cost, value))
            unmet = [needs.find(bought, allowed, frontier.at(least))]
        more = _least_cost(unmet, prices)
        if money(cost + more) <= least:
            branch(least, cost, bought, allowed, unmet[0])
        elif unmet[0]:
            wait(money(cost + more), cost, bought, allowed)
    return not waiting


class _Needs:
    """The needs found so far, for each set of loops."""

    def __init__(
        self, score: Callable[[int], float], suspects: Callable[[int], list[int]], edges: int
    ) -> None:
        self._score, self._suspects, self._edges = score, suspects, edges
        self._found: dict[int, list[tuple[int, float]]] = defaultdict(list)

    def unmet(self, bought: int, allowed: int, level: float) -> list[int]:
        """The allowed cells of each known need for a guarantee under `level`, fewest first."""
        found = self._found.get(bought & ~self._edges, ())
        unmet = [cells & allowed for cells, least in found if not cells & bought and least >= level]
        return sorted(unmet, key=int.bit_count)

    def find(self, bought: int, allowed: int, level: float) -> int:
        """Grow `bought` as far as it stays at `level` or above. Returns the allowed cells left."""
        grown, value = bought, self._score(bought)
        # Suspects are tried only in their groups. To test each would take most of the time.
        groups, tried = self._suspects(bought), 0
        while value > level and tried < len(groups):
            group, tried = groups[tried] & self._edges & ~grown, tried + 1
            if group and (new := self._score(grown | group)) >= level:
                grown, value = grown | group, new
                groups, tried = self._suspects(grown), 0
        others = self._edges & ~reduce(or_, groups, grown)
        # Barred and cheap cells go in first, so that few and dear ones are left.
        trials = [others & allowed, others & ~allowed]
        while trials:
            if not (cells := trials.pop()):
                continue
            if (new := self._score(grown | cells)) >= level:
                grown, value = grown | cells, new
            elif held := list(places(cells))[1:]:
                cheaper = cells & (1 << held[(len(held) - 1) // 2]) - 1
                trials += [cells ^ cheaper, cheaper]
        self._found[bought & ~self._edges].append((self._edges & ~grown, value))
        return allowed & ~grown


def _least_cost(needs: list[int], prices: list[float]) -> float:
    """What meeting the needs costs at least: the cheapest cell of each of some disjoint ones."""
    used, total = 0, 0.0
    for cells in needs:
        if not cells:
            return float("inf")
        if not cells & used:
            used |= cells
            total += prices[(cells & -cells).bit_length() - 1]
    return total


def places(cells: int) -> Iterator[int]:
    """Of the bits that are set."""
    while cells:
        first = cells & -cells
        yield first.bit_length() - 1
        cells ^= first
