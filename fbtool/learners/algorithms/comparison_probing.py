"""Comparison probing on a chain, where each action sees itself and all the later ones.

For two actions it is the method of Cesa-Bianchi et al. 2026. For more, each action probes against
the learner that runs on the later ones. The manual's page on chains has the proof.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.bounds.sources import CHARACTERIZATION, Source
from fbtool.learners.compilable import Counts, Nodes, Scratch, compilable
from fbtool.learners.draws import failures, hazard_of
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.parameters import exploration_rate
from fbtool.sparse import Floats, Ints
from fbtool.structure.revealing import chain_order
from fbtool.structure.survey import Structure


@compilable
class ComparisonProbing(NamedTuple):
    """Plays the first action of the chain that is probing, or the last action if none is.

    Each action but the last starts a probe at random. The probe lasts until its summed loss is no
    longer below that of the play on the later actions.
    """

    hazard: float
    chain: Ints
    probing: Counts
    """By place in the chain, as is `difference`."""
    difference: Floats
    losses: Scratch[Floats]

    @property
    def step_work(self) -> int:
        return 3 * len(self.probing)

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        last, rest = len(self.probing), 0
        if self.first_ahead() < last:
            self.start_probes(0, rng)
        elif self.first_probing() == last:  # Otherwise a rest has just ended, and its probes begin.
            # One draw skips all the coins that fail, round by round and place by place.
            rest, place = divmod(failures(self.hazard, rng), last)
            self.probing[place], self.difference[place] = 1, 0.0
            self.start_probes(place + 1, rng)
        if rest:
            return self.chain[last], rest, False
        return self.chain[self.first_probing()], 1, True

    def start_probes(self, place: int, rng: Generator) -> None:
        """Toss a coin for each action from this place on that is not probing."""
        while place < len(self.probing):
            if not self.probing[place]:
                place += failures(self.hazard, rng)
                if place < len(self.probing) and not self.probing[place]:
                    self.probing[place], self.difference[place] = 1, 0.0
            place += 1

    def first_probing(self) -> int:
        place = 0
        while place < len(self.probing) and not self.probing[place]:
            place += 1
        return place

    def first_ahead(self) -> int:
        """The first place whose probe goes on from an earlier round."""
        place = 0
        while place < len(self.probing) and self.difference[place] >= 0:
            place += 1
        return place

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            self.losses[seen[place]] = sums[place]
        later = self.losses[self.chain[len(self.probing)]]
        for place in range(len(self.probing) - 1, -1, -1):
            if self.probing[place]:
                own = self.losses[self.chain[place]]
                self.difference[place] += own - later
                self.probing[place] = int(self.difference[place] < 0)
                later = own

    def chances(self, action: int, elapsed: int) -> Floats:
        ahead, starts = self.first_ahead(), -np.expm1(-self.hazard)
        by_place = (1 - starts) ** np.arange(ahead + 1)
        by_place[:ahead] *= starts
        return np.bincount(self.chain[: ahead + 1], by_place, len(self.chain)).astype(float)


def prepare(game: Game, plan: LearnerPlan) -> Starter:
    hazard, count = hazard_of(plan.parameters["epsilon"]), game.actions
    chain = chain_order(game.graph)
    assert chain is not None
    return lambda rng: ComparisonProbing(
        hazard, chain, np.zeros(count - 1, dtype=np.int64), np.zeros(count - 1), np.zeros(count)
    )


def _needs_a_chain(structure: Structure) -> str | None:
    if structure.is_chain:
        return None
    return "it needs an order of the actions in which each sees itself and all the later ones"


COMPARISON_PROBING = Learner(
    "comparison-probing",
    "comparison probing",
    prepare,
    (exploration_rate("epsilon"),),
    _needs_a_chain,
    source=Source(CHARACTERIZATION),
)
