"""Of the equally cheap plans for a goal, the one with the least guarantee."""

import math
import random
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, product

import numpy as np

from fbtool.budget import Budget
from fbtool.improvement.appraisal import Appraiser
from fbtool.improvement.goals import Menu
from fbtool.improvement.market import NO_CELLS, Market
from fbtool.improvement.results import Point
from fbtool.sparse import Ints

_MOST_TRIED_IN_FULL = 2048
_RANDOM_PLANS = 200


def best_tie(menus: Iterable[Menu], appraiser: Appraiser, time: Budget) -> Point:
    """The best of the plans that there is time to try, which is at least one."""
    plans = partial(_many_plans, market=appraiser.market) if appraiser.is_small else _two_plans
    best = None
    for cells in chain.from_iterable(map(plans, menus)):
        point = appraiser.analysed(cells, time.share(1 / 2))
        best = min(best or point, point, key=lambda one: (one.guarantee, one.edge_count))
        if time.expired:
            break
    assert best is not None
    return best


def _many_plans(menu: Menu, market: Market) -> Iterator[Ints]:
    """Every plan or, if they are too many, the two extreme ones and some random ones."""
    # An edge that costs nothing may be taken or left.
    groups = [[NO_CELLS, np.array([cell])] for cell in market.offers[market.offer_prices == 0]]
    for group in np.unique(menu.groups):
        cells, options = menu.cells[menu.groups == group], menu.options[menu.groups == group]
        groups.append([cells[options == option] for option in np.unique(options)])
    choices: Iterable[Iterable[Ints]] = product(*groups)
    if math.prod(map(len, groups)) > _MOST_TRIED_IN_FULL:
        yield from _two_plans(menu)
        chance = random.Random(0)
        choices = (map(chance.choice, groups) for _ in range(_RANDOM_PLANS))
    for choice in choices:
        yield np.unique(np.concatenate((menu.fixed, *choice)))


def _two_plans(menu: Menu) -> Iterator[Ints]:
    """The plan that takes each group's lowest option and, if it differs, the highest."""
    _, groups = np.unique(menu.groups, return_inverse=True)
    lowest, highest = np.full(len(groups), np.inf), np.full(len(groups), -np.inf)
    np.minimum.at(lowest, groups, menu.options)
    np.maximum.at(highest, groups, menu.options)
    for choice in [lowest, highest] if (lowest < highest).any() else [lowest]:
        yield np.concatenate((menu.fixed, menu.cells[menu.options == choice[groups]]))
