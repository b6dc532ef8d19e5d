"""Work, whose unit is about one visit to an edge or a word.

Work is counted, never timed, so a solver takes the same steps on every machine, and whether its
kernels are interpreted or compiled.
"""

from collections.abc import Callable
from typing import Any

from fbtool.budget import Budget
from fbtool.kernels import is_loaded, quickest
from fbtool.sparse import Csr

SLICE = 2_000_000
"""The work between two checks of the budget."""

_INTERPRETED_SLICE = 20_000


def extent(graph: Csr) -> int:
    """The work of one pass over a graph."""
    return graph.row_count + len(graph.indices)


def run_to_end(kernel: Callable[..., bool], budget: Budget, *state: Any) -> bool:
    """Call `kernel(*state, work)` until it says that it has finished, or the budget runs out.

    Its steps must not depend on where it pauses.
    """
    while not budget.expired:
        work = SLICE if is_loaded(kernel) else _INTERPRETED_SLICE
        if quickest(kernel, work, budget)(*state, work):
            return True
    return False
