"""Which single edges decide a graph's class or a best known rate."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from fbtool.analysis import DEFAULT_TIME_LIMIT, GraphLike, as_graph, limited
from fbtool.bounds.rates import Regime
from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints
from fbtool.structure.classes import CLASSES, classify
from fbtool.structure.observability import Observability
from fbtool.structure.toggles import Toggles
from fbtool.text import shown

UNCHANGED = -1
REGIMES = tuple(Regime(name, strongly) for name in CLASSES for strongly in (False, True))


class EdgeEffects:
    """What toggling each cell of the adjacency matrix would do, worked out a column at a time."""

    def __init__(self, graph: FeedbackGraph) -> None:
        self._graph, self.classification = graph, classify(graph)
        self._toggles = Toggles(graph, self.classification)
        self.current = Regime.of(self.classification)

    def column(self, target: int) -> Ints:
        """For each source, the place in `REGIMES` after the toggle, or `UNCHANGED`."""
        places = 2 * self._toggles.class_places(target) + self._toggles.strongly_revealing(target)
        return np.where(places == REGIMES.index(self.current), UNCHANGED, places).astype(np.int8)

    @property
    def targets(self) -> Ints:
        """The columns that may hold a change. An edge can mend only one unobservable node."""
        unseen = self.classification.nodes_that_are(Observability.UNOBSERVABLE)
        if len(unseen) == 0:
            return np.arange(self._graph.node_count)
        return unseen if len(unseen) == 1 else unseen[:0]


@dataclass(frozen=True)
class Toggle:
    source: str
    target: str
    adds: bool

    def __str__(self) -> str:
        return f"{'add' if self.adds else 'remove'} {edge_text(self.source, self.target)}"


def edge_text(source: object, target: object) -> str:
    """An edge by its labels, for use in a sentence."""
    return f"{shown(str(source))} → {shown(str(target))}"


@dataclass(frozen=True)
class Outcome:
    """A regime that is one toggle away, the number of such toggles, and the first of them."""

    regime: Regime
    count: int
    toggles: tuple[Toggle, ...]


@dataclass(frozen=True)
class WhatIf:
    current: Regime
    outcomes: tuple[Outcome, ...]
    complete: bool
    """False if the time limit ended first; the counts are then lower bounds."""
    is_sure: bool = True
    """False if some edges are uncertain. The regimes count them as sure."""


def what_if(
    graph: GraphLike,
    *,
    most: int = 1000,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    budget: Budget | None = None,
) -> WhatIf:
    """Every regime that one toggle leads to.

    Args:
        graph: Anything that `analyze` takes.
        most: How many toggles to list for each regime; all are counted.
        time_limit: Seconds, or None for no limit.
        budget: Cancels the search from another thread.

    Returns:
        An outcome for each regime; `complete` is False if the time ended first.

    >>> for outcome in what_if([[1, 0], [0, 1]]).outcomes:
    ...     print(outcome.regime, outcome.count, outcome.toggles[0], sep=", ")
    unobservable, 2, remove 0 → 0
    strongly revealing, 2, add 1 → 0
    """
    graph = as_graph(graph)
    effects, search = EdgeEffects(graph), limited(budget, time_limit)
    counts: Counter[int] = Counter()
    listed: dict[int, list[Toggle]] = defaultdict(list)
    complete = True
    for target in effects.targets.tolist():
        if search.expired:
            complete = False
            break
        column = effects.column(target)
        for place in np.unique(column[column != UNCHANGED]).tolist():
            sources = np.flatnonzero(column == place)
            counts[place] += len(sources)
            for source in sources[: most - len(listed[place])].tolist():
                adds = not graph.joins(source, target)
                listed[place].append(Toggle(graph.label(source), graph.label(target), adds))
    outcomes = (Outcome(REGIMES[at], counts[at], tuple(listed[at])) for at in sorted(counts))
    return WhatIf(effects.current, tuple(outcomes), complete, graph.is_sure)
