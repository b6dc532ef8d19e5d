"""A source gives the losses of one run. It is asked for each stretch of rounds once, in order.

Coins are the only sources that leave unseen losses undrawn. Every other one is a `Tally` of a
`LossProcess`, which only has to draw the losses.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from fbtool.kernels.arrays import least_of
from fbtool.learners.compilable import Nodes, compilable
from fbtool.sparse import Floats, Ints

LONGEST_STRETCH = 1024
"""A process that takes a step for each round draws so many at most, so that it can be stopped."""


class LossSource(Protocol):
    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        """Cover up to `most` rounds, counted from 0, in which the learner pays for `played`.

        Write each node's summed loss, and return the rounds covered and the work. Work is counted
        in units of a nanosecond or two of compiled code.
        """

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        """Up to `end`: the learner's loss, its smoothed loss, and the least of any one action."""


class LossProcess(Protocol):
    def draw_losses(
        self, start: int, most: int, played: int, losses: Floats, rng: Generator
    ) -> tuple[int, int]:
        """As `LossSource.reveal`, but add each column's loss to `losses`, which start at 0."""


@compilable
class Tally(NamedTuple):
    """A source that draws every loss, seen or not, and keeps the totals."""

    process: LossProcess
    columns: Nodes
    """Which of the process's losses each node has. One more column, the last, always loses 1."""
    losses: Floats
    totals: Floats
    paid: Floats
    longest: int
    """The most rounds to draw at once."""

    def reveal(
        self, start: int, most: int, played: int, nodes: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        losses, own = self.losses, self.columns[played]
        rounds, work = self.process.draw_losses(start, min(most, self.longest), own, losses, rng)
        losses[len(losses) - 1] = rounds
        self.paid[0] += losses[own]
        for place in range(len(nodes)):
            sums[place] = losses[self.columns[nodes[place]]]
        for column in range(len(losses)):
            self.totals[column] += losses[column]
            losses[column] = 0.0
        return rounds, work + len(nodes)

    def settle(self, end: int, rng: Generator) -> tuple[float, float, float]:
        return self.paid[0], self.paid[0], least_of(self.totals)


def tally(
    process: LossProcess,
    actions: int,
    groups: Sequence[Ints | int] | None = None,
    longest: int = LONGEST_STRETCH,
) -> Tally:
    """`groups` has the node or nodes of each column, and any other node always loses 1.

    By default each node has a column of its own.
    """
    count, columns = actions, np.arange(actions, dtype=np.uint32)
    if groups is not None:
        columns[:] = count = len(groups)
        for column, nodes in enumerate(groups):
            columns[nodes] = column
    losses, totals = np.zeros((2, count + 1))
    return Tally(process, columns, losses, totals, np.zeros(1), longest)
