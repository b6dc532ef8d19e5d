"""Loss sequences, described apart from any one run. Off its candidates, each has loss 1.

That is Lemma 10's lifting: candidates that preserve observability make the game on the whole
graph at least as hard as the game on them alone.

`start` takes a `turn` that is uniformly random for any one run, and goes up by one from run to
run. So the hidden best action is uniform, and the runs spread evenly over the possibilities.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from fbtool.learners.compilable import Counts
from fbtool.sim.environments import sources
from fbtool.sim.environments.noisy import Gaussian
from fbtool.sim.environments.reacting import Reacting
from fbtool.sim.environments.resampling import Resampled
from fbtool.sim.environments.scripted import Scripted, scripted
from fbtool.sparse import Floats, Ints

MOST_RECORDED_SWITCHES = 2**24
"""Tailored losses store 8 bytes for each switch. After this many, they alternate."""


@dataclass(frozen=True, eq=False)
class Gap:
    """Coins of mean 1/2 on the candidates, less by `gap` on one."""

    candidates: Ints
    gap: float

    @property
    def period(self) -> int:
        """After so many turns, the means repeat."""
        return len(self.candidates)

    def start(self, actions: int, rounds: int, turn: int) -> sources.Coins:
        return sources.coins(self.means(actions, turn))

    def means(self, actions: int, turn: int) -> Floats:
        means = np.ones(actions)
        means[self.candidates] = 0.5
        means[self.candidates[turn % len(self.candidates)]] -= self.gap
        return means

    def __str__(self) -> str:
        return f"gap:{self.gap:.3g}"


class ChangingGap(Gap):
    """A gap that passes to another candidate after a third of the rounds."""

    def start(self, actions: int, rounds: int, turn: int) -> sources.Coins:
        return sources.coins(self.means(actions, turn), self.means(actions, turn + 1), rounds // 3)

    def __str__(self) -> str:
        return f"change:{self.gap:.3g}"


class Lure(Gap):
    """One candidate looks perfect for a tenth of the rounds, and then another one is better.

    At first it loses 0 and all others 1. After that the losses are those of a `Gap`.
    """

    def start(self, actions: int, rounds: int, turn: int) -> sources.Coins:
        early = np.ones(actions)
        early[self.candidates[turn % len(self.candidates)]] = 0
        return sources.coins(early, self.means(actions, turn + 1), rounds // 10)

    def __str__(self) -> str:
        return f"lure:{self.gap:.3g}"


class HiddenGap(Gap):
    """The first candidate has mean 1/2 ± `gap`, so the others' losses say nothing of the best."""

    @property
    def period(self) -> int:
        return 2

    def means(self, actions: int, turn: int) -> Floats:
        means = np.ones(actions)
        means[self.candidates] = 0.5
        means[self.candidates[0]] += self.gap if turn % 2 else -self.gap
        return means

    def __str__(self) -> str:
        return f"hidden:{self.gap:.3g}"


@dataclass(frozen=True, eq=False)
class Alternating:
    """Two candidates take turns to lose 1, so the one that is ahead always loses next.

    With `ends` they change places at those rounds instead, as `Scripted` describes.
    """

    candidates: Ints
    ends: Counts = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    recording: bool = False

    def start(self, actions: int, rounds: int, turn: int) -> Scripted:
        first, second = (self.candidates[(turn + step) % len(self.candidates)] for step in (0, 1))
        return scripted((first, second), self.ends, self.recording)

    def __str__(self) -> str:
        return "alternate"


class Tailored(Alternating):
    """Losses made for one learner: whatever it played in a rehearsal loses 1.

    The rehearsal is a whole game with random numbers of its own. So the losses are fixed before
    the real game, and are oblivious. A deterministic learner repeats its play, and loses 1 in every
    round, while the better of the two candidates loses T/2 at most. `run_job` plays the rehearsal.
    """

    def recorder(self, rounds: int) -> Alternating:
        """The losses for a rehearsal, which leaves the script in their `ends`."""
        blank = np.zeros(min(rounds, MOST_RECORDED_SWITCHES) + 1, dtype=np.int64)
        return Alternating(self.candidates, blank, recording=True)

    def __str__(self) -> str:
        return "tailored"


@dataclass(frozen=True, eq=False)
class RandomWalk:
    """The multi-scale random walk: Algorithm 5 on two arms, and Dekel et al.'s form on more."""

    candidates: Ints

    def start(self, actions: int, rounds: int, turn: int) -> sources.Walk:
        arms, rounds = self.candidates, max(rounds, 2)
        sigma = 1 / (9 * math.log2(rounds))
        gap = sigma * (len(arms) / rounds) ** (1 / 3)
        if len(arms) == 2:
            return sources.walk(actions, arms, arms[1], gap if turn % 2 else -gap, sigma)
        return sources.walk(actions, arms, arms[turn % len(arms)], -gap, sigma)

    def __str__(self) -> str:
        return "mrw"


@dataclass(frozen=True, eq=False)
class Tied:
    """Fair coins on every node, tied in fours so that the best of them gains most."""

    candidates: Ints

    def start(self, actions: int, rounds: int, turn: int) -> sources.Source:
        return sources.tied_coins(actions)

    def __str__(self) -> str:
        return "hardest"


@dataclass(frozen=True, eq=False)
class LossTable:
    """The user's own losses, a row a round."""

    losses: Floats

    def start(self, actions: int, rounds: int, turn: int) -> sources.Rows:
        return sources.rows(self.losses)

    def __str__(self) -> str:
        return "table"


@dataclass(frozen=True, eq=False)
class Bernoulli:
    """Independent coins with the user's own means."""

    means: Floats

    def start(self, actions: int, rounds: int, turn: int) -> sources.Coins:
        return sources.coins(self.means)

    def __str__(self) -> str:
        return "means"


Instance = (
    Gap | Alternating | RandomWalk | Tied | LossTable | Resampled | Bernoulli | Gaussian | Reacting
)


def steady_means(losses: object, actions: int, turn: int) -> Floats | None:
    """Each action's mean loss in a run, if its rounds are independent and alike."""
    if isinstance(losses, Bernoulli | Gaussian | Resampled):
        return losses.means
    return losses.means(actions, turn) if type(losses) is Gap or type(losses) is HiddenGap else None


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
    coins = gap.start(actions, rounds, turn)
    early = rounds if coins.change < 0 else coins.change
    return np.array([early, rounds - early]), np.array([coins.means, coins.later_means])
