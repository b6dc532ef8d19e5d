"""The class of a graph after any one edge is toggled, without building those graphs.

Toggling u → v changes who sees v and nothing else, so a column of the matrix is done at once.
"""

from functools import cached_property

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints, Mask
from fbtool.structure.classes import Classification, class_places
from fbtool.structure.observability import Observability, observability_from_degrees
from fbtool.structure.revealing import unrevealed_pair


class Toggles:
    """For a target v, arrays over the sources u that describe the graph with u → v toggled."""

    def __init__(self, graph: FeedbackGraph, found: Classification) -> None:
        self._graph, self._levels = graph, found.observability
        self._level_counts = np.bincount(self._levels, minlength=len(Observability))
        self._out_degrees = graph.sees.lengths()
        self._revealer_count = int((self._out_degrees == graph.node_count).sum())
        was_sought = found.graph_class.is_strong
        self._unrevealed_pair = found.unrevealed_pair if was_sought else unrevealed_pair(graph)
        # With fewer edges, no toggle makes the graph strongly revealing.
        self._is_dense = graph.edge_count + 1 >= graph.node_count * (graph.node_count - 1) // 2

    def class_places(self, target: int) -> Ints:
        """Places in `CLASSES`."""
        graph = self._graph
        present = graph.mask_of(graph.seen_by.row(target))
        step = np.where(present, -1, 1)
        is_loop = np.arange(graph.node_count) == target
        level = observability_from_degrees(
            graph.in_degrees[target] + step, is_loop ^ graph.looped[target], graph.node_count
        )

        def some_node_is(wanted: Observability) -> Mask:
            others = self._level_counts[wanted] - (self._levels[target] == wanted)
            return (level == wanted) | (others > 0)

        degrees = self._out_degrees
        other_revealers = self._revealer_count > (degrees == graph.node_count)
        return class_places(
            graph.node_count,
            graph.edge_count + step,
            graph.self_loop_count + step * is_loop,
            has_unseen=some_node_is(Observability.UNOBSERVABLE),
            has_weak=some_node_is(Observability.WEAK),
            has_revealing_action=other_revealers | (degrees + step == graph.node_count),
            is_revealing=lambda: self._revealing(target, present),
        )

    def strongly_revealing(self, target: int) -> Mask:
        graph = self._graph
        if not self._is_dense:
            return np.zeros(graph.node_count, dtype=bool)
        sees, uncompared, total = self._dense
        looped, others = graph.looped, np.arange(graph.node_count) != target
        compared = (looped & ~sees[:, target]) | (looped[target] & sees[target])
        result: Mask = compared & (uncompared[target] == total)
        # The self-loop takes part in all of the target's pairs.
        compared = (looped & sees[:, target]) | (~looped[target] & sees[target])
        result[target] = uncompared[target].sum() == total and compared[others].all()
        return result

    def _revealing(self, target: int, present: Mask) -> Mask:
        graph, pair = self._graph, self._unrevealed_pair
        if pair and (target not in pair or unrevealed_pair(graph, ignored=target)):
            return np.zeros_like(present)
        common = graph.sees.take_rows(graph.seen_by.row(target)).column_counts()
        common[target] = -1
        never, once = np.flatnonzero(common == 0), np.flatnonzero(common == 1)
        mends_all = graph.seen_by.take_rows(never).column_counts() == len(never)
        breaks_none = graph.seen_by.take_rows(once).column_counts() == 0
        return np.where(present, breaks_none & (len(never) == 0), mends_all)

    @cached_property
    def _dense(self) -> tuple[Mask, Mask, int]:
        """The matrix, the pairs of which neither sees both, and their number. For dense graphs."""
        sees = self._graph.sees.to_dense()
        compares = (sees & self._graph.looped[:, None]) | np.eye(len(sees), dtype=bool)
        uncompared = ~(compares | compares.T)
        return sees, uncompared, int(uncompared.sum()) // 2
