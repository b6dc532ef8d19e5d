"""Worlds that differ in which action is best, and that cost regret to tell apart."""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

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

_LEAST_REST = 1e-4
"""Exclusive losses leave this chance, in the base world, that all are 0. It keeps KL accurate."""


class Visibility(NamedTuple):
    """All that the graph has to say about a set of candidates."""

    size: int
    own: float
    """The most candidates that one of them sees. An uncertain edge counts by its probability."""
    most_seen: float
    """The most that a node which always loses 1 sees."""
    safe_sees: float = 0


class Case(NamedTuple):
    """Some worlds, and what one round of one action costs and tells in each of them."""

    weight: float
    gap: float
    divergence: float


Action = list[Case]


class Stage(NamedTuple):
    """The means, and the inequality's parameters, for the rounds since the previous stage's end."""

    end: int
    low: float
    base: float
    high: float
    mu: float = 1.0
    nu: float = 1.0
    safe_loss: float = 1.0


@dataclass(frozen=True, eq=False)
class Worlds:
    """A world for each candidate, in which its loss has mean `low` and the others' `high`.

    The `safe` node loses `safe_loss`, and is best in one more world, where all candidates are
    `high`. The candidates' worlds share the other weight equally. Every other node loses 1.
    Divergences are from a world that is never drawn, in which all candidates have mean `base`.
    """

    form: Literal["forward", "backward"]
    candidates: Ints
    stages: tuple[Stage, ...]
    exclusive: bool = False
    """Whether at most one candidate loses in any round. If not, they lose independently."""
    safe: int | None = None
    safe_weight: float = 0.0
    hold: int = 1
    """With a switching cost or memory: the rounds for which each draw of the losses stands."""
    outside_looks: bool = False
    """With memory: whether only nodes that always lose 1 see a candidate."""

    def check(self, graph: FeedbackGraph, game: CertifiedGame) -> float:
        """The regret that these worlds, drawn by their weights, force on every learner."""
        return self.value(self.view(graph, game), game)

    def view(self, graph: FeedbackGraph, game: CertifiedGame) -> Visibility:
        among = members(graph, self.candidates)
        require(self.safe is None or not among[self.safe], "the safe node is no candidate")
        looped = graph.looped[among]
        # The proofs for held backward worlds let every candidate see itself.
        sees_itself = bool(looped.any()) or self._is_by_blocks
        shows_one_loss = self.hold <= game.memory  # That adversary does so whatever the edges.
        if shows_one_loss and not self.outside_looks:
            return Visibility(len(looped), sees_itself, 1)
        seen = seen_counts(graph, among)
        require((seen[among] == looped).all(), "no candidate sees another")
        require(self.safe is None or seen[self.safe] == 0, "the safe node sees no candidate")
        most_seen = 1 if shows_one_loss else int(seen[~among].max(initial=0))
        return Visibility(len(looped), sees_itself, most_seen)

    def value(self, view: Visibility, game: CertifiedGame) -> float:
        if self.form == "forward":
            return self._forward_value(view, game)
        left = spent = 0.0
        for stage, rounds, actions in self._from_the_end(view, game):
            (cost, told), (other_cost, other_told) = (
                _block(one, stage, self.hold) for one in actions
            )
            # With more than this left to lose, a look would be the better play.
            most = (other_cost - cost) / (other_told - told) if other_told > told else math.inf
            if self.hold > 1 and game.switching_cost and (most_told := max(told, other_told)):
                most = min(most, self._net_switching_cost(stage, view, game) / most_told)
            blocks = rounds // self.hold
            series = math.expm1(-blocks * told) / math.expm1(-told) if told else blocks
            left = min(cost * series + math.exp(-blocks * told) * min(left, most), most)
            spent += rounds * stage.nu
        return left - spent - MARGIN * len(self.stages) * (left + spent)

    def _forward_value(self, view: Visibility, game: CertifiedGame) -> float:
        """A term for each stage, from the action on which that term is least."""
        terms, price = [], 0.0
        for stage, rounds, actions in self._from_the_end(view, game):
            price += stage.mu * (1 + MARGIN)  # A nat counts in its own stage and every later one.
            if self.hold > 1:  # Looks can then count for more rounds than the stage has.
                is_dear = all(price * case.divergence <= case.gap for case in actions[-1])
                require(is_dear, "no look tells more than it costs")
            terms.append(min(_forward(action, stage.mu, rounds, price) for action in actions))
        return sum(terms)

    def actions(self, stage: Stage, view: Visibility, game: CertifiedGame) -> list[Action]:
        """A candidate, the safe node if there is one, and the other node that sees most."""
        count, own, most_seen, safe_sees = view
        low, high, safe, safe_weight = stage.low, stage.high, stage.safe_loss, self.safe_weight
        weight = (1 - safe_weight) / count
        if_best, if_not = (self._divergence(stage, *counts) for counts in ((1, 0), (0, 1)))
        own_low, own_high = (own * if_best, own * if_not) if own else (0.0, 0.0)
        safe_low, safe_high = (safe_sees * if_best, safe_sees * if_not) if safe_sees else (0.0, 0.0)
        # Over uncertain edges, a look counts as showing `seen` candidates with an equal chance.
        seen = math.ceil(most_seen)
        share = most_seen / (seen or 1) / self._rounds_a_look(low, view, game)
        with_low = share * self._divergence(stage, 1, seen - 1) if seen else 0.0
        all_high = share * self._divergence(stage, 0, seen) if seen < count or safe_weight else 0.0
        candidate = [
            Case(weight, 0.0, own_low),
            Case(weight * (count - 1), high - low, own_high),
            Case(safe_weight, high - safe, own_high),
        ]
        resting = [Case(weight * count, safe - low, safe_low), Case(safe_weight, 0.0, safe_high)]
        other = [
            Case(weight * seen, 1 - low, with_low),
            Case(weight * (count - seen), 1 - low, all_high),
            Case(safe_weight, 1 - safe, all_high),
        ]
        kinds = (candidate, other) if self.safe is None else (candidate, resting, other)
        return [[case for case in cases if case.weight] for cases in kinds]

    def _from_the_end(
        self, view: Visibility, game: CertifiedGame
    ) -> Iterator[tuple[Stage, int, list[Action]]]:
        self._require_sound(view, game)
        lengths = stage_lengths([stage.end for stage in self.stages], game, self.hold)
        later: list[float] = []
        for rounds, stage in zip(lengths[::-1], self.stages[::-1], strict=True):
            actions = self.actions(stage, view, game)
            told = [case.divergence for case in actions[-1]]
            if game.memory + self.outside_looks > 1 and self.hold == 1:
                # A look is paid for over rounds that may reach the next stage.
                require(all(map(operator.le, told, later)), "no stage tells less than one before")
            later = told
            yield stage, rounds, actions

    def _require_sound(self, view: Visibility, game: CertifiedGame) -> None:
        forward = self.form == "forward"
        require(forward or self.form == "backward", "its form is forward or backward")
        require(forward or self.safe is None, "a safe node goes with the forward form")
        require(0 <= self.safe_weight < 1, "its safe weight is a chance")
        require(self.outside_looks in (False, True), "outside_looks is true or false")
        if self.outside_looks:
            require(game.memory and self.hold == 1, "outside looks go with memory, and no hold")
            require(not view.own, "with outside looks, no candidate sees itself")
        if self._is_by_blocks:
            paid = game.switching_cost or self.hold <= game.longest_hold
            require(paid, "a switch pays for its hold")
            require(not self.exclusive, "held backward losses are independent")
        elif self.hold > 1:
            require(
                not game.memory and self.hold <= game.longest_hold, "a switch pays for its hold"
            )
            require(not view.own, "held forward losses have no self-loop")
            require(not self.exclusive or view.most_seen == view.size, "one look shows them all")
        for _, low, base, high, mu, nu, safe_loss in self.stages:
            require(0 <= low <= base <= high <= 1, "0 ≤ low ≤ base ≤ high ≤ 1")
            require_moderate(mu, nu, base or 1, self.safe_weight or 1)
            require(self.safe is not None or safe_loss == 1, "a safe loss has a safe node")
            most = high if self.safe_weight else 1
            require(low <= safe_loss <= most, "each world's best is best")
            if self.exclusive:
                total = (view.size - 1) * high + (high if self.safe_weight else low)
                require(total <= 1 - MARGIN, "exclusive means sum to less than 1")
                require(view.size * base <= 1 - _LEAST_REST, "the base means sum to below 0.9999")

    @property
    def _is_by_blocks(self) -> bool:
        """Whether each hold counts as one round of the backward form."""
        return self.hold > 1 and self.form == "backward"

    def _net_switching_cost(self, stage: Stage, view: Visibility, game: CertifiedGame) -> float:
        """c′: what a switch within a hold costs, less what the new action can save in it."""
        saved = (self.hold - 1) * (1 - stage.low if view.most_seen <= 1 else 1)
        net = game.switching_cost - saved * (1 + MARGIN)
        require(net > 0, "a switch pays for its hold")
        return net

    def _rounds_a_look(self, low: float, view: Visibility, game: CertifiedGame) -> float:
        """One look at the candidates costs as much as this many rounds of losing 1."""
        if self._is_by_blocks:
            return 1
        if game.memory:
            return game.memory + self.outside_looks
        if self.hold == 1 or view.most_seen == view.size or low == 1:
            return self.hold
        return min(self.hold, (2 + game.switching_cost - self.hold * low) / (2 * (1 - low)))

    def _divergence(self, stage: Stage, lows: int, highs: int) -> float:
        """KL, in the form's direction, between a world and the base on these many nodes."""
        base, down, up = stage.base, stage.low - stage.base, stage.high - stage.base
        term = _term if self.form == "forward" else _reverse_term
        total = 0.0
        for count, shift in ((lows, down), (highs, up)):
            if count:
                total += count * term(base, shift)
                total += 0 if self.exclusive else count * term(1 - base, -shift)
        if self.exclusive:
            total += term(1 - (lows + highs) * base, -(lows * down + highs * up))
        return total


def _forward(action: Action, mu: float, rounds: int, price: float) -> float:
    """A stage's term if this action is played throughout: −μ ln Σ π e^x, over its cases."""
    parts = [
        (c.weight, rounds * (price * c.divergence - c.gap * (1 - MARGIN)) / mu) for c in action
    ]
    top = max(power for _, power in parts)
    if top == math.inf:
        return -math.inf
    total = sum(weight * math.exp(power - top) for weight, power in parts)
    return -mu * (top + math.log(total) + MARGIN * (1 + abs(top)))


def _block(action: Action, stage: Stage, hold: int) -> tuple[float, float]:
    """γ and κ for one draw: the geometric mean of its regret plus ν, and its mean divergence."""
    cost = math.exp(sum(case.weight * math.log(case.gap + stage.nu) for case in action))
    return hold * cost, sum(case.weight * case.divergence for case in action)


def _term(chance: float, shift: float) -> float:
    """p ln(p/q) − p + q for q = `chance` and p = q + `shift`, accurate for a small shift too."""
    if chance <= 0:
        return math.inf if shift else 0.0
    x = shift / chance
    if abs(x) < 0.01:
        series = 1 / 2 - x * (
            1 / 6 - x * (1 / 12 - x * (1 / 20 - x * (1 / 30 - x * (1 / 42 - x / 56))))
        )
        return shift * x * series
    return chance * ((1 + x) * math.log1p(x) - x) if x > -1 else chance


def _reverse_term(chance: float, shift: float) -> float:
    # A chance that nearly cancels has lost its digits, and is taken for 0.
    return _term(chance + shift, -shift) if chance + shift > _LEAST_REST * chance else math.inf
