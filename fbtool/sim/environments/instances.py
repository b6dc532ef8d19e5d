"""Loss sequences, described apart from any one run.

The built-in ones vary on a few `candidates`, and every other action always loses 1. That is Lemma
10's lifting: candidates that preserve observability make the game on the whole graph at least as
hard as the game on them alone.
"""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from fbtool.bounds.computed.worlds import Worlds
from fbtool.learners.compilable import Counts, counter
from fbtool.learners.draws import FOREVER
from fbtool.sim.environments import loss_processes
from fbtool.sim.environments.coins import Coins, coins
from fbtool.sim.environments.noise import clipped_means
from fbtool.sim.environments.sources import LossSource, tally
from fbtool.sparse import Floats, Ints

MOST_RECORDED_SWITCHES = 2**24
"""Tailored losses store 8 bytes for each switch. After this many, they alternate."""
_WINDOW_PER_ROOT = 1.5
"""Exponential weights tries a poor action about once in √T rounds, so reacting lasts that long."""
_GOLDEN = 0x9E3779B97F4A7C15
"""Multiples of this, modulo 2^64, spread more evenly than random numbers do."""
_DRAWS_PER_BINOMIAL = 16


class Instance(ABC):
    kind: str

    @abstractmethod
    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        """The losses of one run.

        `turn` is uniformly random for any one run, and goes up by one from run to run. So the
        hidden best action is uniform, and the runs spread evenly over the possibilities.
        """

    def steady_means(self, actions: int, turn: int) -> Floats | None:
        """Each action's mean loss in a run, if its rounds are independent and alike."""
        return None

    @property
    def name(self) -> str:
        return self.kind


@dataclass(frozen=True, eq=False)
class BuiltIn(Instance):
    candidates: Ints

    def candidate(self, turn: int) -> int:
        return int(self.candidates[turn % len(self.candidates)])


@dataclass(frozen=True, eq=False)
class Gap(BuiltIn):
    """Coins of mean 1/2 on the candidates, less by `gap` on one."""

    kind = "gap"
    gap: float

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.gap:.3g}"

    @property
    def period(self) -> int:
        """After so many turns, the means repeat."""
        return len(self.candidates)

    def start(self, actions: int, rounds: int, turn: int) -> Coins:
        return coins(self.means(actions, turn))

    def means(self, actions: int, turn: int) -> Floats:
        means = np.ones(actions)
        means[self.candidates] = 0.5
        means[self.candidate(turn)] -= self.gap
        return means

    def steady_means(self, actions: int, turn: int) -> Floats | None:
        return None if isinstance(self, ChangingGap | Lure) else self.means(actions, turn)


class ChangingGap(Gap):
    """A gap that passes to another candidate after a third of the rounds."""

    kind = "change"

    def start(self, actions: int, rounds: int, turn: int) -> Coins:
        return coins(self.means(actions, turn), self.means(actions, turn + 1), changes=rounds // 3)


class Lure(Gap):
    """One candidate looks perfect for a tenth of the rounds, and then another one is better.

    At first it loses 0 and all others 1. After that the losses are those of a `Gap`.
    """

    kind = "lure"

    def start(self, actions: int, rounds: int, turn: int) -> Coins:
        early = np.ones(actions)
        early[self.candidate(turn)] = 0
        return coins(early, self.means(actions, turn + 1), changes=rounds // 10)


class HiddenGap(Gap):
    """The first candidate has mean 1/2 ± `gap`, so the others' losses say nothing of the best."""

    kind, period = "hidden", 2

    def means(self, actions: int, turn: int) -> Floats:
        means = np.ones(actions)
        means[self.candidates] = 0.5
        means[self.candidates[0]] += self.gap if turn % 2 else -self.gap
        return means


@dataclass(frozen=True, eq=False)
class Alternating(BuiltIn):
    """Two candidates take turns to lose 1, so the one that is ahead always loses next.

    With `ends` they change places at those rounds instead, as `Scripted` describes.
    """

    kind = "alternate"
    ends: Counts = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    recording: bool = False

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        script = loss_processes.Scripted(self.ends, self.recording, counter())
        pair = self.candidate(turn), self.candidate(turn + 1)
        return tally(script, actions, pair, FOREVER)


class Tailored(Alternating):
    """Losses made for one learner: whatever it played in a rehearsal loses 1.

    The rehearsal is a whole game with random numbers of its own. So the losses are fixed before
    the real game, and are oblivious. A deterministic learner repeats its play, and loses 1 in every
    round, while the better of the two candidates loses T/2 at most. `play_job` plays the rehearsal.
    """

    kind = "tailored"

    def recorder(self, rounds: int) -> Alternating:
        """The losses for a rehearsal, which leaves the script in their `ends`."""
        blank = np.zeros(min(rounds, MOST_RECORDED_SWITCHES) + 1, dtype=np.int64)
        return Alternating(self.candidates, blank, recording=True)


class Reacting(BuiltIn):
    """Losses on two candidates that follow past choices, as fraud moves from where it is sought."""

    kind = "reacting"

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        ambush = loss_processes.Ambush(math.ceil(_WINDOW_PER_ROOT * math.sqrt(rounds)), counter())
        return tally(ambush, actions, (self.candidate(turn), self.candidate(turn + 1)), FOREVER)


class RandomWalk(BuiltIn):
    """The multi-scale random walk: Algorithm 5 on two arms, and Dekel et al.'s form on more."""

    kind = "mrw"

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        arms, rounds = self.candidates, max(rounds, 2)
        sigma = 1 / (9 * math.log2(rounds))
        gap = sigma * (len(arms) / rounds) ** (1 / 3)
        shifted, shift = self.candidate(turn), -gap
        if len(arms) == 2:
            shifted, shift = arms[1], gap if turn % 2 else -gap
        return tally(loss_processes.Walk(sigma, shift, np.zeros(65)), actions, (arms, shifted))


class Tied(BuiltIn):
    """Fair coins on every node, tied in fours so that the best of them gains most."""

    kind = "hardest"

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        return tally(loss_processes.OpposedCoins(np.zeros(actions)), actions)


@dataclass(frozen=True, eq=False)
class CertifiedWorlds(BuiltIn):
    """The worlds of a computed lower bound's certificate, each in its share of the turns."""

    kind = "hardest"
    worlds: Worlds

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        worlds, candidates = self.worlds, self.candidates
        drawn = (turn * _GOLDEN % 2**64 >> 11) / 2**53 / (1 - worlds.safe_weight)
        levels = np.ones((len(worlds.stages), actions))
        for means, stage in zip(levels, worlds.stages, strict=True):
            means[candidates] = stage.high
            if drawn < 1:
                means[candidates[int(drawn * len(candidates))]] = stage.low
            if worlds.safe is not None:
                means[worlds.safe] = stage.safe_loss
        independent = coins(*levels, changes=[stage.end for stage in worlds.stages[:-1]])
        if not worlds.exclusive:
            return independent
        process = loss_processes.ExclusiveCoins(
            levels.take(candidates, 1), independent.ends, counter()
        )
        return tally(process, actions, candidates.tolist(), FOREVER)


@dataclass(frozen=True, eq=False)
class LossTable(Instance):
    """The user's own losses, a row a round."""

    kind = "table"
    losses: Floats

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        return tally(loss_processes.Rows(self.losses), actions)


class Stationary(Instance):
    """The user's own distribution of losses, from which each round is drawn independently."""

    means: Floats

    def steady_means(self, actions: int, turn: int) -> Floats:
        return self.means


@dataclass(frozen=True, eq=False)
class Bernoulli(Stationary):
    kind = "means"
    means: Floats

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        return coins(self.means)


@dataclass(frozen=True, eq=False)
class Gaussian(Stationary):
    """Clipped normal losses around `centres`. A deviation of 0 makes them constant."""

    centres: Floats
    deviation: float

    @property
    def name(self) -> str:
        return "gaussian" if self.deviation else "constant"

    @functools.cached_property
    def means(self) -> Floats:  # type: ignore[override]
        return clipped_means(self.centres, self.deviation)

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        process = loss_processes.ClippedNormals(self.centres, self.deviation)
        return tally(process, actions, longest=FOREVER)


@dataclass(frozen=True, eq=False)
class Resampled(Stationary):
    """Each round is any row of a table, with equal chance."""

    kind = "resampled table"
    table: Floats

    @functools.cached_property
    def means(self) -> Floats:  # type: ignore[override]
        return np.asarray(self.table.mean(axis=0))

    def start(self, actions: int, rounds: int, turn: int) -> LossSource:
        rows = loss_processes.DrawnRows(self.table, _DRAWS_PER_BINOMIAL * len(self.table))
        return tally(rows, actions, longest=FOREVER)


def mean_least_losses(
    plays: Sequence[tuple[Gap, int]], actions: int, rounds: int, rng: Generator
) -> Floats:
    """For each instance and turn, an unbiased estimate of the best action's loss, from fresh draws.

    The best action's loss does not depend on the learner, so this may stand in for it in a mean.
    """
    stretches = [_stretches(gap, actions, rounds, turn % gap.period) for gap, turn in plays]
    lengths, means = (np.array(part) for part in zip(*stretches, strict=True))
    means = means[..., (means < 1).any(axis=(0, 1))]  # Only these actions can be best.
    draws = max(1, min(16, 256 // means.shape[-1]))
    # Draws of one law stand together, so NumPy sets up its sampler once for them.
    totals = rng.binomial(lengths[..., None, None], means[..., None], (*means.shape, draws)).sum(1)
    # The draws of the action that is best on average are a control variate of known mean.
    averages = (lengths[..., None] * means).sum(axis=1)
    leads = totals[np.arange(len(plays)), averages.argmin(axis=1)] - totals.min(axis=1)
    least: Floats = averages.min(axis=1) - leads.mean(axis=1)
    return least


@functools.lru_cache(maxsize=256)
def _stretches(gap: Gap, actions: int, rounds: int, turn: int) -> tuple[Ints, Floats]:
    """The rounds before and after the means change, and the means in each."""
    source = gap.start(actions, rounds, turn)
    early = min(source.ends[0], rounds)
    return np.array([early, rounds - early]), source.levels[[0, -1]]
