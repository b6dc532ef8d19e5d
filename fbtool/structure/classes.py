"""The class of a graph, which is its row of Table 1 in Feng and Loh."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints
from fbtool.structure.observability import Observability, blind_node, observability
from fbtool.structure.revealing import Pair, revealing_action, uncompared_pair, unrevealed_pair


class GraphClass(StrEnum):
    """The classes in the order in which they are tried: the first that fits decides."""

    TRIVIAL = "trivial"
    UNOBSERVABLE = "unobservable"
    REVEALING_ACTION = "revealing-action"
    WEAKLY_OBSERVABLE = "weakly-observable"
    FULL_INFORMATION = "full-information"
    BANDIT = "bandit"
    REVEALING = "revealing"
    NON_REVEALING = "non-revealing"

    @property
    def is_weak(self) -> bool:
        return self in (GraphClass.REVEALING_ACTION, GraphClass.WEAKLY_OBSERVABLE)

    @property
    def is_learnable(self) -> bool:
        """Observable, with something to learn: the six rows of Table 1."""
        return self not in (GraphClass.TRIVIAL, GraphClass.UNOBSERVABLE)

    @property
    def is_strong(self) -> bool:
        return self.is_learnable and not self.is_weak


CLASSES = tuple(GraphClass)


@dataclass(frozen=True, eq=False)
class Classification:
    """A graph's class and its witnesses, which are node numbers, or None where there is none."""

    graph_class: GraphClass
    observability: Ints = field(repr=False)
    unseen_node: int | None
    weak_pair: Pair | None
    """A weakly observable node, and another node that does not see it."""
    revealing_action: int | None
    unrevealed_pair: Pair | None
    """Two nodes with no common in-neighbour; sought in strongly observable graphs only."""
    uncompared_pair: Pair | None
    """Two nodes of which neither has a self-loop and an edge to the other."""
    bandit_pair: Pair | None
    """Theorem 4's two-armed bandit: the unrevealed pair, unless it is the loopless 2-cycle."""

    @property
    def strongly_revealing(self) -> bool:
        return self.uncompared_pair is None

    def nodes_that_are(self, level: Observability) -> Ints:
        return np.flatnonzero(self.observability == level)


def classify(graph: FeedbackGraph) -> Classification:
    """Find the class of a graph, with a witness for each verdict.

    >>> classify(FeedbackGraph.from_edges([("a", "a"), ("b", "b")])).graph_class
    <GraphClass.BANDIT: 'bandit'>
    """
    levels = observability(graph)
    unseen = np.flatnonzero(levels == Observability.UNOBSERVABLE)
    weak = np.flatnonzero(levels == Observability.WEAK)
    revealer = revealing_action(graph)
    pair = None if len(unseen) or len(weak) or revealer is not None else unrevealed_pair(graph)
    place = class_places(
        graph.node_count,
        graph.edge_count,
        graph.self_loop_count,
        has_unseen=len(unseen) > 0,
        has_weak=len(weak) > 0,
        has_revealing_action=revealer is not None,
        is_revealing=lambda: pair is None,
    )
    return Classification(
        graph_class=CLASSES[int(place)],
        observability=levels,
        unseen_node=int(unseen[0]) if len(unseen) else None,
        weak_pair=(int(weak[0]), blind_node(graph, weak[0])) if len(weak) else None,
        revealing_action=revealer,
        unrevealed_pair=pair,
        uncompared_pair=uncompared_pair(graph),
        bandit_pair=pair if pair and graph.looped[list(pair)].all() else None,
    )


def class_places(
    node_count: int,
    edge_count: Any,
    self_loop_count: Any,
    *,
    has_unseen: Any,
    has_weak: Any,
    has_revealing_action: Any,
    is_revealing: Callable[[], Any],
) -> Ints:
    """The place in `CLASSES` that these facts lead to, for one graph or for arrays of graphs.

    `is_revealing` is the costly fact, and is asked for only if it decides.
    """
    tests = [
        node_count == 1,
        has_unseen,
        has_weak & has_revealing_action,
        has_weak,
        edge_count == node_count**2,
        (edge_count == node_count) & (self_loop_count == node_count),
    ]
    places = np.select(tests, range(len(tests)), default=-1)
    if (places >= 0).all():
        return places
    return np.where(places >= 0, places, np.where(is_revealing(), len(tests), len(tests) + 1))
