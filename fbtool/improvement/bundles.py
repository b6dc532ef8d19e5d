"""Plans where one purchase may hold many edges, or raise a probability.

With bundles, even the cheapest way to a goal is a set cover. So goals and budgets both get a
greedy plan first, and then the exact search, for as long as time allows. A purchase is an integer
with a bit for each item.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.improvement import exact, goals
from fbtool.improvement.appraisal import Candidate, guarantee, regret, time_to_solve
from fbtool.improvement.frontier import Frontier
from fbtool.improvement.items import Item, raised
from fbtool.improvement.market import money
from fbtool.improvement.results import Goal, Plan, Point, Purchase
from fbtool.sparse import Ints
from fbtool.structure import chains
from fbtool.structure.classes import classify
from fbtool.structure.survey import survey
from fbtool.whatif import Regime

_SHARE_OF_ONE_ANALYSIS = 0.1
_SHARE_OF_GREEDY = 0.5


class ItemPlanner:
    def __init__(self, analysis: Analysis, items: Sequence[Item], adversary: Column) -> None:
        self._analysis, self._items, self._adversary = analysis, items, adversary
        self._prices = [item.price for item in items]
        self._everything = (1 << len(items)) - 1
        self._all_proved = analysis.structure.proved
        self.before = regret(analysis, adversary)

    def goal_plans(self, time: Budget) -> list[Plan]:
        unmet, plans = goals.unmet_goals(self._analysis.classification), []
        obstacles = goals.obstacles_in(self._graph(self._everything))
        for place, goal in enumerate(unmet):
            if goal in obstacles:
                blank = Plan(self._analysis.graph, None, None, None, goal, True, self.before)
                words, nodes = obstacles[goal]
                plans.append(replace(blank, obstacle=words, blocked_by=nodes))
            else:
                share = time.share(1 / (len(unmet) - len(obstacles) - place))
                plans.append(self._goal_plan(goal, share))
        return plans

    def _goal_plan(self, goal: Goal, time: Budget) -> Plan:
        @functools.cache
        def is_unmet(bought: int) -> float:
            return float(goal in goals.unmet_goals(classify(self._graph(bought))))

        search, bought = time.share(1 - _SHARE_OF_ONE_ANALYSIS), self._everything
        for place in reversed(range(len(self._items))):
            if not search.expired and not is_unmet(bought ^ 1 << place):
                bought ^= 1 << place
        frontier = Frontier(self._cost(bought))
        self._offer(frontier, bought, is_unmet)
        proved = exact.complete(frontier, is_unmet, self._prices, 0, _places, search)
        return self._plan(goal, _purchase(frontier.points[-1]), proved, time)

    def budget_plan(
        self, most: float, known: Sequence[Purchase], time: Budget
    ) -> tuple[Plan, list[Point]]:
        """The search starts from the `known` purchases, such as the plans for the goals."""
        search, frontier = time.share(1 - _SHARE_OF_ONE_ANALYSIS), Frontier(most)

        @functools.cache
        def score(bought: int) -> float:
            share = search.share(_SHARE_OF_ONE_ANALYSIS)
            return guarantee(self._analysed(bought, share), self._adversary)

        greedy = search.share(_SHARE_OF_GREEDY)
        for start in (0, *map(self._within, known), self._everything):
            if not (start and search.expired):
                self._offer(frontier, start, score)
        for point in reversed(frontier.points):
            self._add_greedily(frontier, _purchase(point), score, greedy)
        risky = self._may_raise_guarantee()
        proved = exact.complete(frontier, score, self._prices, risky, _places, search)
        graph, purchases = self._analysis.graph, list(map(_purchase, frontier.points))
        curve = [
            Point(graph, point.cost, *self._edges(bought), point.guarantee, items=self._of(bought))
            for point, bought in zip(frontier.points, purchases, strict=True)
        ]
        return self._plan(Goal.BUDGET, purchases[-1], proved and self._all_proved, time), curve

    def _add_greedily(
        self, frontier: Frontier, bought: int, score: Callable[[int], float], time: Budget
    ) -> None:
        """Keep adding the affordable item that saves the most for its price."""
        while True:
            gains = {}
            for place in exact.places(self._everything ^ bought):
                if not time.expired and self._offer(frontier, more := bought | 1 << place, score):
                    gains[more] = (score(bought) - score(more)) / (self._prices[place] or 1e-100)
            if max(gains.values(), default=0) <= 0:
                return
            bought = max(gains, key=gains.__getitem__)

    def _may_raise_guarantee(self) -> int:
        """The items that the exact search must try in full. Only for sure edges are they few."""
        graph = self._analysis.graph
        is_sure = graph.is_sure and all(item.probabilities.min() == 1 for item in self._items)
        if not is_sure or graph.node_count > chains.SMALL_GRAPH_NODES:
            return self._everything
        has_loop = ((item.cells % (graph.node_count + 1) == 0).any() for item in self._items)
        return sum(int(looped) << place for place, looped in enumerate(has_loop))

    def _offer(self, frontier: Frontier, bought: int, score: Callable[[int], float]) -> bool:
        """Put a purchase on the frontier if it belongs there. Returns whether it is affordable."""
        if (cost := self._cost(bought)) <= frontier.most:
            frontier.add(Candidate(_places(bought), cost, score(bought)))
        return cost <= frontier.most

    def _within(self, plan: Purchase) -> int:
        """The purchase that makes a plan, which may come from the planner for single edges."""
        sources, targets = plan.ends or ([], [])
        cells = np.array(sources, np.int64) * self._analysis.graph.node_count + targets
        own, wanted = set(plan.items), set(cells.tolist())
        return sum(
            int(item in own if own else item.cells[0] in wanted) << place
            for place, item in enumerate(self._items)
        )

    def _of(self, bought: int) -> tuple[Item, ...]:
        return tuple(self._items[place] for place in exact.places(bought))

    def _cost(self, bought: int) -> float:
        return money(math.fsum(item.price for item in self._of(bought)))

    def _edges(self, bought: int) -> tuple[int, tuple[Ints, Ints]]:
        cells, _ = raised(self._of(bought))
        return len(cells), np.divmod(cells, self._analysis.graph.node_count)

    def _graph(self, bought: int) -> FeedbackGraph:
        graph, (cells, chances) = self._analysis.graph, raised(self._of(bought))
        return graph.with_edges(*np.divmod(cells, graph.node_count), chances)

    def _analysed(self, bought: int, time: Budget) -> Analysis:
        if not bought:
            return self._analysis
        graph = self._graph(bought)
        found = survey(graph, time_to_solve(graph, time))
        self._all_proved &= found.proved
        return Analysis(found, self._analysis.setting)

    def _plan(self, goal: Goal, bought: int, optimal: bool, time: Budget) -> Plan:
        after = self._analysed(bought, time)
        return Plan(
            self._analysis.graph,
            self._cost(bought),
            *self._edges(bought),
            goal,
            optimal,
            self.before,
            regret(after, self._adversary),
            Regime.of(after.classification),
            after,
            items=self._of(bought),
        )


def _places(bought: int) -> Ints:
    """A candidate holds the places of its items, where one for single edges holds cells."""
    return np.array(list(exact.places(bought)), dtype=np.int64)


def _purchase(candidate: Candidate) -> int:
    return sum(1 << place for place in candidate.cells.tolist())
