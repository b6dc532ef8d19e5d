"""The guard's account of regret, on which the guarantee rests. `docs/guard.md` has the proof.

X_i is an estimate of the regret against action i, less all that the guarantee allows so far. The
account keeps Σ exp(ηX_i) ≤ 1. The *reserve* is how far all X_i could rise together before that
fails. Nothing that the account is told, be it a distribution or a guess, can break this.
"""

import math
from typing import NamedTuple

import numpy as np

from fbtool.learners.algorithms.guarded.mixture import Mixture
from fbtool.learners.compilable import Nodes, compilable
from fbtool.learners.records import BASE, CHANCE
from fbtool.sparse import Floats

_COMMON, _AGE, _MEAN_BASE, _LEAST_BASE, _SURGE, _MARGIN = range(6)
_TINY = 1e-280


@compilable
class Account(NamedTuple):
    """During a plan, X_i = `excess[i]` + common − age · `bases[i]`.

    So a round changes the common part, the age, and the entries of the nodes that it sees.
    A plan splits the room of each X_i in two. Its entry of `excess` stays under a ceiling, and
    common − age · `bases[i]` stays under a margin, which is the same for all nodes.
    """

    rate: float
    allowance: float
    """r, the regret that the guarantee allows for each round."""
    excess: Floats
    bases: Floats
    """Each node's estimated loss in a round that does not see it."""
    ceilings: Floats
    """The most that each entry of `excess` may reach."""
    lent: Floats
    """The logarithms of the weights that the safe learner had when the account last read them."""
    totals: Floats
    """The common part and the age; Σ p_i b_i and the least b_i; the *surge*, which is the most by
    which the estimate of the loss paid can exceed Σ p_i b_i; and the margin."""

    def settle_up(self) -> float:
        """Make each entry of `excess` equal to X_i, and return the reserve."""
        totals, excess, highest, weight = self.totals, self.excess, -math.inf, 0.0
        for node in range(len(excess)):
            excess[node] += totals[_COMMON] - totals[_AGE] * self.bases[node]
            highest = max(highest, excess[node])
        totals[_COMMON] = totals[_AGE] = 0.0
        for node in range(len(excess)):
            weight += math.exp(self.rate * (excess[node] - highest))
        return -highest - math.log(weight) / self.rate

    def share_out(self, reserve: float, rooms: Floats) -> int:
        """Set how far each X_i may rise if all rise at once; return the node with the least room.

        What Σ exp(ηX_i) lacks of 1 is shared out, half of it evenly and half by weight.
        """
        rate, spare, tightest = self.rate, -math.expm1(-self.rate * reserve), 0
        for node in range(len(rooms)):
            weight = math.exp(rate * (self.excess[node] + reserve))
            limit = (1.0 - spare) * weight + spare * (weight + 1.0 / len(rooms)) / 2
            rooms[node] = math.log(max(limit, _TINY)) / rate - self.excess[node]
            if rooms[node] < rooms[tightest]:
                tightest = node
        return tightest

    def open_plan(self, mixture: Mixture, guesses: Floats, rooms: Floats) -> bool:
        """Prepare free rounds that draw from `mixture`; return whether one is affordable.

        The bases are the `guesses` at the losses. A look raises X_i by at most base/P, so a base
        is lowered where that would not fit in its room. Every P must be above 0.
        """
        totals, surge, least_room = self.totals, 0.0, math.inf
        for action in range(len(rooms)):
            least_room = min(least_room, rooms[action])
            if mixture.played[action] > 0.0:
                rise = 0.0
                for node in mixture.sees.of(action):
                    rise += mixture.played[node] / mixture.shown[node]
                surge = max(surge, rise)
        if not surge + 1.0 < least_room:
            return False
        totals[_SURGE], totals[_MEAN_BASE], totals[_LEAST_BASE] = surge, 0.0, 1.0
        # The margin covers one round, and a quarter of the room that is left lets the plan last.
        totals[_MARGIN] = surge + 1.0 + (least_room - surge - 1.0) / 4
        for node in range(len(rooms)):
            own_room = rooms[node] - totals[_MARGIN]
            self.ceilings[node] = self.excess[node] + own_room
            most = min(own_room * mixture.shown[node], 1.0)
            base = self.bases[node] = min(max(guesses[node], 0.0), most)
            totals[_MEAN_BASE] += mixture.played[node] * base
            totals[_LEAST_BASE] = min(totals[_LEAST_BASE], base)
        return True

    def affords_another(self, mixture: Mixture, last_action: int) -> bool:
        """Whether the plan covers one more round, whatever is drawn and whatever the losses are.

        The last round brought its nodes nearer to their ceilings, so their bases may have to fall.
        """
        totals = self.totals
        for node in mixture.sees.of(last_action):
            most = max(self.ceilings[node] - self.excess[node], 0.0) * mixture.shown[node]
            if self.bases[node] > most:
                cut, self.bases[node] = self.bases[node] - most, most
                self.excess[node] -= totals[_AGE] * cut
                totals[_MEAN_BASE] -= mixture.played[node] * cut
                totals[_LEAST_BASE] = min(totals[_LEAST_BASE], most)
        common = totals[_COMMON] + totals[_MEAN_BASE] + totals[_SURGE]
        return bool(common - (totals[_AGE] + 1.0) * totals[_LEAST_BASE] <= totals[_MARGIN])

    def book(self, mixture: Mixture, seen: Nodes, notes: Floats) -> None:
        """Charge a free round at its worst: each seen loss is 1 if paid, and 0 as a comparison."""
        paid, weights = self.totals[_MEAN_BASE], CHANCE + 2 * len(seen)
        for place in range(len(seen)):
            node = seen[place]
            chance, base = mixture.shown[node], self.bases[node]
            weight = mixture.played[node] / chance
            notes[CHANCE + 2 * place], notes[BASE + 2 * place] = chance, base
            notes[weights + place] = weight
            paid += weight * (1.0 - base)
            self.excess[node] += base / chance
        self.totals[_COMMON] += paid - self.allowance
        self.totals[_AGE] += 1.0

    def refund(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats) -> None:
        """Replace a free round's worst case by its losses. This can only lower each X_i."""
        weights = CHANCE + 2 * len(seen)
        for place in range(len(seen)):
            loss = notes[BASE + 2 * place] if math.isnan(sums[place]) else sums[place] / rounds
            self.totals[_COMMON] -= notes[weights + place] * (1.0 - loss)
            self.excess[seen[place]] -= loss / notes[CHANCE + 2 * place]

    def lend_weights(self, reserve: float, exponents: Floats) -> None:
        """Give the safe learner weights in proportion to exp(ηX_i)."""
        for node in range(len(exponents)):
            self.lent[node] = self.rate * (self.excess[node] + reserve)
            exponents[node] = -self.lent[node]

    def follow_weights(self, exponents: Floats, total_weight: float) -> None:
        """Move X as the safe learner's weights have moved, which does not lower the reserve."""
        log_total = math.log(total_weight)
        for node in range(len(exponents)):
            log_weight = -exponents[node] - log_total
            self.excess[node] += (log_weight - self.lent[node]) / self.rate
            self.lent[node] = log_weight

    def add_to_all(self, amount: float) -> None:
        self.totals[_COMMON] += amount


def new_account(count: int, rate: float, allowance: float, reserve: float) -> Account:
    excess = np.full(count, -reserve - math.log(count) / rate)
    bases, ceilings, lent = (np.zeros(count) for _ in range(3))
    return Account(rate, allowance, excess, bases, ceilings, lent, totals=np.zeros(6))
