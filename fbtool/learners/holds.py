"""A hold is one choice of a learner: an action, and the rounds for which it keeps playing it.

Most learners choose in every round. A batched one holds its action, and learns once all the
decisions of the hold have been answered.
"""

from __future__ import annotations

import math
from array import array
from dataclasses import dataclass


@dataclass(slots=True)
class Hold:
    action: int
    rounds: int
    notes: array[float] | None
    """The learner's notes, as `records` describes them; None if it does not want these losses."""
    epoch_start: int
    """The round at which the player that chose it was started."""
    undecided: int
    """How many of its rounds have yet to be handed out as decisions."""
    unanswered: int
    """How many of its rounds have been neither observed nor dropped."""
    sums: array[float] | None = None
    """For each node that the action sees, the sum of the losses that have arrived."""
    counts: array[float] | None = None
    """How many losses each of those sums holds; None in a hold of one round."""

    def answer(self, losses: array[float]) -> None:
        """Add one round's losses, with NaN for those that did not arrive."""
        self.unanswered -= 1
        if self.rounds == 1:
            self.sums = losses
        elif self.notes is not None:
            # New arrays, so that copies of the hold can share the old ones.
            zeros = array("d", bytes(8 * len(losses)))
            sums, counts = (self.sums or zeros)[:], (self.counts or zeros)[:]
            for place, loss in enumerate(losses):
                if not math.isnan(loss):
                    sums[place] += loss
                    counts[place] += 1
            self.sums, self.counts = sums, counts

    def totals(self) -> array[float]:
        """Each node's loss over the whole hold, taking the rounds that arrived as typical."""
        assert self.sums is not None
        if self.counts is None:
            return self.sums
        pairs = zip(self.sums, self.counts, strict=True)
        return array("d", [sum_ * (self.rounds / n) if n else math.nan for sum_, n in pairs])
