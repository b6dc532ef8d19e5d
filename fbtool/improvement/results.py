"""What `improve` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from fbtool.analysis import Analysis
from fbtool.bounds.rates import Regime
from fbtool.bounds.setting import Column
from fbtool.display import Displayable
from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.improvement.market import Market
from fbtool.sparse import Floats, Ints
from fbtool.structure.classes import GraphClass


class Goal(StrEnum):
    """The four regimes, each of which implies those before it, and then the use of a budget."""

    OBSERVABLE = "observable"
    STRONGLY_OBSERVABLE = "strongly-observable"
    STRONGLY_REVEALING = "strongly-revealing"
    FULL_INFORMATION = "full-information"
    BUDGET = "budget"

    @property
    def words(self) -> str:
        return self.replace("-", " ")

    @classmethod
    def _missing_(cls, value: object) -> None:
        raise FbtoolError(f"the goal is one of {', '.join(cls)}, not {value!r}")


class Regret(NamedTuple):
    """Minimax regret lies between these, for losses in [0, 1]. `upper` is the guarantee."""

    lower: float
    upper: float


@dataclass(frozen=True, eq=False)
class Purchase:
    """Edges to add to a graph, and what they cost together."""

    market: Market = field(repr=False)
    items: Ints | None = field(repr=False)
    """What is bought, as the market numbers it; None if it is only counted, or out of reach."""
    cost: float | None

    @cached_property
    def ends(self) -> tuple[Ints, Ints] | None:
        """The sources and targets of the edges, by node number."""
        return None if self.items is None else self.market.ends(self.market.edges(self.items)[0])

    @property
    def edge_count(self) -> int | None:
        if self.ends is not None:
            return len(self.ends[0])
        return None if self.cost is None else int(self.cost)  # Counted edges cost 1 each.

    @cached_property
    def add(self) -> tuple[tuple[str, str], ...] | None:
        """The edges as (source, target) labels."""
        if self.ends is None:
            return None
        return tuple(zip(*map(self.market.graph.labels_of, self.ends), strict=True))

    @cached_property
    def probabilities(self) -> Floats | None:
        """The new probability of each edge in `add`; None if all are sure."""
        return None if self.items is None else self.market.edges(self.items)[1]

    @property
    def bundles(self) -> tuple[str, ...]:
        """The names of the bundles that are bought."""
        bought = () if self.items is None else self.market.bundles_among(self.items)
        return tuple(bundle.name for bundle in bought if bundle.name)

    @cached_property
    def graph(self) -> FeedbackGraph | None:
        """The improved graph, where the edges are listed."""
        return None if self.items is None else self.market.improved(self.items)


@dataclass(frozen=True, eq=False)
class Point(Purchase):
    """A purchase with the upper bound on regret that it gives: a point of cost against regret."""

    cost: float
    guarantee: float
    analysis: Analysis | None = field(default=None, repr=False)
    """Of the improved graph. Only the search uses it, and the points of a curve have none."""


@dataclass(frozen=True, eq=False)
class Plan(Purchase):
    """The way to one goal. If it has an `obstacle`, its cost, edges and outcome are None."""

    goal: Goal
    optimal: bool
    """Whether it is proved that no plan reaches the goal for less, or uses the budget better."""
    before: Regret
    regret: Regret | None = None
    regime: Regime | None = None
    analysis: Analysis | None = field(default=None, repr=False)
    """Of the improved graph, where the edges are listed."""
    obstacle: str | None = None
    """Why the allowed edges cannot reach the goal, in words."""
    blocked_by: tuple[str, ...] = ()
    """The node or the pair that `obstacle` names."""

    @property
    def graph_class(self) -> GraphClass | None:
        return self.regime.graph_class if self.regime else None

    @property
    def guarantee_falls(self) -> bool:
        """Whether the upper bound is less than before. The true regret may still be the same."""
        return self.regret is not None and self.regret.upper < self.before.upper

    @property
    def provably_better(self) -> bool:
        """Whether the new upper bound is under the old lower one."""
        return self.regret is not None and self.regret.upper < self.before.lower


@dataclass(frozen=True, eq=False)
class Improvement(Displayable):
    """A plan for each goal that a graph does not meet yet, and one for the budget if given."""

    analysis: Analysis
    """Of the graph as it is."""
    adversary: Column
    budget: float | None
    regret: Regret
    plans: tuple[Plan, ...]
    curve: tuple[Point, ...]
    """From no cost up to the budget, each point dearer and better than the last; else empty."""
    priced: bool
    """False if each edge costs 1."""

    def plan(self, goal: Goal | str | None = None) -> Plan:
        """The plan for a goal.

        Args:
            goal: By default the budget if there is one, and else the nearest goal not yet met.

        Returns:
            That plan. If there is none, `FbtoolError` says why.
        """
        if goal is None and self.plans:
            return self.plans[0 if self.budget is None else -1]
        wanted = Goal(goal or Goal.FULL_INFORMATION)
        for plan in self.plans:
            if plan.goal == wanted:
                return plan
        if wanted == Goal.BUDGET:
            raise FbtoolError("there is no plan for a budget, since none was given")
        raise FbtoolError(f"there is no plan, since the graph meets the goal {wanted} already")
