"""`improve`: share the time between the goals and the budget, and describe what each found."""

import math
from dataclasses import replace
from numbers import Real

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
from fbtool.bounds.rates import Regime
from fbtool.bounds.setting import Column, Setting, require_effect
from fbtool.budget import Budget
from fbtool.errors import Argument, FbtoolError
from fbtool.improvement import exact, goals, moves, ties
from fbtool.improvement.appraisal import Appraiser, regret, time_to_solve, unlisted_regret
from fbtool.improvement.costs import Costs, price_list
from fbtool.improvement.frontier import Frontier
from fbtool.improvement.market import Market
from fbtool.improvement.results import Goal, Improvement, Plan, Point
from fbtool.sparse import Ints, Mask
from fbtool.structure.classes import GraphClass, classify
from fbtool.structure.survey import survey
from fbtool.text import shown

_SHARE_OF_SOLVING = 0.8
"""The rest is for building and checking graphs, which cannot be cut short."""

_SHARE_OF_FIRST_ANALYSIS = 0.25
_SHARE_OF_GOALS_BEFORE_A_BUDGET = 0.35
_SHARE_OF_SURE_PART = 0.4
_SHARE_OF_GREEDY = 0.5
_SHARE_OF_EXACT_SEARCH = 0.85
_SHARE_OF_ONE_ANALYSIS = 0.1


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
    game = graph.setting if isinstance(graph, Analysis) else Setting()
    setting = game.changed(horizon=horizon, memory=memory, switching_cost=switching_cost)
    adversary = Column(adversary)
    require_effect([adversary], memory=memory, switching_cost=switching_cost)
    if budget is not None and not (isinstance(budget, Real) and budget >= 0):
        raise FbtoolError(Argument("budget"), f" is a number, 0 or more, not {shown(str(budget))}")
    source = as_source(graph)
    graph = as_graph(source)
    market = Market.of(graph, None if costs is None else price_list(graph, costs))
    if market.bundles and market.item_count > exact.MOST_ITEMS:
        raise FbtoolError(
            f"with bundles or probabilities, the limit is {exact.MOST_ITEMS:,} things to choose "
            f"from, and here are {market.item_count:,}; list fewer in ",
            Argument("costs"),
        )
    time = limited(clock, time_limit).share(_SHARE_OF_SOLVING)
    if isinstance(source, Analysis):
        analysis = replace(source, setting=setting)
    else:
        share = time_to_solve(graph, time.share(_SHARE_OF_FIRST_ANALYSIS))
        analysis = analyze(source, **vars(setting), time_limit=None, budget=share)
    budget = None if budget is None else float(budget)
    planner = _Planner(market, analysis, adversary)
    plans, curve = planner.plans(budget, time)
    return Improvement(
        analysis, adversary, budget, planner.before, tuple(plans), tuple(curve), costs is not None
    )


class _Planner:
    def __init__(self, market: Market, analysis: Analysis, adversary: Column) -> None:
        self._market, self._analysis, self._adversary = market, analysis, adversary
        self._appraiser = Appraiser(market, analysis, adversary)
        self.before = regret(analysis, adversary)

    def plans(self, budget: float | None, time: Budget) -> tuple[list[Plan], list[Point]]:
        """A plan for each unmet goal; with a budget, also its plan and the curve up to it."""
        goal_time = time.share(1 if budget is None else _SHARE_OF_GOALS_BEFORE_A_BUDGET)
        unmet = goals.unmet_goals(self._analysis.classification)
        obstacles = goals.obstacles(self._market)
        plans, reached = [], []
        # Each goal implies those before it, so the ones within reach come first.
        for goals_left, goal in zip(range(len(unmet) - len(obstacles), 0, -1), unmet, strict=False):
            point, optimal = self._cheapest(goal, goal_time.share(1 / goals_left))
            reached.append(point)
            plans.append(self._plan(goal, point, optimal))
        for goal, (words, nodes) in obstacles.items():
            blank = Plan(self._market, None, None, goal, True, self.before)
            plans.append(replace(blank, obstacle=words, blocked_by=nodes))
        if budget is None:
            return plans, []
        frontier = Frontier(budget)
        optimal = self._search(frontier, reached, time)
        plans.append(self._plan(Goal.BUDGET, frontier.points[-1], optimal))
        return plans, [replace(point, analysis=None) for point in frontier.points]

    def _cheapest(self, goal: Goal, time: Budget) -> tuple[Point, bool]:
        """A purchase that meets the goal, and whether it is proved to cost the least."""
        if self._market.bundles:
            return self._cheapest_by_search(goal, time)
        # A goal counts an edge as present, however low its probability is.
        market = self._market.single_edges_for(self._market.graph.without_probabilities())
        if goals.is_too_long(market, goal):
            count = goals.edge_count(market, goal)
            after = unlisted_regret(self._analysis, self._unlisted_regime(count), self._adversary)
            return Point(self._market, None, float(count), after.upper), True
        return ties.best_tie(goals.menus(market, goal), self._appraiser, time), True

    def _cheapest_by_search(self, goal: Goal, time: Budget) -> tuple[Point, bool]:
        """With bundles this is a set cover, so it takes a greedy plan and then the exact search."""
        market, search = self._market, time.share(1 - _SHARE_OF_ONE_ANALYSIS)

        def tested(items: Ints) -> Point:
            """The search lowers a "guarantee", which here is 0 if the goal is met, and else 1."""
            is_unmet = goal in goals.unmet_goals(classify(market.improved(items)))
            return Point(market, items, market.cost(items), float(is_unmet))

        kept = market.offers[market.offer_prices.argsort(kind="stable")]
        for item in kept[::-1]:
            if not search.expired and not tested(kept[kept != item]).guarantee:
                kept = kept[kept != item]
        frontier = Frontier(market.cost(kept))
        frontier.add(tested(kept))
        proved = exact.complete(frontier, market, tested, np.zeros_like, search)
        assert frontier.points[-1].items is not None
        return self._appraiser.analysed(frontier.points[-1].items, time), proved

    def _search(self, frontier: Frontier, reached: list[Point], time: Budget) -> bool:
        """Find the curve, from the goals' purchases on. Returns whether it is proved complete."""
        market, appraiser = self._market, self._appraiser
        for point in (appraiser.nothing, *reached):
            frontier.add(point)
        least_useful = market.offer_prices.min(initial=market.default)
        if self._analysis.graph_class == GraphClass.UNOBSERVABLE and not market.bundles:
            least_useful = reached[0].cost if reached else math.inf
        if frontier.most < least_useful or least_useful == math.inf:
            return True

        def scored(items: Ints) -> Point:
            return appraiser.analysed(items, time.share(_SHARE_OF_ONE_ANALYSIS))

        if not market.graph.is_sure:
            # One edge alone often gains nothing. The plans for the sure edges show which groups do.
            for point in reversed(self._curve_of_sure_part(frontier.most, time)):
                if point.items is not None and not time.expired:
                    frontier.add(scored(point.items))
        is_general = market.bundles or not market.graph.is_sure
        if is_general and market.item_count <= exact.MOST_ITEMS:
            if market.cost(market.for_sale()) <= frontier.most:
                frontier.add(scored(market.for_sale()))
            moves.add_greedily(frontier, appraiser, time.share(_SHARE_OF_GREEDY))
        if is_general or appraiser.is_small:
            share = time.share(_SHARE_OF_EXACT_SEARCH)
            if exact.complete(frontier, market, scored, self._may_raise_guarantee, share):
                return appraiser.all_proved
        if appraiser.is_sure:
            starts = [point for point in (appraiser.nothing, *reached) if point.analysis]
            moves.climb(frontier, starts, appraiser, time)
        return False

    def _curve_of_sure_part(self, budget: float, time: Budget) -> list[Point]:
        share, graph = time.share(_SHARE_OF_SURE_PART), self._market.graph
        part = graph.keeping(np.asarray(graph.probabilities) == 1)
        found = survey(part, time_to_solve(part, share.share(_SHARE_OF_FIRST_ANALYSIS)))
        analysis = Analysis(found, self._analysis.setting)
        planner = _Planner(self._market.single_edges_for(part), analysis, self._adversary)
        return planner.plans(budget, share)[1]

    def _may_raise_guarantee(self, items: Ints) -> Mask:
        """On a small graph with sure edges, only the items that hold a self-loop can."""
        if not self._appraiser.is_small:
            return np.ones(len(items), dtype=bool)
        cells = (self._market.edges(item)[0] for item in items[:, None])
        return np.array([(held == self._market.reversed(held)).any() for held in cells])

    def _plan(self, goal: Goal, point: Point, optimal: bool) -> Plan:
        if after := point.analysis:
            regime, bounds = after.regime, regret(after, self._adversary)
        else:
            regime = self._unlisted_regime(point.cost)
            bounds = unlisted_regret(self._analysis, regime, self._adversary)
        return Plan(
            self._market, point.items, point.cost, goal, optimal, self.before, bounds, regime, after
        )

    def _unlisted_regime(self, edge_count: float) -> Regime:
        """Only the plans for the last two goals can be too long to list."""
        graph = self._market.graph
        is_full = graph.edge_count + edge_count == graph.node_count**2
        return Regime(GraphClass.FULL_INFORMATION if is_full else GraphClass.REVEALING, True)
