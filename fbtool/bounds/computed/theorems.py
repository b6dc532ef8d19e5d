"""The computed lower bounds as rows of the table."""

import decimal
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import sympy

from fbtool.bounds.bound import Bound
from fbtool.bounds.computed.certificate import Certificate, to_document
from fbtool.bounds.computed.coins import TiedCoins
from fbtool.bounds.computed.game import CertifiedGame
from fbtool.bounds.computed.search import find_two_phases, find_walk, find_worlds
from fbtool.bounds.computed.uncertain_search import find_uncertain_worlds
from fbtool.bounds.computed.uncertain_worlds import WorldsWithCoins
from fbtool.bounds.computed.worlds import Term, Worlds
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.sources import FBTOOL, Source
from fbtool.bounds.symbols import T
from fbtool.bounds.theorem import Adversary, Theorem, has_loopless, is_learnable, is_looped
from fbtool.structure.classes import GraphClass
from fbtool.structure.survey import Structure

Proof = tuple[Certificate, float]

_PROOFS: WeakKeyDictionary[Structure, dict[tuple[str, CertifiedGame], Proof | None]] = (
    WeakKeyDictionary()
)
"""So that the columns which inherit a bound share one search."""
_FOUR_DIGITS = decimal.Context(prec=4, rounding=decimal.ROUND_FLOOR)

_FINDERS: dict[str, Callable[[Structure, CertifiedGame], Certificate | None]] = {
    "computed-coins": lambda _, game: TiedCoins(game.longest_hold),
    "computed-worlds": find_worlds,
    "computed-two-phases": find_two_phases,
    "computed-walk": find_walk,
    "computed-uncertain-worlds": find_uncertain_worlds,
    "computed-worlds-with-coins": partial(find_uncertain_worlds, with_coins=True),
}
_NAMES = {
    "coins": "a lower bound from correlated fair coins",
    "worlds": "a lower bound from hiding which action is best",
    "two-phases": "a lower bound from fair coins, then a hidden best action",
    "walk": "a lower bound from a Gaussian random walk",
    "uncertain-worlds": "a lower bound from hiding which action is best, with uncertain edges",
    "worlds-with-coins": "worlds over uncertain edges, with tied coins for the safe nodes",
}


def _theorem(
    kind: str, adversary: Adversary, exponent: Fraction, covers: Callable[[Structure], bool]
) -> Theorem:
    return Theorem(
        f"computed-{kind}",
        adversary,
        "lower",
        covers,
        T ** sympy.Rational(exponent),
        exponent,
        Source(FBTOOL, _NAMES[kind]),
        feedback="one-step" if adversary == "memory" and kind != "coins" else None,
        remark="computed for this graph and this T, with a certificate",
        always_listed=False,
        # A lower bound for sure edges holds for uncertain ones, which only make learning harder.
        edges="uncertain" if kind in ("uncertain-worlds", "worlds-with-coins") else "any",
    )


def _is_unobservable(found: Structure) -> bool:
    return found.graph_class == GraphClass.UNOBSERVABLE


def _is_weak(found: Structure) -> bool:
    return found.graph_class.is_weak


_THEOREMS = (
    _theorem("coins", "oblivious", HALF, lambda found: found.graph.node_count >= 2),
    _theorem("worlds", "oblivious", HALF, lambda found: found.graph_class.is_strong),
    _theorem("two-phases", "oblivious", HALF, lambda found: found.graph_class.is_strong),
    _theorem("worlds", "oblivious", TWO_THIRDS, _is_weak),
    _theorem("worlds", "oblivious", Fraction(1), _is_unobservable),
    _theorem("uncertain-worlds", "oblivious", HALF, lambda found: found.graph_class.is_strong),
    _theorem("uncertain-worlds", "oblivious", TWO_THIRDS, _is_weak),
    _theorem("worlds-with-coins", "oblivious", HALF, lambda found: found.graph_class.is_strong),
    _theorem("worlds-with-coins", "oblivious", TWO_THIRDS, _is_weak),
    _theorem("coins", "switching", HALF, is_learnable),
    _theorem("worlds", "switching", HALF, lambda found: found.graph_class.is_strong),
    _theorem("worlds", "switching", TWO_THIRDS, _is_weak),
    _theorem("walk", "switching", TWO_THIRDS, is_learnable),
    _theorem("coins", "memory", HALF, is_learnable),
    _theorem("worlds", "memory", HALF, is_looped),
    _theorem("worlds", "memory", TWO_THIRDS, has_loopless),
    _theorem("walk", "memory", TWO_THIRDS, is_learnable),
)


@dataclass(frozen=True, eq=False)
class ComputedBound(Bound):
    """A lower bound whose value is what the checker makes of a certificate."""

    @property
    def game(self) -> CertifiedGame:
        return (
            CertifiedGame(self.setting.horizon)
            if self.inherited
            else CertifiedGame.of(self.column, self.setting.for_unit_losses())
        )

    @cached_property
    def proof(self) -> Proof | None:
        """The certificate and its value; None if none was found that says anything."""
        return _proved(self.theorem.key, self.structure, self.game)

    @property
    def certificate(self) -> dict[str, object] | None:
        return to_document(self.proof[0], self.structure.graph, self.game) if self.proof else None

    @property
    def applies(self) -> bool:
        return self.proof is not None

    @cached_property
    def value(self) -> float | None:
        return self.proof[1] * self.setting.units.width if self.proof else None

    def value_after(self, horizon: int) -> float | None:
        return replace(self, setting=replace(self.setting, horizon=horizon)).value

    @cached_property
    def informative_from(self) -> int | None:
        return None

    @property
    def formula(self) -> sympy.Expr:
        """Its rate times the constant that it comes to at this T, rounded down."""
        constant = sympy.Float(str(_FOUR_DIGITS.create_decimal(self._constant)), 4)
        return sympy.Mul(constant, self.theorem.formula, evaluate=False)

    @property
    def expression(self) -> sympy.Expr:
        """The forward form at each stage's binding action; for any other, `formula` in full."""
        worlds = self.proof[0] if self.proof else None
        has_coins = isinstance(worlds, WorldsWithCoins)
        if has_coins or not (isinstance(worlds, Worlds) and worlds.form == "forward"):
            return sympy.Mul(self._constant, self.theorem.formula, evaluate=False)
        terms = worlds.forward_terms(worlds.view(self.structure.graph, self.game), self.game)
        return sympy.Add(*(self._logarithm(term) for term in terms[::-1]), evaluate=False)

    def _logarithm(self, term: Term) -> sympy.Expr:
        def times(number: float, factor: sympy.Expr) -> sympy.Expr:
            return sympy.Mul(number, factor, evaluate=False)

        parts = [
            times(weight, sympy.exp(times(power / self.game.horizon, T), evaluate=False))
            for weight, power in term.parts
        ]
        return times(-term.mu, sympy.log(sympy.Add(*parts, evaluate=False), evaluate=False))

    @property
    def _constant(self) -> float:
        value = self.proof[1] if self.proof else 0
        return float(value / self.setting.horizon ** float(self.theorem.exponent))


def computed_bounds(structure: Structure, column: Column, setting: Setting) -> list[ComputedBound]:
    """The column's own, and the oblivious ones. With memory, its own beat those for switching."""
    adversaries = ("oblivious", "memory" if column.has_memory else column)
    return [
        ComputedBound(theorem, column, structure, setting)
        for theorem in _THEOREMS
        if theorem.adversary in adversaries and theorem.speaks_of(structure)
    ]


def hardest_bound(structure: Structure, horizon: int) -> ComputedBound | None:
    """The best oblivious bound whose adversary the simulator has; None if there is one action."""
    bounds = computed_bounds(structure, Column.OBLIVIOUS, Setting(horizon))
    unplayable = ("computed-two-phases", "computed-worlds-with-coins")
    bounds = [bound for bound in bounds if bound.theorem.key not in unplayable]
    return max(bounds, key=lambda bound: bound.value or 0, default=None)


def _proved(key: str, structure: Structure, game: CertifiedGame) -> Proof | None:
    known = _PROOFS.setdefault(structure, {})
    if (key, game) not in known:
        certificate = _FINDERS[key](structure, game)
        value = certificate.check(structure.graph, game) if certificate else 0
        known[key, game] = (certificate, value) if certificate and value > 0 else None
    return known[key, game]
