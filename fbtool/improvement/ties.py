"""Of the equally cheap plans for a goal, the one with the least guarantee."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from fbtool.budget import Budget
from fbtool.improvement.appraisal import Appraiser, Candidate, Scorer
from fbtool.improvement.goals import Menu

_MOST_TRIED_IN_FULL = 2048
_RESTARTS = 8


def best_extreme(menus: Iterable[Menu], appraiser: Appraiser, budget: Budget) -> Candidate:
    """For a large graph: the better of a menu's two ends, or the first if time is short."""
    first, *others = (cells for menu in menus for cells in menu.extremes())
    others = [cells for cells in others if set(cells.tolist()) != set(first.tolist())]
    found = [appraiser.analysed(first, budget.share(1 / (1 + len(others))))]
    found += [appraiser.analysed(cells, budget) for cells in others if not budget.expired]
    return min(found, key=lambda candidate: candidate.guarantee)


def best_tie(menus: Iterable[Menu], score: Scorer, budget: Budget) -> int:
    """For a small graph: the best purchase, and then the shortest. Free edges count as ties."""
    free = [[0, 1 << place] for place, price in enumerate(score.prices) if price == 0]

    def tried() -> Iterator[tuple[float, int, int]]:
        for menu in menus:
            options: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
            for place, (group, option) in enumerate(zip(menu.groups, menu.options, strict=True)):
                options[group][option] |= score.purchase(menu.cells[place : place + 1])
            groups = [list(group.values()) for group in options.values()]
            for ranked in _tries([[score.purchase(menu.fixed)], *groups, *free], score):
                yield ranked
                if budget.expired:
                    return

    return min(tried())[-1]


def _tries(groups: list[list[int]], score: Scorer) -> Iterator[tuple[float, int, int]]:
    """Every choice of an option from each group or, if they are many, descents from a few."""

    def ranked(choice: Iterable[int]) -> tuple[float, int, int]:
        purchase = 0
        for option in choice:
            purchase |= option
        return score(purchase), purchase.bit_count(), purchase

    if math.prod(map(len, groups)) <= _MOST_TRIED_IN_FULL:
        yield from map(ranked, product(*groups))
        return
    chance = random.Random(0)
    starts = [[group[end] for group in groups] for end in (0, -1)]
    for choice in starts + [list(map(chance.choice, groups)) for _ in range(_RESTARTS)]:
        yield (best := ranked(choice))
        for place, group in enumerate(groups):
            for option in group if len(group) > 1 else ():
                trial = [*choice[:place], option, *choice[place + 1 :]]
                yield (rank := ranked(trial))
                if rank[:2] <= best[:2]:
                    best, choice = rank, trial
