"""Large solves and simulations run in one child process, which lasts as long as the app.

On threads they would share the GIL with the interface, and keys would lag while numba compiles.
"""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.processes import Callback, Child

_NICENESS = 5

_lock = threading.Lock()
_child: Child | None = None


def call(
    function: Callable[..., Any],
    graph: FeedbackGraph,
    arguments: Mapping[str, Any],
    budget: Budget,
    callbacks: Mapping[str, Callback],
    labelled: bool = True,
) -> Any:
    """`function(**arguments, budget=budget, **callbacks)`, run in the child.

    `graph` is the one that the arguments and the result refer to. Work that names no node can do
    without its labels, of which there may be millions.
    """
    global _child
    with _lock:
        if _child is None or _child.ended:
            _child = Child(quiet=True, niceness=_NICENESS)
        child = _child
    send_as = _with_labels if labelled else _without_labels
    return child.call(partial(function, **arguments), budget, callbacks, [graph], send_as)


class _Rebuilt:
    """Unpickles as the graph, without the tables that it has cached in this process."""

    def __init__(self, graph: FeedbackGraph, labels: Any) -> None:
        self._arguments = labels, *graph.edge_arrays(), graph.probabilities

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return FeedbackGraph, self._arguments


def _with_labels(graph: FeedbackGraph) -> _Rebuilt:
    return _Rebuilt(graph, graph.labels)


def _without_labels(graph: FeedbackGraph) -> _Rebuilt:
    return _Rebuilt(graph, np.arange(graph.node_count))
