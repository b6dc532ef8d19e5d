"""The computed lower bounds as rows of the table."""

import decimal
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property

import sympy

from fbtool.bounds.bound import Bound
from fbtool.bounds.computed.certificate import Certificate, to_document
from fbtool.bounds.computed.coins import TiedCoins
from fbtool.bounds.computed.game import CertifiedGame
from fbtool.bounds.computed.search import find_two_phases, find_walk, find_worlds
from fbtool.bounds.computed.uncertain_search import find_uncertain_worlds
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.setting import Adversary, Column, Setting
from fbtool.bounds.sources import FBTOOL, Source
from fbtool.bounds.symbols import T
from fbtool.bounds.theorem import Theorem, has_loopless
from fbtool.structure.caching import cached_while_alive
from fbtool.structure.classes import GraphClass
from fbtool.structure.survey import Structure

Proof = tuple[Certificate, float]
Finder = Callable[[Structure, CertifiedGame], Certificate | None]

_FOUR_DIGITS = decimal.Context(prec=4, rounding=decimal.ROUND_FLOOR)

_METHODS: dict[str, tuple[Finder, str]] = {
    "computed-coins": (lambda _, game: TiedCoins(game.longest_hold), "correlated fair coins"),
    "computed-worlds": (find_worlds, "hiding which action is best"),
    "computed-two-phases": (find_two_phases, "fair coins, then a hidden best action"),
    "computed-walk": (find_walk, "a Gaussian random walk"),
    "computed-uncertain-worlds": (
        find_uncertain_worlds,
        "hiding which action is best, with uncertain edges",
    ),
}
"""For each bound, the search for its certificate and the idea of its proof."""


def _exponents(structure: Structure, adversary: Adversary) -> dict[str, Fraction]:
    """The bounds that suit this graph and adversary, each with its power of T."""
    graph_class = structure.graph_class
    if graph_class == GraphClass.UNOBSERVABLE and adversary == "oblivious":
        return {"computed-coins": HALF, "computed-worlds": Fraction(1)}
    if not graph_class.is_learnable:
        return {}
    must_explore = has_loopless(structure) if adversary == "memory" else graph_class.is_weak
    of_worlds = TWO_THIRDS if must_explore else HALF
    found = {"computed-coins": HALF, "computed-worlds": of_worlds}
    if adversary != "oblivious":
        return found | {"computed-walk": TWO_THIRDS}
    if graph_class.is_strong:
        found["computed-two-phases"] = HALF
    if not structure.graph.is_sure:
        found["computed-uncertain-worlds"] = of_worlds
    return found


@cache
def _theorem(key: str, adversary: Adversary, exponent: Fraction) -> Theorem:
    return Theorem(
        key,
        adversary,
        lambda found: _exponents(found, adversary).get(key) == exponent,
        T ** sympy.Rational(exponent),
        exponent,
        Source(FBTOOL, f"a lower bound from {_METHODS[key][1]}"),
        side="lower",
        feedback="one-step" if adversary == "memory" and key != "computed-coins" else None,
        remark="computed for this graph and this T; --json has a certificate to check it by",
    )


@dataclass(frozen=True, eq=False)
class ComputedBound(Bound):
    """A lower bound whose value is what the checker makes of a certificate."""

    game: CertifiedGame = field(repr=False)
    proof: Proof = field(repr=False)
    """The certificate, and the value that it proves for losses in [0, 1]."""

    @property
    def certificate(self) -> dict[str, object]:
        return to_document(self.proof[0], self.structure.graph, self.game)

    @cached_property
    def value(self) -> float:
        return self.proof[1] * self.setting.units.width

    def value_after(self, horizon: int) -> float | None:
        proof = _proved(self.structure, self.theorem.key, replace(self.game, horizon=horizon))
        return proof[1] * self.setting.units.width if proof else None

    @property
    def formula(self) -> sympy.Expr:
        """Its rate times the constant that it comes to at this T, rounded down."""
        constant = sympy.Float(str(_FOUR_DIGITS.create_decimal(self._constant)), 4)
        return sympy.Mul(constant, self.theorem.formula, evaluate=False)

    @property
    def expression(self) -> sympy.Expr:
        """`formula`, with the constant in full."""
        return sympy.Mul(self._constant, self.theorem.formula, evaluate=False)

    @property
    def _constant(self) -> float:
        return float(self.proof[1] / self.setting.horizon ** float(self.theorem.exponent))


def computed_bounds(
    structure: Structure, column: Column, setting: Setting, without: Container[str] = ()
) -> Iterator[ComputedBound]:
    """The column's own, and the oblivious ones, except those whose keys are in `without`.

    With memory, its own beat those for switching.
    """
    for proved_for in dict.fromkeys((Column.OBLIVIOUS, column)):
        game = CertifiedGame.of(proved_for, setting.for_unit_losses())
        for key, exponent in _exponents(structure, proved_for.adversary).items():
            if key not in without and (proof := _proved(structure, key, game)):
                theorem = _theorem(key, proved_for.adversary, exponent)
                yield ComputedBound(theorem, column, structure, setting, game, proof)


def hardest_bound(structure: Structure, horizon: int) -> ComputedBound | None:
    """The best oblivious bound whose adversary the simulator has; None if there is one action."""
    setting = Setting(horizon)
    bounds = computed_bounds(structure, Column.OBLIVIOUS, setting, without=["computed-two-phases"])
    return max(bounds, key=lambda bound: bound.value, default=None)


@cached_while_alive  # The columns that inherit a bound then share one search.
def _proved(structure: Structure, key: str, game: CertifiedGame) -> Proof | None:
    """None if no certificate was found that says anything."""
    certificate = _METHODS[key][0](structure, game)
    value = certificate.check(structure.graph, game) if certificate else 0
    return (certificate, value) if certificate and value > 0 else None
