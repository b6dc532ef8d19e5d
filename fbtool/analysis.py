"""`analyze`, and the one result that every front end shows."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from numpy.typing import ArrayLike

from fbtool.bounds.difficulty import Difficulty, difficulty
from fbtool.bounds.rates import Rates, Regime, best_known_for, table1_row
from fbtool.bounds.setting import Setting
from fbtool.budget import Budget
from fbtool.display import Displayable
from fbtool.errors import Argument, FbtoolError
from fbtool.families import generate
from fbtool.graph import FeedbackGraph
from fbtool.io import Reading, read_graph
from fbtool.io.means import Means, read_means
from fbtool.io.source import is_frame
from fbtool.probabilities import Weights, require_weights
from fbtool.structure import numbers, reasons
from fbtool.structure.classes import Classification, GraphClass
from fbtool.structure.numbers import FractionalNumber, Number
from fbtool.structure.observability import Observability
from fbtool.structure.survey import Narrowing, Structure, survey

if TYPE_CHECKING:
    import networkx as nx

    from fbtool.bounds.table import BoundTable


GraphLike: TypeAlias = (
    "FeedbackGraph | Analysis | Reading | str | os.PathLike[str] | nx.Graph | ArrayLike"
)
"""A graph, a result that holds one, a file's path, a family and its size as in "bandit:20", a data
frame, or a square array whose row u is what u sees. A data frame is read as its CSV would be."""

DEFAULT_TIME_LIMIT = 10.0


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Displayable):
    """How hard learning on a graph is, and why."""

    structure: Structure
    setting: Setting
    reading: Reading | None = None
    """How the file was read, if the graph came from one."""
    instance: Difficulty | None = None
    """c* and the actions worth exploring, if `analyze` was given means."""

    @property
    def graph(self) -> FeedbackGraph:
        return self.structure.graph

    @property
    def classification(self) -> Classification:
        return self.structure.classification

    @property
    def graph_class(self) -> GraphClass:
        return self.structure.graph_class

    @property
    def strongly_revealing(self) -> bool:
        return self.classification.strongly_revealing

    @property
    def reasons(self) -> list[str]:
        """Why the graph is in its class, in plain words."""
        return reasons.class_reasons(self.graph, self.classification)

    @cached_property
    def observability(self) -> dict[str, Observability]:
        levels = map(tuple(Observability).__getitem__, self.classification.observability.tolist())
        return dict(zip(self.graph.labels, levels, strict=True))

    @property
    def alpha(self) -> Number:
        return self.structure.alpha

    @property
    def delta(self) -> Number:
        return self.structure.delta

    @property
    def gamma(self) -> Number | None:
        return self.structure.gamma

    @property
    def beta(self) -> Number:
        return self.structure.beta

    @property
    def delta_star(self) -> FractionalNumber | None:
        return self.structure.delta_star

    @property
    def mas(self) -> Number:
        return self.structure.mas

    @property
    def regime(self) -> Regime:
        return Regime.of(self.classification)

    @property
    def table1(self) -> Rates:
        return table1_row(self.graph_class)

    @property
    def best_known(self) -> Rates:
        return best_known_for(self.graph, self.classification)

    @cached_property
    def bounds(self) -> BoundTable:
        from fbtool.bounds.table import BoundTable  # It loads sympy.

        return BoundTable(self.structure, self.setting)

    def at(
        self,
        horizon: int | None = None,
        memory: int | None = None,
        switching_cost: float | None = None,
    ) -> Analysis:
        """The same graph in another game. Nothing is solved again.

        Args:
            horizon, memory, switching_cost: As in `analyze`. None keeps the present value.

        Returns:
            An analysis with the same numbers and witnesses, and that game's bounds.

        >>> analyze([[1, 0], [0, 1]]).at(horizon=500).setting.horizon
        500
        """
        game = self.setting.changed(horizon=horizon, memory=memory, switching_cost=switching_cost)
        return replace(self, setting=game)

    def in_units(self, value_range: Any = None, rewards: bool | None = None) -> Analysis:
        """The same, with its regret and switching cost read in other units. None keeps a value."""
        setting = self.setting.changed(value_range=value_range, rewards=rewards)
        instance = self.instance if setting == self.setting else None
        return replace(self, setting=setting, instance=instance)

    def __repr__(self) -> str:
        return f"<Analysis: {self.graph_class}, α = {self.alpha}, δ = {self.delta}; {self.graph}>"


def analyze(
    graph: GraphLike,
    *,
    horizon: int = Setting.horizon,
    memory: int = Setting.memory,
    switching_cost: float = Setting.switching_cost,
    weights: Weights | None = None,
    rewards: bool = False,
    value_range: str | tuple[float, float] | None = None,
    means: Means | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    budget: Budget | None = None,
    narrowing: Narrowing | None = None,
) -> Analysis:
    """Classify a graph, find its numbers with their witnesses, and bound its regret.

    Args:
        graph: A `GraphLike`. An edge u → v means that playing u shows the loss of v.
        horizon: T, the number of rounds.
        memory: m, how many past actions a bounded-memory adversary reacts to.
        switching_cost: c, what a change of action costs against the switching adversary.
        weights: "probabilities" or "ignore", as in `read_graph`, for a graph in any form.
        rewards: Your values are rewards, so more is better.
        value_range: Their least and greatest value, (0, 1) by default. Regret and the switching
            cost are in these units.
        means: Each action's mean, in a list or by label. The result's `instance` then has c*,
            the constant of ln T in the regret on Bernoulli draws. It gets a time limit of its own.
        time_limit: Seconds for the solvers, or None for no limit. A number that is not proved
            by then is an interval, and the bounds stay true.
        budget: Cancels the work from another thread, and receives notices.
        narrowing: Called with a number's name and both ends whenever its interval narrows.

    Returns:
        The class, the numbers, the rates and the bounds.

    >>> analyze([[1, 1, 1], [0, 0, 0], [0, 0, 0]])
    <Analysis: revealing-action, α = 2, δ = 1; 3 nodes, 3 edges, 1 self-loop>
    """
    setting = Setting(horizon, memory, switching_cost, rewards).changed(value_range=value_range)
    source = as_source(graph, weights)
    graph, instance = as_graph(source, weights), None
    if means is not None:
        losses = read_means(means, graph, setting.units)
        instance = difficulty(graph, losses, setting.units.width, limited(budget, time_limit))
    structure = survey(graph, limited(budget, time_limit), narrowing)
    return Analysis(structure, setting, source if isinstance(source, Reading) else None, instance)


def independence_number(graph: GraphLike, time_limit: float | None = DEFAULT_TIME_LIMIT) -> Number:
    """α: the most nodes with no edge, either way, between two of them.

    Args:
        graph: A `GraphLike`.
        time_limit: Seconds for the solver, or None for no limit.

    Returns:
        Proved `lower` and `upper` ends, equal unless time ran out, and a `witness` of size `lower`.

    >>> independence_number([[0, 1, 0], [0, 0, 1], [0, 0, 0]]).witness
    ('0', '2')
    """
    return numbers.find_alpha(as_graph(graph), Budget(time_limit))


def weak_domination_number(
    graph: GraphLike, time_limit: float | None = DEFAULT_TIME_LIMIT
) -> Number:
    """δ: the fewest nodes that see every weakly observable node.

    Args:
        graph: A `GraphLike`.
        time_limit: Seconds for the solver, or None for no limit.

    Returns:
        Proved `lower` and `upper` ends, equal unless time ran out, and a `witness` of size `upper`.

    >>> weak_domination_number([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
    Number(lower=3, upper=3)
    """
    return numbers.find_delta(as_graph(graph), Budget(time_limit))


def maximum_acyclic_subgraph(
    graph: GraphLike, time_limit: float | None = DEFAULT_TIME_LIMIT
) -> Number:
    """mas: the most looped nodes with no directed cycle among them, self-loops aside.

    Args:
        graph: Anything that `analyze` takes.
        time_limit: Seconds, or None for no limit. `analyze` gives mas only a fortieth of its own.

    Returns:
        A proved interval, with a witness for its lower end.

    >>> maximum_acyclic_subgraph([[1, 1, 0], [0, 1, 1], [1, 0, 1]])
    Number(lower=2, upper=2)
    """
    return numbers.find_mas(as_graph(graph), Budget(time_limit))


def limited(budget: Budget | None, time_limit: float | None) -> Budget:
    """A budget of `time_limit` seconds, within the caller's own if there is one."""
    own = Budget(time_limit)
    return own if budget is None else budget.share(at_most=own.remaining)


def as_source(graph: GraphLike, weights: Weights | None = None) -> GraphLike:
    """The same graph, with a path or a data frame read once and for all."""
    if is_frame(graph) or isinstance(graph, str | os.PathLike):
        return read_source(graph, weights=weights)
    return graph


def read_source(source: Any, **options: Any) -> Reading:
    """As `read_graph`, but "bandit:20" is that family's graph, unless a file has the name."""
    named = isinstance(source, str) and re.fullmatch(r"([a-z-]+):([0-9]{1,18})", source)
    if not named or Path(source).exists():
        return read_graph(source, **options)
    for name, value in options.items():
        if value:
            raise FbtoolError(Argument(name), f" is for a file, and {source} names a family")
    family, size = named.groups()
    return Reading(generate(family, int(size)), source, f"the family {family}", family=family)


def as_graph(source: GraphLike, weights: Weights | None = None) -> FeedbackGraph:
    """The graph that `source` is, holds or names.

    >>> as_graph([[1, 1], [0, 0]])
    <FeedbackGraph: 2 nodes, 2 edges, 1 self-loop>
    """
    require_weights(weights)
    source = as_source(source, weights)
    if isinstance(source, Reading | Analysis):
        source = source.graph
    if isinstance(source, FeedbackGraph):
        return source.without_probabilities() if weights == "ignore" else source
    if "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph):
        return FeedbackGraph.from_networkx(source, weights=weights)
    if isinstance(source, list | tuple) or hasattr(source, "__array__"):
        return FeedbackGraph.from_matrix(cast(ArrayLike, source), weights=weights)
    raise FbtoolError(
        "a graph is a path, a networkx graph, a square array or a FeedbackGraph, "
        f"not a {type(source).__name__}"
    )
