"""The regret of a graph with some cells bought, from the same bounds that `analyze` gives."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.symbols import input_values
from fbtool.bounds.upper import UPPER_BOUNDS
from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.improvement.market import Market
from fbtool.improvement.results import Regret
from fbtool.sparse import Ints
from fbtool.structure import chains
from fbtool.structure.classes import classify
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.survey import Structure, survey
from fbtool.whatif import Regime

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


@dataclass(frozen=True, eq=False)
class Candidate:
    """Cells to buy, with their cost and guarantee, and the analysis that gave it if one did."""

    cells: Ints
    cost: float
    guarantee: float
    analysis: Analysis | None = None


class Appraiser:
    """Guarantees in one market and one game."""

    def __init__(self, market: Market, setting: Setting, adversary: Column) -> None:
        self.market, self._setting, self._adversary = market, setting, adversary
        self.is_small = market.graph.node_count <= chains.SMALL_GRAPH_NODES
        self._guarantees: dict[Hashable, float] = {}

    def analysed(self, cells: Ints, budget: Budget) -> Candidate:
        graph = self.market.improved(cells)
        found = survey(graph, time_to_solve(graph, budget))
        return self.candidate(cells, Analysis(found, self._setting))

    def candidate(self, cells: Ints, analysis: Analysis) -> Candidate:
        upper = guarantee(analysis, self._adversary)
        return Candidate(np.sort(cells), self.market.cost(cells), upper, analysis)

    def small_guarantee(self, found: Structure) -> float:
        """The guarantee alone. Graphs that the bounds cannot tell apart share one evaluation."""
        inputs = input_values(found, self._adversary, self._setting, "upper")
        key = (*inputs.values(), *(theorem.covers(found) for theorem in UPPER_BOUNDS))
        if key not in self._guarantees:
            self._guarantees[key] = guarantee(Analysis(found, self._setting), self._adversary)
        return self._guarantees[key]


class Scorer:
    """Guarantees of a small graph by purchase: an integer with a bit for each cell for sale.

    The bits ascend by price.
    """

    def __init__(self, appraiser: Appraiser) -> None:
        market, self._appraiser = appraiser.market, appraiser
        cells = market.for_sale()
        self._cells = cells[market.prices(cells).argsort(kind="stable")]
        self.prices: list[float] = market.prices(self._cells).tolist()
        self._bits = {cell: 1 << place for place, cell in enumerate(self._cells.tolist())}
        sources, targets = market.ends(self._cells)
        self.loops = self.purchase(self._cells[sources == targets])
        self._ends = sources, targets
        self._guarantees: dict[int, float] = {}
        self._survey = lru_cache(1)(
            lambda purchase: survey(market.improved(self.cells(purchase)), Budget())
        )

    def __call__(self, purchase: int) -> float:
        if purchase not in self._guarantees:
            self._guarantees[purchase] = self._appraiser.small_guarantee(self._survey(purchase))
        return self._guarantees[purchase]

    def suspects(self, purchase: int) -> list[int]:
        """Groups of cells that would spoil a witness of the graph's present guarantee."""
        found, (sources, targets) = self._survey(purchase), self._ends
        if (unseen := found.classification.unseen_node) is not None:
            return [self.purchase(self._cells[targets == unseen])]
        graph, members = found.graph, found.mas.members
        if len(members) < 2:
            return []
        is_member = np.isin(np.arange(graph.node_count), members)
        inner = graph.sees.take_rows(members).keep_columns(is_member)
        order = members[chains.forward_order(inner)[0]]
        ranks = np.full(graph.node_count, -1)
        ranks[order] = np.arange(len(order))
        # Only an edge that points backward can close a cycle among the witness of mas.
        backward = (ranks[targets] >= 0) & (ranks[sources] > ranks[targets])
        groups = [backward & ((sources == node) | (targets == node)) for node in order]
        return [self.purchase(self._cells[group]) for group in groups]

    def purchase(self, cells: Ints) -> int:
        return sum(self._bits[cell] for cell in cells.tolist())

    def cells(self, purchase: int) -> Ints:
        return np.sort(self._cells[[at for at in range(len(self._cells)) if purchase >> at & 1]])


class _Unlisted(Structure):
    """Numbers that hold for every strongly revealing graph of a size. Its graph is a stand-in."""

    @cached_property
    def width(self) -> chains.Width:
        return chains.width_of_any_graph(self.alpha.upper, self.graph.node_count)


def unlisted_regret(
    graph: FeedbackGraph, regime: Regime, full: bool, setting: Setting, adversary: Column
) -> Regret:
    """For a strongly revealing graph, or a `full` one, on these nodes but too large to build.

    The upper end needs only the class and the numbers. Full information on fewer actions gives
    the lower end, since the other actions can be given the greatest loss.
    """
    size, nodes = graph.node_count, np.arange(graph.node_count)
    loops = FeedbackGraph(nodes, nodes, nodes)

    def at_most(upper: int) -> Number:
        return Number(min(1, upper), upper, nodes[: min(1, upper)], loops)

    found = _Unlisted(
        loops,
        replace(
            classify(loops),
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
        delta_star=FractionalNumber(Fraction(0), Fraction(0), {}, loops),
        mas=at_most(1 if full else size),
    )
    experts = FeedbackGraph.from_matrix(np.ones((min(size, _MOST_EXPERTS),) * 2))
    lower = regret(Analysis(survey(experts, Budget()), setting), adversary).lower
    return Regret(lower, guarantee(Analysis(found, setting), adversary))
