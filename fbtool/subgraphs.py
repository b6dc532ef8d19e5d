"""Check and list the subgraphs that preserve observability, and what each says of the graph."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from fbtool.analysis import DEFAULT_TIME_LIMIT, Analysis, GraphLike, analyze, as_graph, limited
from fbtool.bounds.setting import Setting
from fbtool.budget import Budget
from fbtool.errors import FbtoolError
from fbtool.structure.preserving import OutOfTime, preserving_sets, stand_ins
from fbtool.text import label_set, shown

__all__ = ["OutOfTime", "Preservation", "check_subgraph", "preserving_subgraphs"]


@dataclass(frozen=True)
class Preservation:
    """Whether a set of nodes preserves observability, with the certificate either way."""

    nodes: tuple[str, ...]
    observers: dict[str, str] | None
    """For each outside node, a member that sees all that it sees of the set."""
    counterexample: str | None = None
    """An outside node with no such member."""
    counterexample_sees: tuple[str, ...] = ()

    @property
    def preserves(self) -> bool:
        return self.observers is not None

    @property
    def reason(self) -> str:
        if self.counterexample is not None:
            what = "it" if len(self.counterexample_sees) == 1 else "all of them"
            return (
                f"{label_set(self.nodes)} does not preserve observability: "
                f"{shown(self.counterexample)} sees {label_set(self.counterexample_sees)}, "
                f"and no member sees {what}."
            )
        cause = "each outside node has an observer in it" if self.observers else "it is every node"
        return f"{label_set(self.nodes)} preserves observability: {cause}."


def check_subgraph(graph: GraphLike, nodes: Iterable[Hashable]) -> Preservation:
    """Test Definition 4 on the subgraph that these labels induce.

    Args:
        graph: The whole graph, as a `GraphLike`.
        nodes: The labels of the subgraph's nodes.

    Returns:
        The verdict, with an observer for each outside node or else a counterexample.

    >>> check_subgraph([[1, 0, 0], [0, 1, 0], [0, 1, 1]], ["0", "1"]).observers
    {'2': '1'}
    """
    graph = as_graph(graph)
    graph.require_sure("the test for preserving subgraphs")
    members = sorted(set(graph.indices(nodes).tolist()))
    if not members:
        raise FbtoolError("a subgraph needs at least one node")
    labels, inside = graph.labels, graph.labels_of(members)
    # Any member will do for a node that sees none.
    observers = dict.fromkeys(labels, inside[0])
    for label in inside:
        del observers[label]
    for node, observed, observer in stand_ins(graph, members):
        if observer is None:
            return Preservation(inside, None, labels[node], graph.labels_of(observed))
        observers[labels[node]] = labels[observer]
    return Preservation(inside, observers)


def preserving_subgraphs(
    graph: GraphLike,
    *,
    min_size: int = 2,
    max_size: int | None = None,
    setting: Setting | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    budget: Budget | None = None,
) -> Iterator[Analysis]:
    """The analysis of each preserving subgraph, smallest first, found as they are asked for.

    By Lemma 10, each one's lower bounds hold for the whole graph.

    Args:
        graph: The whole graph, as a `GraphLike`.
        min_size, max_size: The least and the most nodes in a subgraph. None is all of them.
        setting: The game for which each one's bounds are evaluated.
        time_limit: Seconds, or None for no limit. The clock runs only while the search does.
        budget: Cancels the search from another thread.

    Yields:
        An `Analysis` of each subgraph.

    Raises:
        OutOfTime: If the time ends before the list does.

    >>> [found.graph.labels for found in preserving_subgraphs([[1, 1, 1], [0, 1, 0], [0, 0, 1]])]
    [('0', '1'), ('0', '2'), ('0', '1', '2')]
    """
    graph = as_graph(graph)
    graph.require_sure("the test for preserving subgraphs")
    setting = setting or Setting()
    search = limited(budget, time_limit)
    most = graph.node_count if max_size is None else max_size
    for members in preserving_sets(graph, max(min_size, 1), most, search):
        found = analyze(graph.subgraph(members), **vars(setting), time_limit=None, budget=search)
        with search.paused():
            yield found
