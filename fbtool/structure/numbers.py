"""The numbers of a graph: each finder beside the checker that verifies its witness.

A checker reads the graph's own edges and shares no code with the solvers.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import inf, lcm

import numpy as np

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.solvers.acyclic import maximum_acyclic_set, two_way_entries
from fbtool.solvers.cover import fractional_cover, maximum_packing, minimum_cover
from fbtool.solvers.independent import maximum_independent_set
from fbtool.solvers.solution import Report, Solution
from fbtool.sparse import Ints, Mask
from fbtool.structure.observability import Observability, observability


@dataclass(frozen=True, eq=False)
class Number(Solution):
    """A proved interval, and a verified set of nodes whose size is one end of it."""

    members: Ints = field(repr=False)
    """The witness by node number, ascending."""
    graph: FeedbackGraph = field(repr=False)

    @cached_property
    def witness(self) -> tuple[str, ...]:
        return self.graph.labels_of(self.members)

    def __str__(self) -> str:
        return f"{self.lower:,}" if self.exact else f"[{self.lower}, {self.upper}]"


@dataclass(frozen=True, eq=False)
class FractionalNumber:
    """A proved interval of rationals, and verified weights on nodes that sum to its upper end."""

    lower: Fraction
    upper: Fraction
    weights: dict[int, Fraction] = field(repr=False)
    """The witness by node number."""
    graph: FeedbackGraph = field(repr=False)

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @cached_property
    def witness(self) -> dict[str, Fraction]:
        return {self.graph.label(node): self.weights[node] for node in sorted(self.weights)}

    def __str__(self) -> str:
        if self.exact and self.upper.denominator < 10_000:
            return str(self.upper)
        if self.exact:
            return f"{self.lower * 1000 // 1 / 1000:.3f}…"
        # Rounded outward, so that the printed interval is true as well.
        return f"[{self.lower * 1000 // 1 / 1000:.3f}, {-(-self.upper * 1000 // 1) / 1000:.3f}]"


def find_alpha(graph: FeedbackGraph, budget: Budget, report: Report | None = None) -> Number:
    """α: the most nodes with no edge, either way, between two of them."""
    found = maximum_independent_set(graph.sees, budget, report)
    return _verified(graph, found, found.lower, is_independent(graph, found.members))


def is_independent(graph: FeedbackGraph, members: Ints) -> bool:
    edges_within = graph.mask_of(members)[graph.sees.take_rows(members).indices]
    return np.count_nonzero(edges_within) == np.count_nonzero(graph.looped[members])


def seen_counts(graph: FeedbackGraph, among: Mask) -> Ints:
    """How many of the marked nodes each node sees."""
    return np.diff(np.flatnonzero(among[graph.sees.indices]).searchsorted(graph.sees.starts))


def find_mas(
    graph: FeedbackGraph,
    budget: Budget,
    report: Report | None = None,
    alpha: Number | None = None,
    patience: float = inf,
) -> Number:
    """mas: the most looped nodes with no directed cycle among them, self-loops aside.

    `alpha`, if it is known, saves solving the same problem twice. `patience` is roughly the
    seconds to spend where there are one-way edges.
    """
    edges = graph.sees.induced(graph.looped)
    if not two_way_entries(edges).all():
        found = maximum_acyclic_set(edges, budget, report, patience)
    elif alpha and graph.looped.all():
        return alpha
    else:
        found = maximum_independent_set(edges, budget, report)
    found = Solution(found.lower, found.upper, np.flatnonzero(graph.looped)[found.members])
    return _verified(graph, found, found.lower, is_looped_and_acyclic(graph, found.members))


def is_looped_and_acyclic(graph: FeedbackGraph, members: Ints) -> bool:
    """Whether the members can be removed one by one, each when only its own loop enters it."""
    edges = graph.sees.induced(graph.mask_of(members))
    entering = edges.column_counts()
    ready = np.flatnonzero((entering == 1) & (edges.lengths() > 1)).tolist()
    starts, targets, left = edges.starts.data, edges.indices.data, entering.data
    while ready:
        node = ready.pop()
        for target in targets[starts[node] : starts[node + 1]]:
            left[target] -= 1
            if left[target] == 1:
                ready.append(target)
    return bool(graph.looped[members].all() and (entering <= 1).all())


def find_delta(graph: FeedbackGraph, budget: Budget, report: Report | None = None) -> Number:
    """δ: the fewest nodes that see every weakly observable node (Definition 2)."""
    return find_cover(graph, observability(graph) == Observability.WEAK, budget, report)


def find_cover(
    graph: FeedbackGraph, targets: Mask, budget: Budget, report: Report | None = None
) -> Number:
    """The fewest nodes that see every target. A node covers itself only through a self-loop."""
    found = minimum_cover(graph.sees.keep_columns(targets), budget, report)
    return _verified(graph, found, found.upper, seen_from(graph, found.members)[targets].all())


def seen_from(graph: FeedbackGraph, members: Ints) -> Mask:
    """Which nodes some member sees."""
    return graph.mask_of(graph.sees.take_rows(members).indices)


def find_beta(graph: FeedbackGraph, budget: Budget, report: Report | None = None) -> Number:
    """β: the most looped nodes of which no node sees two: the largest preserving bandit."""
    packing = maximum_packing(graph.sees.keep_columns(graph.looped), budget, report)
    found = Solution(packing.lower, packing.upper, np.flatnonzero(graph.looped)[packing.members])
    return _verified(graph, found, found.lower, is_preserving_bandit(graph, found.members))


def is_preserving_bandit(graph: FeedbackGraph, members: Ints) -> bool:
    most_seen = seen_counts(graph, graph.mask_of(members)).max()
    return bool(graph.looped[members].all() and most_seen < 2)


def find_delta_star(graph: FeedbackGraph, budget: Budget) -> FractionalNumber:
    """δ*: the least total weight that puts at least 1 on each loopless node's in-neighbours."""
    found = fractional_cover(graph.sees.keep_columns(~graph.looped), budget)
    loopless = np.flatnonzero(~graph.looped)
    prices = {int(loopless[column]): price for column, price in found.prices.items()}
    sources, targets = graph.edge_arrays()
    received, weight_unit, total_weight = _spread(graph, found.weights, sources, targets)
    charged, price_unit, total_price = _spread(graph, prices, targets, sources)
    _require(
        (received[loopless] >= weight_unit).all()
        and (charged <= price_unit).all()
        and (total_price, total_weight) == (found.lower, found.upper)
    )
    return FractionalNumber(found.lower, found.upper, found.weights, graph)


def _spread(
    graph: FeedbackGraph, amounts: dict[int, Fraction], givers: Ints, takers: Ints
) -> tuple[Ints, int, Fraction]:
    """What each node takes along the edges, in whole parts; the parts in 1; the sum given."""
    unit = lcm(*{amount.denominator for amount in amounts.values()})
    parts = [amount.numerator * (unit // amount.denominator) for amount in amounts.values()]
    _require(min(parts, default=0) >= 0)
    given = np.zeros(graph.node_count, dtype=np.int64 if unit + sum(parts) < 2**63 else object)
    given[list(amounts)] = parts
    giving = (given != 0)[givers]
    taken = np.zeros_like(given)
    np.add.at(taken, takers[giving], given[givers[giving]])
    return taken, unit, Fraction(sum(parts), unit)


def _verified(graph: FeedbackGraph, found: Solution, size: int, valid: bool | np.bool_) -> Number:
    members = np.flatnonzero(graph.mask_of(found.members))
    _require(valid and len(members) == size and found.lower <= found.upper)
    return Number(int(found.lower), int(found.upper), members, graph)


def _require(verified: object) -> None:
    if not verified:
        raise RuntimeError("a solver's witness failed its check; this is a bug in fbtool")
