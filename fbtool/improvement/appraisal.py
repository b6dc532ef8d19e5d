"""The regret of a graph with some items bought, from the same bounds that `analyze` gives."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.rates import Regime
from fbtool.bounds.setting import Column
from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.improvement.market import NO_CELLS, Market
from fbtool.improvement.results import Point, Regret
from fbtool.sparse import Ints
from fbtool.structure import chains
from fbtool.structure.classes import GraphClass, classify
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.survey import Structure, survey

_MOST_EXPERTS = 512


def guarantee(analysis: Analysis, adversary: Column) -> float:
    """The best upper bound, or T, which no learner can exceed."""
    bound, most = analysis.bounds.best(adversary, "upper"), analysis.setting.worst_regret
    return most if bound is None or bound.value is None else min(bound.value, most)


def regret(analysis: Analysis, adversary: Column) -> Regret:
    bound = analysis.bounds.best(adversary, "lower")
    lower = 0.0 if bound is None else max(bound.comparable_value or 0.0, 0.0)
    return Regret(lower, guarantee(analysis, adversary))


def time_to_solve(graph: FeedbackGraph, budget: Budget) -> Budget:
    """A small graph is always solved exactly, which takes milliseconds."""
    return Budget() if graph.node_count <= chains.SMALL_GRAPH_NODES else budget


class Appraiser:
    """Finds the guarantee that a purchase gives, in one market and one game."""

    def __init__(self, market: Market, analysis: Analysis, adversary: Column) -> None:
        self.market, self._setting, self._adversary = market, analysis.setting, adversary
        self.nothing = Point(market, NO_CELLS, 0.0, guarantee(analysis, adversary), analysis)
        graph, bundles = market.graph, market.bundles.values()
        self.is_sure = graph.is_sure and all(one.probabilities.min() == 1 for one in bundles)
        self.is_small = self.is_sure and graph.node_count <= chains.SMALL_GRAPH_NODES
        """If so, only a new self-loop can raise the guarantee. The tests check this."""
        self.all_proved = analysis.structure.proved
        """False once the time was too short to prove some graph's numbers."""

    def analysed(self, items: Ints, time: Budget) -> Point:
        """The purchase, with an analysis of the graph that it gives."""
        if not len(items):
            return self.nothing
        graph = self.market.improved(items)
        time = time_to_solve(graph, time)
        analysis = Analysis(survey(graph, time), self._setting)
        # The solvers for uncertain edges do not say whether a time limit cut them short.
        self.all_proved &= analysis.structure.proved and (graph.is_sure or time.remaining == np.inf)
        upper = guarantee(analysis, self._adversary)
        return Point(self.market, items, self.market.cost(items), upper, analysis)


class _Unlisted(Structure):
    """Numbers that hold for every strongly revealing graph of a size. Its graph is a stand-in."""

    @cached_property
    def width(self) -> chains.Width:
        return chains.width_of_any_graph(self.alpha.upper, self.graph.node_count)


def unlisted_regret(before: Analysis, regime: Regime, adversary: Column) -> Regret:
    """For a graph that is made strongly revealing, or better, but is then too large to build.

    The upper end needs only the class and the numbers. Full information on fewer actions gives
    the lower end, since the other actions can be given the greatest loss.
    """
    size, setting = before.graph.node_count, before.setting
    nodes, full = np.arange(size), regime.graph_class == GraphClass.FULL_INFORMATION
    # The cheapest plan may leave one node without its self-loop, and have one-way edges. So must
    # the stand-in, or theorems for other graphs would be applied to it.
    looped = nodes if full or before.graph.looped.all() else nodes[:-1]
    stand_in = FeedbackGraph(nodes, np.append(looped, 0), np.append(looped, size - 1))
    loopless = Fraction(size - len(looped))

    def at_most(upper: int) -> Number:
        return Number(min(1, upper), upper, nodes[: min(1, upper)], stand_in)

    found = _Unlisted(
        stand_in,
        replace(
            classify(stand_in),
            graph_class=regime.graph_class,
            revealing_action=0 if full else None,
            unrevealed_pair=None,
            uncompared_pair=None,
            bandit_pair=None,
        ),
        alpha=at_most(1),
        delta=at_most(0),
        # Some node sees half of those that are left unseen.
        gamma=at_most(1 if full else size.bit_length()),
        beta=at_most(1),
        delta_star=FractionalNumber(loopless, loopless, {0: loopless}, stand_in),
        mas=at_most(1 if full else size),
    )
    experts = FeedbackGraph.from_matrix(np.ones((min(size, _MOST_EXPERTS),) * 2))
    lower = regret(Analysis(survey(experts, Budget()), setting), adversary).lower
    # Uncertain edges stay uncertain, so with them only the old guarantee is known.
    after = Analysis(found, setting) if before.graph.is_sure else before
    return Regret(lower, guarantee(after, adversary))
