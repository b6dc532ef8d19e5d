"""The feedback graph: an edge u → v means that playing u shows the loss of v."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fbtool.errors import FbtoolError
from fbtool.limits import MAX_EDGES, MAX_NODES, require_at_most
from fbtool.probabilities import (
    LEAST_PROBABILITY,
    OR_IGNORE,
    Weights,
    are_probabilities,
    chance_within,
    matrix_probabilities,
    probability_attribute,
)
from fbtool.sparse import Csr, Floats, Ints, Mask, number_by_first_appearance
from fbtool.text import counted, shown

if TYPE_CHECKING:
    import networkx as nx


class FeedbackGraph:
    """An immutable directed graph with text labels. Nobody sees their own loss without a self-loop.

    Nodes are numbered from 0 in the order of `labels`; `sees.row(u)` lists the nodes that u sees.
    An edge is sure unless it has a probability below 1, with which it is present in each round.

    Attributes:
        sees: Out-neighbours, a row a node.
        probabilities: Each edge's, in the order of `sees.indices`; None if every edge is sure.

    >>> FeedbackGraph.from_edges([("deliver", "deliver"), ("deliver", "block")])
    <FeedbackGraph: 2 nodes, 2 edges, 1 self-loop>
    """

    def __init__(
        self,
        labels: Sequence[str] | Ints,
        sources: Ints,
        targets: Ints,
        probabilities: Floats | None = None,
    ) -> None:
        """Build from distinct labels and edges given by node number.

        Repeats count once, and must agree on their probability. A probability of 0 is no edge.
        """
        if len(labels) == 0:
            raise FbtoolError("the graph has no nodes")
        require_at_most(len(labels), MAX_NODES, "nodes")
        require_at_most(len(sources), MAX_EDGES, "edges")
        # Integer labels stay an array until text is needed: a solver never needs it.
        self._labels = labels if isinstance(labels, np.ndarray) else tuple(labels)
        self.probabilities: Floats | None = None
        if probabilities is not None:
            sources, targets, probabilities = self._each_once(sources, targets, probabilities)
            if (probabilities < 1).any():
                probabilities.flags.writeable = False
                self.probabilities = probabilities
        self.sees = Csr.from_pairs(sources, targets, (len(labels), len(labels)))

    def _each_once(
        self, sources: Ints, targets: Ints, probabilities: Floats
    ) -> tuple[Ints, Ints, Floats]:
        """The edges that can be present and their probabilities, in the order of `sees`."""

        def name(edge: np.integer) -> str:
            return f"{shown(self.label(sources[edge]))} → {shown(self.label(targets[edge]))}"

        if not (fitting := are_probabilities(probabilities)).all():
            edge = fitting.argmin()
            fault = f"the probability of {name(edge)} is {probabilities[edge]:.15g}"
            raise FbtoolError(f"{fault}, which is not between 0 and 1")
        values = np.minimum(probabilities, 1, dtype=float)
        keys = sources.astype(np.int64) << 32 | targets
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        if (differing := values != values[firsts][places]).any():
            edge = differing.argmax()
            both = f"{values[firsts[places[edge]]]:.15g} and {values[edge]:.15g}"
            raise FbtoolError(f"the edge {name(edge)} has two probabilities, {both}")
        kept = firsts[values[firsts] >= LEAST_PROBABILITY]
        return sources[kept], targets[kept], values[kept]

    @classmethod
    def from_edges(
        cls, edges: Iterable[Sequence[Any]] | Ints, nodes: Iterable[Hashable] = ()
    ) -> FeedbackGraph:
        """Build from (source, target) pairs, or an integer array of two columns.

        Args:
            edges: The pairs of labels, which become text. Repeats count once. A third item is
                the edge's probability.
            nodes: Labels that come first, and may have no edge.

        Returns:
            The graph, with the other nodes in order of first appearance.

        >>> FeedbackGraph.from_edges([(1, 2)], nodes=[3]).labels
        ('3', '1', '2')
        >>> FeedbackGraph.from_edges([("a", "b", 0.2), ("a", "a")]).probabilities
        array([1. , 0.2])
        """
        require_at_most(len(nodes) if isinstance(nodes, Sized) else 0, MAX_NODES, "nodes")
        nodes = nodes if isinstance(nodes, range) else list(nodes)
        if isinstance(edges, np.ndarray) and edges.dtype.kind == "i" and edges.shape[1:] == (2,):
            # Labels stay integers, since making text of them takes longer than solving most graphs.
            count = len(nodes)
            if nodes == range(count) and 0 <= edges.min(initial=0) <= edges.max(initial=0) < count:
                return cls(np.arange(count), edges[:, 0], edges[:, 1])
            if all(type(n) is np.int64 or (type(n) is int and abs(n) < 2**63) for n in nodes):
                labels, ends = number_by_first_appearance(np.append(np.array(nodes, int), edges))
                return cls(labels, ends[count::2], ends[count + 1 :: 2])
            labels, ends = number_by_first_appearance(edges.ravel())
            places = {node: at for at, node in enumerate(dict.fromkeys([*nodes, *labels.tolist()]))}
            ends = np.array([places[label] for label in labels.tolist()], np.int32)[ends]
            return cls(_distinct_text(places), ends[::2], ends[1::2])
        places = {node: index for index, node in enumerate(dict.fromkeys(nodes))}
        numbered, probabilities = [], []
        for source, target, probability in map(_with_probability, edges):
            numbered.append(places.setdefault(source, len(places)))
            numbered.append(places.setdefault(target, len(places)))
            probabilities.append(probability)
        ends = np.array(numbered, np.int32)
        given = None if set(probabilities) <= {1} else np.array(probabilities)
        return cls(_distinct_text(places), ends[::2], ends[1::2], given)

    @classmethod
    def from_matrix(
        cls,
        matrix: ArrayLike,
        labels: Sequence[str] | None = None,
        *,
        weights: Weights | None = None,
    ) -> FeedbackGraph:
        """Build from a square array in which a finite nonzero at [u, v] means that u sees v.

        Args:
            matrix: Numbers or truth values. Entries between 0 and 1 are probabilities.
            labels: One for each row; by default 0 to K − 1.
            weights: "ignore" makes every edge sure. "probabilities" refuses any other entry.

        Returns:
            The graph, with its nodes in the order of the rows.

        >>> list(FeedbackGraph.from_matrix([[0, 1], [0, 0]], ["a", "b"]).edges())
        [('a', 'b')]
        """
        try:
            array = np.asarray(matrix)
        except ValueError:
            raise FbtoolError("the rows of an adjacency matrix must have one length") from None
        if array.ndim != 2 or array.shape[0] != array.shape[1] or array.dtype.kind not in "biuf":
            raise FbtoolError(
                f"an adjacency matrix is a square array of numbers, but this has shape "
                f"{array.shape} and type {array.dtype}; for pairs use FeedbackGraph.from_edges"
            )
        if np.ma.is_masked(matrix) or (array.dtype.kind == "f" and np.isnan(array).any()):
            raise FbtoolError("the adjacency matrix holds NaN or a masked cell; 0 means no edge")
        if labels is not None and len(labels) != len(array):
            raise FbtoolError(f"{counted(len(labels), 'label')} for {counted(len(array), 'row')}")
        names = np.arange(len(array)) if labels is None else _distinct_text(labels)
        ends = np.nonzero((array != 0) & np.isfinite(array))
        return cls(names, ends[0], ends[1], matrix_probabilities(array[ends], weights))

    @classmethod
    def from_networkx(cls, graph: nx.Graph, *, weights: Weights | None = None) -> FeedbackGraph:
        """Convert any networkx graph. An undirected edge goes both ways.

        Args:
            graph: Its nodes become labels, as text. An edge's attribute `probability` is read,
                and an edge without one is sure.
            weights: "probabilities" reads the attribute `weight` if there is no `probability`.
                "ignore" makes every edge sure. One is needed if all weights lie in [0, 1].

        Returns:
            The graph, with its nodes in networkx's order.

        >>> import networkx as nx
        >>> list(FeedbackGraph.from_networkx(nx.path_graph(2)).edges())
        [('0', '1'), ('1', '0')]
        """
        key = probability_attribute(graph, weights)
        edges = graph.edges() if key is None else graph.edges(data=key, default=1)
        converted = cls.from_edges(edges, graph.nodes)
        return converted if graph.is_directed() else converted.undirected()

    def to_networkx(self) -> nx.DiGraph:
        """A new networkx graph with the same labels, edges and `probability` of each edge.

        >>> list(FeedbackGraph.from_edges([("a", "b")]).to_networkx().edges)
        [('a', 'b')]
        """
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.labels)
        if self.probabilities is None:
            graph.add_edges_from(self.edges())
        else:
            pairs = zip(self.edges(), self.probabilities.tolist(), strict=True)
            graph.add_edges_from((*edge, {"probability": value}) for edge, value in pairs)
        return graph

    @cached_property
    def seen_by(self) -> Csr:
        """In-neighbours, a row a node."""
        return self.sees.transposed()

    @cached_property
    def seen_by_probabilities(self) -> Floats | None:
        """`probabilities` in the order of `seen_by.indices`."""
        if self.probabilities is None:
            return None
        return self.probabilities[np.argsort(self.sees.indices, kind="stable")]

    def edge_probabilities(self) -> Floats:
        """`probabilities`, with a 1 for each edge if the graph is sure."""
        return np.ones(self.edge_count) if self.probabilities is None else self.probabilities

    @cached_property
    def loop_probabilities(self) -> Floats:
        """The probability of each node's self-loop, or 0."""
        sources, targets = self.edge_arrays()
        loops = sources == targets
        found = np.zeros(self.node_count)
        found[sources[loops]] = self.edge_probabilities()[loops]
        return found

    @property
    def is_sure(self) -> bool:
        """Whether every edge is present in every round."""
        return self.probabilities is None

    @cached_property
    def in_degrees(self) -> Ints:
        return self.sees.column_counts()

    @cached_property
    def looped(self) -> Mask:
        """Which nodes have a self-loop."""
        sources, targets = self.edge_arrays()
        return self.mask_of(sources[sources == targets])

    def mask_of(self, nodes: Ints) -> Mask:
        """Which nodes have one of these numbers."""
        mask = np.zeros(self.node_count, dtype=bool)
        mask[nodes] = True
        return mask

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return self.labels_of(np.arange(self.node_count))

    @property
    def node_count(self) -> int:
        return self.sees.row_count

    @property
    def edge_count(self) -> int:
        """Distinct directed edges, self-loops included."""
        return len(self.sees.indices)

    @property
    def self_loop_count(self) -> int:
        return int(self.looped.sum())

    def label(self, node: int | np.integer) -> str:
        """The label of the node with this number."""
        return str(self._labels[node])

    def labels_of(self, nodes: Ints | Sequence[int]) -> tuple[str, ...]:
        """The labels of the nodes with these numbers."""
        numbers = np.asarray(nodes, dtype=np.int64)
        if isinstance(self._labels, np.ndarray):
            return tuple(map(str, self._labels[numbers].tolist()))
        return tuple(map(self._labels.__getitem__, numbers.tolist()))

    def index(self, label: Hashable) -> int:
        """The number of the node with this label."""
        try:
            return self._places[str(label)]
        except KeyError:
            raise FbtoolError(f"the graph has no node {shown(str(label))}") from None

    def indices(self, labels: Iterable[Hashable]) -> Ints:
        """The numbers of the nodes with these labels."""
        return np.array([self.index(label) for label in labels], dtype=np.int32)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.labels)}

    def has_edge(self, source: Hashable, target: Hashable) -> bool:
        """Whether playing the node labelled `source` shows the loss of `target`.

        >>> FeedbackGraph.from_edges([(1, 0)]).has_edge(1, 0)
        True
        """
        return self.joins(self.index(source), self.index(target))

    def joins(self, source: int, target: int) -> bool:
        """`has_edge` by node number."""
        return self.probability(source, target) > 0

    def probability(self, source: int, target: int) -> float:
        """The probability of an edge given by node numbers: 1 if it is sure, and 0 if absent."""
        position = self.sees.starts[source] + self.sees.row(source).searchsorted(target)
        if position == self.sees.starts[source + 1] or self.sees.indices[position] != target:
            return 0.0
        return 1.0 if self.probabilities is None else float(self.probabilities[position])

    def edge_arrays(self) -> tuple[Ints, Ints]:
        """The source and the target of every edge, by node number."""
        return self.sees.entry_rows(), self.sees.indices

    def edges(self) -> Iterator[tuple[str, str]]:
        """The (source, target) labels of every edge, in the order of the nodes."""
        sources, targets = self.edge_arrays()
        label = self.labels.__getitem__
        return zip(map(label, sources.tolist()), map(label, targets.tolist()), strict=True)

    def undirected(self) -> FeedbackGraph:
        """This graph with every edge going both ways, with one probability for the two."""
        sources, targets = self.edge_arrays()
        return self._extended(targets, sources, self.probabilities)

    def with_self_loops(self) -> FeedbackGraph:
        """This graph with a sure self-loop on every node that has no self-loop.

        >>> FeedbackGraph.from_edges([("a", "b")]).with_self_loops()
        <FeedbackGraph: 2 nodes, 3 edges, 2 self-loops>
        """
        nodes = np.flatnonzero(~self.looped).astype(np.int32)
        return self._extended(nodes, nodes)

    def with_probability(self, source: int, target: int, probability: float) -> FeedbackGraph:
        """This graph with one edge's probability set. The edge is added if it is absent.

        Args:
            source, target: The edge's ends by node number, which `index` gives.
            probability: From 0, which removes the edge, to 1, which makes it sure.

        >>> FeedbackGraph.from_edges([("a", "b")]).with_probability(0, 1, 0.25).probability(0, 1)
        0.25
        """
        return self.with_edges(np.array([source]), np.array([target]), np.array([probability]))

    def without_probabilities(self) -> FeedbackGraph:
        """This graph with every edge sure."""
        return self if self.is_sure else FeedbackGraph(self._labels, *self.edge_arrays())

    def require_sure(self, what: str) -> None:
        """Refuse uncertain edges, for a question that is only defined or answered without them."""
        if not self.is_sure:
            raise FbtoolError(f"{what} needs sure edges, and some here are uncertain", *OR_IGNORE)

    def held_for(self, rounds: int) -> FeedbackGraph:
        """This graph with each edge's chance to be present in at least one of so many rounds."""
        if self.probabilities is None or rounds == 1:
            return self
        chances = chance_within(self.probabilities, rounds)
        return FeedbackGraph(self._labels, *self.edge_arrays(), chances)

    def toggled(self, source: int, target: int) -> FeedbackGraph:
        """This graph with one edge added if it is absent, and removed if it is present.

        Args:
            source, target: The edge's ends by node number, which `index` gives.

        >>> list(FeedbackGraph.from_edges([("a", "b")]).toggled(1, 1).edges())
        [('a', 'b'), ('b', 'b')]
        """
        return self.with_probability(source, target, 0 if self.joins(source, target) else 1)

    def with_node(self, label: str) -> FeedbackGraph:
        """This graph with a last node of this label, which has no edge."""
        labels = _distinct_text((*self.labels, label))
        return FeedbackGraph(labels, *self.edge_arrays(), self.probabilities)

    def renamed(self, node: int, label: str) -> FeedbackGraph:
        """This graph with another label on the node of this number."""
        labels = (*self.labels[:node], label, *self.labels[node + 1 :])
        return FeedbackGraph(_distinct_text(labels), *self.edge_arrays(), self.probabilities)

    def without_node(self, node: int) -> FeedbackGraph:
        """This graph less the node of this number, and its edges."""
        return self.subgraph(np.delete(np.arange(self.node_count), node))

    def subgraph(self, nodes: Ints | Sequence[int]) -> FeedbackGraph:
        """The subgraph induced by these node numbers, which keep this graph's order.

        >>> graph = FeedbackGraph.from_edges([("a", "b"), ("b", "c")])
        >>> list(graph.subgraph(graph.indices(["c", "b"])).edges())
        [('b', 'c')]
        """
        kept = self.mask_of(np.asarray(nodes, dtype=np.int64))
        sees, probabilities = self.sees.induced(kept), self.probabilities
        if probabilities is not None:
            probabilities = probabilities[kept[self.sees.entry_rows()] & kept[self.sees.indices]]
        labels = self.labels_of(np.flatnonzero(kept))
        return FeedbackGraph(labels, sees.entry_rows(), sees.indices, probabilities)

    def with_edges(
        self, more_sources: Ints, more_targets: Ints, probabilities: Floats | None = None
    ) -> FeedbackGraph:
        """This graph with more edges, given by node number, which are sure by default.

        An edge that the graph has already takes the new probability.
        """
        if self.is_sure and probabilities is None:
            return self._extended(more_sources, more_targets)
        sources, targets = self.edge_arrays()
        old = sources.astype(np.int64) << 32 | targets
        new = more_sources.astype(np.int64) << 32 | more_targets
        others = self.keeping(~np.isin(old, new))
        return others._extended(more_sources, more_targets, probabilities)

    def keeping(self, kept: Mask) -> FeedbackGraph:
        """This graph with only the marked edges, in the order of `edge_arrays`."""
        sources, targets = self.edge_arrays()
        probabilities = None if self.probabilities is None else self.probabilities[kept]
        return FeedbackGraph(self._labels, sources[kept], targets[kept], probabilities)

    def _extended(
        self, more_sources: Ints, more_targets: Ints, more: Floats | None = None
    ) -> FeedbackGraph:
        sources, targets = self.edge_arrays()
        ends = np.append(sources, more_sources), np.append(targets, more_targets)
        if self.is_sure and more is None:
            return FeedbackGraph(self._labels, *ends)
        more = np.ones(len(more_sources)) if more is None else more
        return FeedbackGraph(self._labels, *ends, np.append(self.edge_probabilities(), more))

    def __eq__(self, other: object) -> bool:
        """Equal graphs have the same labels, in the same order, edges and probabilities."""
        return (
            isinstance(other, FeedbackGraph)
            and np.array_equal(self.sees.starts, other.sees.starts)
            and np.array_equal(self.sees.indices, other.sees.indices)
            and np.array_equal(self.probabilities, other.probabilities)  # type: ignore[arg-type]
            and self.labels == other.labels
        )

    def __hash__(self) -> int:
        return hash((self.node_count, self.edge_count))

    @property
    def counts(self) -> list[str]:
        """The nodes, edges and self-loops, counted in words."""
        sizes = {
            "node": self.node_count,
            "edge": self.edge_count,
            "self-loop": self.self_loop_count,
        }
        if self.probabilities is not None:
            sizes["uncertain edge"] = int((self.probabilities < 1).sum())
        return [counted(count, noun) for noun, count in sizes.items()]

    def __str__(self) -> str:
        return ", ".join(self.counts)

    def __repr__(self) -> str:
        return f"<FeedbackGraph: {self}>"


def _with_probability(edge: Sequence[Any] | Ints) -> tuple[Hashable, Hashable, float]:
    """An edge's source, target and probability, which is 1 if it has none."""
    try:
        items = () if isinstance(edge, str) else edge
        source, target, probability = (*items, 1) if len(items) == 2 else items
        return source, target, float(probability)
    except (TypeError, ValueError):
        forms = "a (source, target) pair or (source, target, probability)"
        raise FbtoolError(f"an edge is {forms}, not {shown(repr(edge))}") from None


def _distinct_text(nodes: Iterable[Hashable]) -> tuple[str, ...]:
    labels = tuple(map(str, nodes))
    if len(set(labels)) < len(labels):
        ((repeated, _),) = Counter(labels).most_common(1)
        raise FbtoolError(f"two nodes would both have the label {shown(repeated)}")
    return labels
