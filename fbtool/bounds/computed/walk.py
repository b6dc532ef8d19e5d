"""A Gaussian walk under all the losses, which hides the best action between switches."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from fbtool.bounds.computed.game import (
    MARGIN,
    CertifiedGame,
    members,
    require,
    require_moderate,
    stage_lengths,
)
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints
from fbtool.structure.numbers import seen_counts


class WalkStage(NamedTuple):
    """A walk of its own, for the rounds since the previous stage's end."""

    end: int
    gap: float
    spread: float
    """The walk's standard deviation."""
    decay: float
    """The walk forgets its past over about 1 / `decay` rounds."""
    noise: float = 0.0
    """The standard deviation of each candidate's own noise."""
    nu: float = 1.0

    def information(self) -> tuple[float, float, float]:
        """The most nats that a switch tells, and a round; and the squared correlations' sum."""
        widest = math.hypot(self.decay, 2)
        mean_inverse = 1 / _arithmetic_geometric_mean(self.decay, widest)
        scale = mean_inverse * (self.gap / self.spread) ** 2 / 2
        per_switch = scale * (mean_inverse - 1 / (2 * widest))
        return per_switch, scale * self.decay, 1 / (self.decay * widest * mean_inverse**2)

    def unclipped(self, top: float, margin: float) -> float:
        """The chance that walk + noise is this many gaps away from both ends of [0, `top`]."""
        deviation = math.hypot(self.spread, self.noise)
        return math.erf((top / 2 - margin * self.gap) / deviation / math.sqrt(2))


@dataclass(frozen=True, eq=False)
class GaussianWalk:
    """Each candidate loses walk + noise, less `gap` for one of them, clipped to [0, `top`].

    Every other node loses 1. With memory the clip is to [0, 1], and the losses are scaled by `top`.
    """

    candidates: Ints
    stages: tuple[WalkStage, ...]
    top: float = 1.0
    hold: int = 1
    """With memory: the rounds for which each step of the walk stands."""

    def check(self, graph: FeedbackGraph, game: CertifiedGame) -> float:
        """The regret that this walk forces on every learner."""
        among = members(graph, self.candidates)
        if game.memory:  # Its adversary shows one loss at a time, whatever the edges.
            return self.value(len(self.candidates), 1, game)
        seen = seen_counts(graph, among)
        require(seen[among].max() <= 1, "no candidate sees two")
        return self.value(len(self.candidates), int(seen.max()), game)

    def value(self, count: int, most_seen: int, game: CertifiedGame) -> float:
        """The bound, given the number of candidates and the most that any node sees."""
        require(0 < self.top <= 1, "0 < top ≤ 1")
        require(self.hold <= max(game.memory, 1), "its hold is 1 to m")
        lengths = stage_lengths([stage.end for stage in self.stages], game, self.hold)
        steps = [length // self.hold for length in lengths]
        if not game.memory:
            return self._with_switches(steps, count, most_seen, game.switching_cost, self.top)
        cost, scale = game.memory * (1 - self.top), self.hold * self.top
        return scale * self._with_switches(steps, count, 1, cost / scale, 1.0) - cost

    def _with_switches(
        self, steps: list[int], count: int, most_seen: int, cost: float, top: float
    ) -> float:
        left = variance = spent = 0.0
        for rounds, stage in zip(steps[::-1], self.stages[::-1], strict=True):
            _, gap, spread, decay, noise, nu = stage
            require_moderate(gap, spread, decay, nu, self.top)
            require(4 * gap < top and 0 <= noise < 1e30, "its gap is below top / 4, its noise ≥ 0")
            per_switch, per_round, correlations = stage.information()
            # With more than this left to lose, a switch or an overseer would be worth its price.
            most = cost * count / (2 * per_switch)
            if most_seen > 1:
                most = min(most, (1 - top) * 2 * (noise / gap) ** 2 * count / most_seen)
            chance = stage.unclipped(top, 1 + 1 / count)
            stake = gap * (1 + nu) * (nu / (1 + nu)) ** (1 / count)
            mean = left + rounds * stake * chance
            variance += rounds * stake**2 * chance * (1 - chance) * correlations
            capped = (most + mean - math.sqrt((most - mean) ** 2 + variance)) / 2
            free = (2 * per_switch + per_round * rounds) / count
            left = math.exp(-free) * max(capped - MARGIN * (most + mean), 0.0)
            spent += nu * rounds * gap * stage.unclipped(top, 0)
        return left - spent * (1 + MARGIN)


def _arithmetic_geometric_mean(low: float, high: float) -> float:
    while high - low > 1e-15 * high:
        low, high = math.sqrt(low * high), (low + high) / 2
    return low
