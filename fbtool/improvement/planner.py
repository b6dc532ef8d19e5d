"""`improve`: share the time between the goals and the budget, and describe what each found."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from fbtool.analysis import (
    DEFAULT_TIME_LIMIT,
    Analysis,
    GraphLike,
    analyze,
    as_graph,
    as_source,
    limited,
)
from fbtool.bounds.setting import Column, Setting, require_effect
from fbtool.budget import Budget
from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.improvement import exact, goals, moves, ties
from fbtool.improvement.appraisal import (
    Appraiser,
    Candidate,
    Scorer,
    regret,
    time_to_solve,
    unlisted_regret,
)
from fbtool.improvement.bundles import ItemPlanner
from fbtool.improvement.frontier import Frontier
from fbtool.improvement.items import Costs, items_of, price_list
from fbtool.improvement.market import NO_CELLS, Market
from fbtool.improvement.results import Goal, Improvement, Plan, Point, Purchase
from fbtool.structure.classes import GraphClass
from fbtool.text import shown
from fbtool.whatif import Regime

_SHARE_OF_SOLVING = 0.8
"""The rest is for building and checking graphs, which cannot be cut short."""

_SHARE_OF_FIRST_ANALYSIS = 0.25
_SHARE_OF_GOALS_BEFORE_A_BUDGET = 0.35
_SHARE_OF_SURE_PART = 0.4
_SHARE_OF_EXACT_SEARCH = 0.85


def improve(
    graph: GraphLike,
    *,
    costs: Costs | None = None,
    budget: float | None = None,
    adversary: Column | str = Column.OBLIVIOUS,
    horizon: int | None = None,
    memory: int | None = None,
    switching_cost: float | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    clock: Budget | None = None,
) -> Improvement:
    """Find the cheapest edges that reach each better regime, and the best use of a budget.

    Args:
        graph: Anything that `analyze` takes, or an `Analysis`, whose numbers are then reused.
        costs: A price file, or a mapping from (source, target) to price. An edge that it leaves
            out cannot be added. By default every edge costs 1. A key (source, target, 0.5) raises
            the edge to that probability, and `name: (price, edges)` is a bundle at one price.
        budget: The most to spend on lowering the guaranteed regret; `math.inf` for any amount.
        adversary: Whose regret counts: oblivious, switching, memory-1 or bounded-memory.
        horizon: The number of rounds, T. It and the next two default to those of the `Analysis`,
            if one is given, and else to those of `analyze`.
        memory: How many past actions a bounded-memory adversary recalls.
        switching_cost: What changing action costs.
        time_limit: Seconds for all the solving, or None for no limit.
        clock: A `Budget` of time, which can cancel the work and receives notices.

    Returns:
        A plan for each goal not yet met. With a budget, also its plan and the curve up to it.

    >>> plan = improve([[0, 1, 0], [0, 0, 1], [1, 0, 0]]).plan("strongly-observable")
    >>> plan.cost, plan.guarantee_falls
    (3.0, True)
    """
    given = {"horizon": horizon, "memory": memory, "switching_cost": switching_cost}
    game = graph.setting if isinstance(graph, Analysis) else Setting()
    changes: dict[str, Any] = {name: new for name, new in given.items() if new is not None}
    setting, adversary = replace(game, **changes), Column(adversary)
    require_effect([adversary], memory=memory, switching_cost=switching_cost)
    if budget is not None and not (isinstance(budget, Real) and budget >= 0):
        raise FbtoolError(Argument("budget"), f" is a number, 0 or more, not {shown(str(budget))}")
    source = as_source(graph)
    graph = as_graph(source)
    listed = None if costs is None else price_list(graph, costs)
    # The planner for single edges only adds sure ones where there were none.
    is_plain = listed is None or (not any(listed.bundles) and (listed.probabilities == 1).all())
    needs_items = not is_plain or (budget is not None and not graph.is_sure)
    items = items_of(graph, listed) if needs_items else []
    time = limited(clock, time_limit).share(_SHARE_OF_SOLVING)
    if isinstance(source, Analysis):
        analysis = replace(source, setting=setting)
    else:
        share = time_to_solve(graph, time.share(_SHARE_OF_FIRST_ANALYSIS))
        analysis = analyze(source, **vars(setting), time_limit=None, budget=share)
    by_items = ItemPlanner(analysis, items, adversary)
    planner = _Planner(analysis, Market.of(graph, listed), adversary) if is_plain else by_items
    plans = planner.goal_plans(time.share(1 if budget is None else _SHARE_OF_GOALS_BEFORE_A_BUDGET))
    curve: list[Point] = []
    if budget is not None:
        budget = float(budget)
        if isinstance(planner, _Planner) and not needs_items:
            plan, curve = planner.budget_plan(budget, time)
        else:
            starts: list[Purchase] = [*plans]
            if is_plain:
                # One edge alone often gains nothing, but that planner knows which groups do.
                starts += improve(
                    analyze(_sure_part(graph), **vars(setting), budget=time.share(0.1)),
                    costs=costs,
                    budget=budget,
                    adversary=adversary,
                    time_limit=None,
                    clock=time.share(_SHARE_OF_SURE_PART),
                ).curve
            plan, curve = by_items.budget_plan(budget, starts, time)
        plans.append(plan)
    return Improvement(
        analysis, adversary, budget, planner.before, tuple(plans), tuple(curve), costs is not None
    )


def _sure_part(graph: FeedbackGraph) -> FeedbackGraph:
    kept = np.asarray(graph.probabilities) == 1
    return FeedbackGraph(graph.labels, *(ends[kept] for ends in graph.edge_arrays()))


class _Planner:
    def __init__(self, analysis: Analysis, market: Market, adversary: Column) -> None:
        self._analysis, self._market, self._adversary = analysis, market, adversary
        self._appraiser = Appraiser(market, analysis.setting, adversary)
        is_scored = self._appraiser.is_small and market.graph.is_sure
        self._score = Scorer(self._appraiser) if is_scored else None
        self._starts = [self._appraiser.candidate(NO_CELLS, analysis)]
        self._unlisted: dict[Candidate, Plan] = {}
        self.before = regret(analysis, adversary)

    def goal_plans(self, time: Budget) -> list[Plan]:
        market, plans = self._market, {}
        unmet = goals.unmet_goals(self._analysis.classification)
        for goal, (words, nodes) in goals.obstacles(market).items():
            blank = Plan(market.graph, None, None, None, goal, True, self.before)
            plans[goal] = replace(blank, obstacle=words, blocked_by=nodes)
        for goal in unmet:
            if goals.is_too_long(market, goal):
                plans[goal] = self._counted(goal, goals.edge_count(market, goal))
        for goal in unmet:
            if goal not in plans:
                share, menus = time.share(1 / (len(unmet) - len(plans))), goals.menus(market, goal)
                if self._score:
                    cells = self._score.cells(ties.best_tie(menus, self._score, share))
                    found = self._appraiser.analysed(cells, share)
                else:
                    found = ties.best_extreme(menus, self._appraiser, share)
                self._starts.append(found)
                plans[goal] = self._listed(goal, found, optimal=True)
        return [plans[goal] for goal in unmet]

    def budget_plan(self, most: float, time: Budget) -> tuple[Plan, list[Point]]:
        market, frontier = self._market, Frontier(most)
        for start in (*self._starts, *self._unlisted):
            frontier.add(start)
        if score := self._score:
            share = time.share(_SHARE_OF_EXACT_SEARCH)
            proved = exact.complete(
                frontier, score, score.prices, score.loops, score.cells, share, score.suspects
            )
        else:
            proved = most < market.offer_prices.min(initial=market.default) or self._is_hopeless(
                most
            )
        if not proved:
            moves.climb(frontier, self._starts, self._appraiser, time)
        best, curve = frontier.points[-1], list(map(self._point, frontier.points))
        if best in self._unlisted:
            return replace(self._unlisted[best], goal=Goal.BUDGET, optimal=proved), curve
        best = best if best.analysis else self._appraiser.analysed(best.cells, time)
        return self._listed(Goal.BUDGET, best, proved), curve

    def _point(self, found: Candidate) -> Point:
        graph = self._market.graph
        if plan := self._unlisted.get(found):
            return Point(graph, found.cost, plan.edge_count, None, found.guarantee)
        ends = self._market.ends(found.cells)
        return Point(graph, found.cost, len(found.cells), ends, found.guarantee)

    def _is_hopeless(self, most: float) -> bool:
        """Whether the money cannot even make the graph observable."""
        cheapest = self._starts[1].cost if len(self._starts) > 1 else math.inf
        unseen = self._analysis.graph_class == GraphClass.UNOBSERVABLE
        return unseen and (most < cheapest or cheapest == math.inf)

    def _listed(self, goal: Goal, found: Candidate, optimal: bool) -> Plan:
        assert found.analysis is not None
        return Plan(
            self._market.graph,
            found.cost,
            len(found.cells),
            self._market.ends(found.cells),
            goal,
            optimal,
            self.before,
            regret(found.analysis, self._adversary),
            Regime.of(found.analysis.classification),
            found.analysis,
        )

    def _counted(self, goal: Goal, count: int) -> Plan:
        graph, full = self._market.graph, goal == Goal.FULL_INFORMATION
        regime = Regime(GraphClass.FULL_INFORMATION if full else GraphClass.REVEALING, True)
        after = unlisted_regret(graph, regime, full, self._analysis.setting, self._adversary)
        if not graph.is_sure:  # Its faint edges stay faint, so only the old guarantee is known.
            after = after._replace(upper=self.before.upper)
        plan = Plan(graph, float(count), count, None, goal, True, self.before, after, regime)
        self._unlisted[Candidate(NO_CELLS, float(count), after.upper)] = plan
        return plan
