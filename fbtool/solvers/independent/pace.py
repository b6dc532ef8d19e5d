"""Runs kernels interpreted while the job is small, and compiled after that.

A resumable kernel takes its state and an amount of work, and returns whether it has finished.
A unit of work is about one visit to an edge or a word. Work is counted, never timed, so a
solver takes the same steps on every machine.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fbtool.budget import Budget
from fbtool.kernels import compiled, is_loaded, kernel_with
from fbtool.sparse import Csr

Result = TypeVar("Result")
State = TypeVar("State")
Nodes = NDArray[np.int32]
Counts = NDArray[np.int64]

SLICE = 2_000_000
"""The work between two looks at the budget."""

_INTERPRETED_SLICE = 10_000
_INTERPRETED_WORK = 300_000
_NEVER_COMPILED_NODES = 40

# These kernels allocate nothing, so they can do without reference counting.
routine = kernel_with(_nrt=False)
inlined = kernel_with(_nrt=False, forceinline=True)


class Pace:
    """The work that one solve may still do before it is worth loading the compiler."""

    def __init__(self, graph: Csr) -> None:
        self._tiny = graph.row_count <= _NEVER_COMPILED_NODES
        self._allowance = _INTERPRETED_WORK - 20 * extent(graph)
        self._warm = False  # Once numba is loaded, further kernels cost little to load.

    def _interprets(self, kernel: Callable[..., Any], work: int) -> bool:
        self._allowance -= work
        self._warm |= is_loaded(kernel)
        return not is_loaded(kernel) and (self._tiny or (self._allowance > 0 and not self._warm))

    def choose(
        self, kernel: Callable[..., Result], work: int, budget: Budget
    ) -> Callable[..., Result]:
        """The form in which to call a kernel that will do about this much work."""
        return kernel if self._interprets(kernel, work) else compiled(kernel, budget)

    def step(
        self, kernel: Callable[[State, int], bool], state: State, work: int, budget: Budget
    ) -> bool:
        """Do `work`, or less if the budget runs out. Returns whether the kernel has finished."""
        while self._interprets(kernel, _INTERPRETED_SLICE):
            if kernel(state, min(work, _INTERPRETED_SLICE)):
                return True
            work -= _INTERPRETED_SLICE
            if work <= 0 or budget.expired:
                return False
        return compiled(kernel, budget)(state, work)

    def finish(self, kernel: Callable[[State, int], bool], state: State, budget: Budget) -> bool:
        """Run the kernel until it has finished, or else until the budget runs out."""
        while not budget.expired:
            if self.step(kernel, state, SLICE, budget):
                return True
        return False


def extent(graph: Csr) -> int:
    """The work of one pass over a graph."""
    return graph.row_count + len(graph.indices)


def integers(*shape: int) -> NDArray[Any]:
    return np.zeros(shape, dtype=np.int32)


def counters(size: int) -> Counts:
    return np.zeros(size, dtype=np.int64)


def flags(size: int) -> NDArray[np.bool_]:
    return np.zeros(size, dtype=bool)
