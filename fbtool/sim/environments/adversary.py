"""The built-in adversaries: oblivious losses ℓ, with a switching cost or with memory.

With memory m, round t costs ℓ_(t−m)(X_(t−m)), plus 1 unless the last m + 1 actions agree. For
m = 1 that is equation (3) of Feng and Loh. A switching cost is their equation (2).
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.draws import FOREVER
from fbtool.sim.environments.sources import LossSource
from fbtool.sparse import Floats


@compilable
class Adversary(NamedTuple):
    source: LossSource
    switching_cost: float
    memory: int
    one_step: bool
    history: Counts
    """The latest switches, in a circular buffer. A row has the new action and its first round."""
    newest: Counts
    delayed: Counts
    """The rows of the latest switch, and of the latest one up to round t − m."""
    delayed_action: Nodes
    charges: Counts

    def answer(
        self, action: int, t: int, most: int, seen: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]:
        """Play `action` for up to `most` rounds; return the rounds played and the work.

        `sums` receives the summed feedback on each node of `seen`.
        """
        played, asked, steady_action = action, seen, -1
        if self.memory:
            steady_action = self.note_action(action, t)
            played, most = self.delayed_play(t, most)
            if self.one_step and len(seen):
                self.delayed_action[0] = played
                asked = self.delayed_action
        if t >= self.memory:
            rounds, work = self.source.reveal(t - self.memory, most, played, asked, sums, rng)
        else:
            rounds, work = most, 0
            for place in range(len(asked)):
                sums[place] = 0.0
        if self.memory:
            self.charge(action, t, rounds, steady_action, seen, sums)
        return rounds, work

    def note_action(self, action: int, t: int) -> int:
        """Note the action, and return the one that all of the last m rounds played, or −1."""
        newest = self.newest[0]
        if t == 0:
            self.history[newest, 0] = action
        latest = self.history[newest, 0]
        steady_action = latest if t - self.history[newest, 1] >= self.memory else -1
        if action != latest:
            newest = self.newest[0] = (newest + 1) & (len(self.history) - 1)
            self.history[newest, 0] = action
            self.history[newest, 1] = t
        return steady_action

    def delayed_play(self, t: int, most: int) -> tuple[int, int]:
        """X_(t−m), and for how many of the next `most` rounds that stays the same."""
        if t < self.memory:
            return 0, min(most, self.memory - t)
        while self.delayed[0] != self.newest[0]:
            following = (self.delayed[0] + 1) & (len(self.history) - 1)
            left = self.history[following, 1] - (t - self.memory)
            if left > 0:
                return self.history[self.delayed[0], 0], min(most, left)
            self.delayed[0] = following
        return self.history[self.delayed[0], 0], most

    def charge(
        self, action: int, t: int, rounds: int, steady_action: int, seen: Nodes, sums: Floats
    ) -> None:
        """Charge the rounds soon after a switch, and turn `sums` into one-step feedback."""
        charged = min(max(self.history[self.newest[0], 1] + self.memory - t, 0), rounds)
        self.charges[0] += charged
        if self.one_step and len(seen):
            delayed_loss = sums[0]
            for place in range(len(seen)):
                # Another action would have been a switch in every round, but perhaps the first.
                spared = int(t == 0 or seen[place] == steady_action)
                sums[place] = delayed_loss + (charged if seen[place] == action else rounds - spared)

    def score(self, t: int, switches: int, rng: Generator) -> tuple[float, float, float]:
        """After t rounds: the learner's loss, its smoothed loss, and the best constant action's."""
        paid, smoothed, least = self.source.settle(max(t - self.memory, 0), rng)
        extra = self.switching_cost * switches + self.charges[0]
        return paid + extra, smoothed + extra, least


def adversary_over(
    source: LossSource, switching_cost: float = 0.0, memory: int = 0, one_step: bool = False
) -> Adversary:
    history = np.zeros((1 << (memory + 2).bit_length(), 2), dtype=np.int64)
    history[0, 1] = -FOREVER
    return Adversary(
        source,
        float(switching_cost),
        memory,
        one_step,
        history,
        counter(),
        counter(),
        np.zeros(1, dtype=np.uint32),
        counter(),
    )
