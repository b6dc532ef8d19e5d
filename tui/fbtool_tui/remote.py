"""Large solves and simulations run in one child process, which lasts as long as the app.

On threads they would share the GIL with the interface, and keys would lag while numba compiles.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.processes import Callback, Child

Result = TypeVar("Result")

_NICENESS = 5

_lock = threading.Lock()
_child: Child | None = None


def call(
    function: Callable[..., Result],
    graph: FeedbackGraph,
    budget: Budget,
    labelled: bool = True,
    **callbacks: Callback,
) -> Result:
    """`function(budget=budget, **callbacks)`, run in the child.

    `graph` is the one that the function and its result refer to. Work that names no node can do
    without its labels, of which there may be millions.
    """
    global _child
    with _lock:
        if _child is None or _child.ended:
            _child = Child(quiet=True, niceness=_NICENESS)
        child = _child
    # This leaves behind the tables that the graph has cached in this process.
    labels = graph.labels if labelled else np.arange(graph.node_count)
    rebuild = partial(FeedbackGraph, labels, *graph.edge_arrays(), graph.probabilities)
    return child.call(function, budget, callbacks, graph, rebuild)
