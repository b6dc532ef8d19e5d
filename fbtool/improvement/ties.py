"""Of the equally cheap plans for a goal, the one with the least guarantee."""

import math
import random
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from fbtool.budget import Budget
from fbtool.improvement.appraisal import Appraiser
from fbtool.improvement.goals import Menu
from fbtool.improvement.market import NO_CELLS
from fbtool.improvement.results import Point
from fbtool.sparse import Ints

_MOST_TRIED_IN_FULL = 2048
_RESTARTS = 8


def best_tie(menus: Iterable[Menu], appraiser: Appraiser, time: Budget) -> Point:
    """The best of the plans that there is time to try, which is at least one."""
    tried = _many_plans if appraiser.is_small else _two_plans
    best = None
    for point in (point for menu in menus for point in tried(menu, appraiser, time)):
        best = min(best or point, point, key=_rank)
        if time.expired:
            break
    assert best is not None
    return best


def _rank(point: Point) -> tuple[float, int | None]:
    return point.guarantee, point.edge_count


def _two_plans(menu: Menu, appraiser: Appraiser, time: Budget) -> Iterator[Point]:
    """The plan that takes each group's lowest option and, if it differs, the highest."""
    _, groups = np.unique(menu.groups, return_inverse=True)
    lowest, highest = np.full(len(groups), np.inf), np.full(len(groups), -np.inf)
    np.minimum.at(lowest, groups, menu.options)
    np.maximum.at(highest, groups, menu.options)
    choices = [lowest, highest] if (lowest < highest).any() else [lowest]
    for choice in choices:
        cells = np.concatenate((menu.fixed, menu.cells[menu.options == choice[groups]]))
        yield appraiser.analysed(cells, time.share(1 / len(choices)))


def _many_plans(menu: Menu, appraiser: Appraiser, time: Budget) -> Iterator[Point]:
    """Every plan or, if they are many, local searches from extreme and random ones."""
    market = appraiser.market
    # An edge that costs nothing may be taken or left.
    groups = [[NO_CELLS, np.array([cell])] for cell in market.offers[market.offer_prices == 0]]
    for group in np.unique(menu.groups):
        cells, options = menu.cells[menu.groups == group], menu.options[menu.groups == group]
        groups.append([cells[options == option] for option in np.unique(options)])

    def scored(choice: Iterable[Ints]) -> Point:
        return appraiser.scored(np.unique(np.concatenate((menu.fixed, *choice))), time)

    if math.prod(map(len, groups)) <= _MOST_TRIED_IN_FULL:
        yield from map(scored, product(*groups))
        return
    chance = random.Random(0)
    starts = [[group[end] for group in groups] for end in (0, -1)]
    for choice in starts + [list(map(chance.choice, groups)) for _ in range(_RESTARTS)]:
        yield (best := scored(choice))
        for place, group in enumerate(groups):
            for option in [other for other in group if other is not choice[place]]:
                trial = [*choice[:place], option, *choice[place + 1 :]]
                yield (point := scored(trial))
                if _rank(point) <= _rank(best):
                    best, choice = point, trial
