"""Good numbers for a certificate, given how many candidates it has and how they are seen.

Every gap starts small and widens. A learner can then neither settle early, when that is dear, nor
wait for free. The schedules are the best ones for large T, in closed form. A number called fitted
was chosen by trial. None of them affects the truth of a bound, which the checker alone gives.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from fbtool.bounds.computed.game import CertifiedGame
from fbtool.bounds.computed.walk import GaussianWalk, WalkStage
from fbtool.bounds.computed.worlds import Stage, Visibility, Worlds
from fbtool.errors import FbtoolError
from fbtool.sparse import Floats

_STAGES = 24
"""Stages approximate a gap that widens smoothly."""
_FINE_STAGES = 96
"""These gain up to 2%. They are for schedules that need little search, where they cost little."""
_ROUNDS_A_STAGE = 24
"""Short games get few stages, so that the tests can find their best learner exactly."""
_WIDEST_GAP, _WIDEST_BACKWARD_GAP = 0.55, 0.7
"""Past these, `low` is so near 0 that a look tells far more than the squared gap suggests."""
_SAFE_WEIGHTS = {1: 0.5, 2: 0.18}
"""The weight of the safe node's world, by the number of candidates. The second is fitted."""
_BASE = 1 / 3
"""At a mean of p a look costs 1 − p and tells 1/(2p(1 − p)). The ratio is greatest at 1/3."""
_NOBODY = np.zeros(0, dtype=np.int64)

Made = TypeVar("Made")


class Scored(NamedTuple, Generic[Made]):
    value: float
    certificate: Made | None


@lru_cache(maxsize=512)
def forward_worlds(
    view: Visibility,
    game: CertifiedGame,
    most_stages: int = _FINE_STAGES,
    exclusive: bool = False,
    with_safe: bool = False,
    outside_looks: bool = False,
) -> Scored[Worlds]:
    """Loopless candidates. μ comes from the regret of one look, divided by its information."""
    count, seen = view.size, view.most_seen
    hold = game.longest_hold if game.switching_cost else 1
    safe_weight = _SAFE_WEIGHTS[count] if with_safe else 0.0
    safe = 0 if with_safe else None
    draft = Worlds("forward", _NOBODY, (), exclusive, safe, safe_weight, hold, outside_looks)
    rounds, arms = game.horizon - game.memory, max(count, 2)
    # The base lies where it is equally far from all worlds.
    share = max(2, count - seen + 1) / (2 * count) if exclusive else 1 / max(seen, 2)

    def means(gap: float) -> Stage:
        base = max(_BASE, gap * (1 - share))
        if exclusive:  # Some candidate nearly always loses; the checker wants 1e-4 left over.
            base = (1 - max(2e-4, gap * (share * count - 1) + 1e-9)) / count
        high = base + gap * share
        low = max(base - gap * (1 - share), 0.0)
        return Stage(0, low, base, high, safe_loss=(low + high) / 2 if with_safe else 1.0)

    def price(stage: Stage) -> float:
        looks, spare = draft.actions(stage, view, game)[-1], stage.high - stage.low
        spare *= 1 - 1 / arms if count > 1 else 1 / 4
        return min((look.gap - spare) / look.divergence for look in looks)

    def balanced(stage: Stage, length: int) -> Stage:
        gap = stage.high - stage.low
        place = _balance(count, safe_weight, length * gap / stage.mu)
        return stage._replace(safe_loss=min(stage.low + place * gap, stage.high))

    def build() -> Worlds:
        if not seen:  # Nothing can be learned, so the gap is 1 and information is priced out.
            stage = Stage(rounds // hold * hold, 0.0, 0.5, 1.0, 1e4 * rounds)
            return replace(draft, stages=(balanced(stage, stage.end) if with_safe else stage,))
        # The price falls as 1/gap², so any small gap gives its constant.
        scale = price(means(1e-3)) * 1e-6 * (2 if count == 1 else 1) / rounds
        steps = max(1, min(most_stages, rounds // _ROUNDS_A_STAGE))
        widest, spans = _WIDEST_GAP / (count / 2 if exclusive else 1), _lengths(arms, steps)
        first = min((scale * sum(spans)) ** (1 / 3), widest)
        # The stages whose gap would be wider than that join the last one whose gap is not.
        last = int(steps * (1 - first / widest))
        ends = _ends([*spans[:last], sum(spans[last:])], rounds, hold)
        drafts = [means(first / (1 - step / steps)) for step in ends]
        prices, lengths = [*map(price, drafts), 0.0], np.diff([0, *ends.values()]).tolist()
        stages = [
            stage._replace(end=end, mu=prices[place] - prices[place + 1])
            for place, (stage, end) in enumerate(zip(drafts, ends.values(), strict=True))
        ]
        return replace(draft, stages=tuple(map(balanced, stages, lengths) if with_safe else stages))

    return climb(build, lambda worlds: worlds.value(view, game))


def _lengths(arms: int, steps: int) -> list[float]:
    """How long each stage lasts if the first has gap 1 and a price of 1 for a unit of information.

    With z falling evenly from 1, a stage has gap 1/z and price z². It lasts until the chance of a
    wrong guess is in proportion to z. The fitted 0.46 takes that chance about half a step on.
    """
    lengths = []
    for left in range(steps, 0, -1):
        wrong = (1 - 1 / arms) * (1 - 0.46 / steps) * left / steps
        stake = math.log((arms - 1) * (1 - wrong) / wrong)
        lengths.append(stake * (2 * left - 1) * left / steps**3)
    return lengths


def _ends(lengths: Sequence[float], rounds: int, hold: int = 1) -> dict[int, int]:
    """By its place, the last round of each stage that keeps a round when all are scaled to fit."""
    totals, holds = list(accumulate(lengths)), rounds // hold
    ends = [*(min(round(holds * total / totals[-1]), holds) for total in totals[:-1]), holds]
    spans = enumerate(zip([0, *ends], ends, strict=False))
    return {place: end * hold for place, (start, end) in spans if end > start}


def _balance(count: int, safe_weight: float, stake: float) -> float:
    """Where, from low (0) to high (1), the safe node is as good a guess as a candidate."""
    weight, missed = (1 - safe_weight) / count, math.exp(-min(stake, 50))
    linear = weight * (1 + (count - 1) * missed) - safe_weight
    root = math.sqrt(linear**2 + 4 * count * weight * safe_weight * missed)
    return min(max(-math.log(max((linear + root) / (2 * count * weight), missed)) / stake, 0), 1)


def _tight_nu(count: int, wrong: Floats) -> Floats:
    """The ν, over the gap, at which the backward form is tight for this chance of a wrong guess."""
    return 1 / ((count - 1) * (1 - wrong) / wrong - 1)


def _capped_lengths(count: int, steps: int) -> tuple[list[float], list[float]]:
    """`_lengths` for the backward form, in which a stage's price caps what is left; and each ν."""
    z = np.arange(steps, 0, -1) / steps
    nu = _tight_nu(count, (1 - 1 / count) * (z - 0.5 / steps))
    lengths = -np.diff(z**2, append=0) * z / ((1 + nu) * (nu / (1 + nu)) ** (1 / count))
    return lengths.tolist(), nu.tolist()


@lru_cache(maxsize=256)
def backward_worlds(
    view: Visibility, game: CertifiedGame, steps: int = _FINE_STAGES, outside_looks: bool = False
) -> Scored[Worlds]:
    """Many candidates. Each stage's ν is tight for a chance of a wrong guess that falls evenly."""
    rounds, (count, own, seen, _) = game.horizon - game.memory, view
    shares = np.arange(steps, 0, -1) / steps
    # The chance of a wrong guess near the end of each stage, and in its middle.
    edges, wrong = ((1 - 1 / count) * (shares - shift / steps) for shift in (0.9, 0.5))

    def nats(wrong: Floats) -> Floats:
        """What must be known of each candidate, on average, to guess as well as that."""
        odds = count * (1 - wrong), wrong * count / (count - 1)
        return -(np.log(odds[0]) + (count - 1) * np.log(odds[1])) / count

    # At the base 1/3 a look costs 2/3, and tells 9/4 of the squared shift.
    lengths = np.array(_capped_lengths(count, steps)[0])
    price = 8 / 27 * (game.memory + outside_looks or 1) * count**2 / (count - 1) / (seen or 1)
    gaps = (price * lengths.sum() / rounds) ** (1 / 3) / shares
    if own:  # Resting tells too, and that may call for narrower gaps than looks do.
        own_lengths = wrong**2 * np.diff(nats(edges), prepend=0)
        own_gaps = (
            math.sqrt(own_lengths.sum() / rounds / own * count**2 / (2 * (count - 1))) / wrong
        )
        lengths, gaps = own_lengths, np.minimum(own_gaps, gaps if seen > own else 1)

    def build(log_gap: float) -> Worlds:
        ends = _ends(lengths.tolist(), rounds)
        widths = np.minimum(gaps[list(ends)] * math.exp(log_gap), _WIDEST_BACKWARD_GAP)
        chances = wrong[list(ends)]
        if own:
            told = 2 * own * widths**2 * (count - 1) / count**2 * np.diff([0, *ends.values()])
            known = np.interp(told.cumsum() - told / 2, nats(wrong), wrong)
            chances = np.maximum(known, chances * (own_gaps[0] > 2 * gaps[0]))
        stages = []
        for end, gap, size in zip(
            ends.values(), widths.tolist(), _tight_nu(count, chances).tolist(), strict=True
        ):
            # The mean over the worlds is the base, which is then as near to them as can be.
            high = min(max(1 / 2 if own else _BASE, 1.1 * gap) + gap / count, 0.95)
            stages.append(Stage(end, high - gap, high - gap / count, high, nu=size * gap))
        return Worlds("backward", _NOBODY, tuple(stages), outside_looks=outside_looks)

    # The closed form needs adjusting only for wide gaps, or where looks set them.
    is_rough = gaps[0] > 0.1 or (own and gaps[0] < own_gaps[0])
    return climb(build, lambda worlds: worlds.value(view, game), [0.0], [0.2], int(is_rough))


def held_worlds(
    view: Visibility, game: CertifiedGame, hold: int, steps: int = _STAGES
) -> Scored[Worlds]:
    """With memory: the oblivious worlds for fewer rounds, with each draw held."""
    return climb(lambda: _held(view, game, hold, steps), lambda worlds: worlds.value(view, game))


@lru_cache(maxsize=256)
def high_held_worlds(view: Visibility, game: CertifiedGame, steps: int = _STAGES) -> Scored[Worlds]:
    """With a switching cost: held draws of high losses, among which a switch seldom saves much."""

    def build(log_rest: float, log_net: float, log_gap: float) -> Worlds:
        # 1 − `low`, and the share of c that is left once a switch's saving is taken off.
        rest, net = 0.25 * math.exp(log_rest), 0.15 * math.exp(log_net)
        saving = rest if view.most_seen <= 1 else 1
        worlds = _held(view, game, 1 + int(max(1 - net, 0) * game.switching_cost / saving), steps)
        # The oblivious gaps suit losses of deviation 1/2.
        scale, stages = 2 * math.sqrt(rest * max(1 - rest, 0)) * math.exp(log_gap), []
        for end, low, _, high, _, nu, _ in worlds.stages:
            gap = min((high - low) * scale, 0.7 * rest)
            base, nu = 1 - rest + gap * (1 - 1 / view.size), nu * gap / (high - low)
            stages.append(Stage(end, 1 - rest, base, 1 - rest + gap, nu=nu))
        return replace(worlds, stages=tuple(stages))

    start = [0.0 if view.most_seen <= 1 else math.log(2), 0.0, 0.0]
    sweeps = 2 if steps == _STAGES else 0
    return climb(build, lambda worlds: worlds.value(view, game), start, [0.3, 0.6, 0.15], sweeps)


def _held(view: Visibility, game: CertifiedGame, hold: int, steps: int) -> Worlds:
    draws = (game.horizon - game.memory) // hold
    worlds = draws and backward_worlds(view, CertifiedGame(draws), steps).certificate
    if not worlds:
        raise FbtoolError("the horizon is shorter than a hold")
    stages = tuple(stage._replace(end=stage.end * hold) for stage in worlds.stages)
    return replace(worlds, stages=stages, hold=hold)


@lru_cache(maxsize=256)
def tuned_walk(
    count: int, most_seen: int, game: CertifiedGame, sweeps: int = 3
) -> Scored[GaussianWalk]:
    """The powers here follow from the proof, and the factors are fitted."""
    # With memory m each step is held for m rounds, and a change of action then costs about 1/2.
    hold, cost = game.memory or 1, 1 / 2 if game.memory else max(game.switching_cost, 1e-20)
    rounds, overseen = max((game.horizon - game.memory) // hold, 1), most_seen > 1
    size = max(rounds / cost / (count / 2) ** 0.5, 2)
    # A new stage forgets the walk so far but costs two switches, so a short game has few.
    stage_count = min(round(size**0.25), _STAGES)
    lengths, nus = _capped_lengths(count, stage_count)
    # A switch tells levels² times the square of gap/spread. This is the logarithm in the rate.
    levels = max(math.log(rounds * size**-0.2 / cost**0.2) / 3.6, 1)
    # A round on an overseer must cost as much as the switches that would tell the same. So it
    # loses `spare` more than any candidate, and each candidate has `noise`, in spreads, of its own.
    dear = cost * most_seen / 2 / levels**2
    spare = min(0.5 * dear**0.5, 1 / 3) if overseen else 0.0
    top = 0.72 if game.memory else 1 - spare
    noise = math.sqrt(dear / spare) if overseen else 0.0
    total = math.hypot(1, noise)
    # The first stage's gap/spread, at which paying to learn costs as much as not learning.
    price = cost / levels**2 * count
    first = (price * total * sum(lengths) / ((1 - spare) * rounds)) ** (1 / 3)
    ends = _ends(lengths, rounds)

    def build(
        log_gap: float, log_spread: float, log_decay: float, log_noise: float = 0
    ) -> GaussianWalk:
        ratio, stages = first * math.exp(log_gap), []
        decay = math.exp(log_decay) * ratio / total * (1 - spare) * math.log(count + 1) / cost / 15
        for place, end in ends.items():
            progress = place / stage_count
            own = ratio / (1 - progress)
            # A wide walk hides more, and is clipped more. The gap must stay below top / 4.
            spread = math.exp(log_spread) * 0.16 * (own / total) ** (-1 / 3) / total
            spread = min(spread, 0.15 / own)
            own_noise = spread * noise * math.exp(log_noise)
            # A late stage is short, so its walk must forget sooner to keep its variance down.
            own_decay = decay / (1 - progress) ** 0.55
            nu = nus[place] * 0.4 * math.exp(1.2 * progress)
            stages.append(WalkStage(end * hold, own * spread, spread, own_decay, own_noise, nu))
        return GaussianWalk(_NOBODY, tuple(stages), top, hold)

    steps = [0.08, 0.3, 0.5, 0.08][: 3 + overseen]
    start = [0.0] * len(steps)
    return climb(build, lambda walk: walk.value(count, most_seen, game), start, steps, sweeps)


def climb(
    build: Callable[..., Made],
    value: Callable[[Made], float],
    start: Sequence[float] = (),
    steps: Sequence[float] = (),
    sweeps: int = 0,
) -> Scored[Made]:
    """Compass search: follow each coordinate while that helps, then halve the steps."""

    def attempt(point: Sequence[float]) -> Scored[Made]:
        try:
            made = build(*point)
            return Scored(value(made), made)
        except (FbtoolError, ZeroDivisionError):  # The point lies outside what the proof allows.
            return Scored(-math.inf, None)

    point, best = start, attempt(start)
    for sweep in range(sweeps):
        for axis, step in enumerate(steps):
            for move in (step / 2**sweep, -step / 2**sweep):
                origin = point
                for _ in range(12):
                    moved = [*point[:axis], point[axis] + move, *point[axis + 1 :]]
                    tried = attempt(moved)
                    if not tried.value > best.value + 1e-4 * abs(tried.value):
                        break
                    point, best = moved, tried
                if point is not origin:
                    break
    return best
