"""Bounds for robust exponential weights, which hold even if losses react to past choices.

They are on regret against the best action in hindsight. The manual has the proofs.
"""

from collections.abc import Callable

import sympy
from sympy import Expr, Min, Rational, S, Symbol, exp, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import A, K, T, V, delta_star, eta, g, mas, split
from fbtool.bounds.theorem import LUCK_OF_THE_DRAWS, RUNS, Theorem, has_loopless, is_looped
from fbtool.bounds.upper.directed import following_alpha
from fbtool.structure.survey import Structure


def _theorem(
    key: str,
    covers: Callable[[Structure], bool],
    exponent: Expr,
    own: dict[Symbol, Expr],
) -> Theorem:
    """The bound whose variance term has the factor e^`exponent`. `own` defines g and V."""
    explores = own[g] != 0
    formula = 2 * log(K) / eta + exp(exponent) * eta * T * V / 4
    return Theorem(
        key,
        "oblivious",
        "upper",
        covers,
        g * T + formula if explores else formula,
        TWO_THIRDS if explores else HALF,
        Source(sources.FBTOOL, "robust exponential weights"),
        {**own, eta: sqrt(8 * log(K) / (V * T))},
        learner="robust",
        exploration="delta_star" if explores else None,
        likely_excess=2 * log(RUNS) / eta + LUCK_OF_THE_DRAWS,
    )


with sympy.evaluate(False):
    _WITH_MAS = (
        _theorem("robust-looped", is_looped, 3 * eta / 4, {g: S.Zero, V: mas}),
        _theorem(
            "robust-strong",
            lambda found: has_loopless(found) and found.graph_class.is_strong,
            9 * eta * sqrt(V) / 8,
            {g: S.Zero, V: (sqrt(A) + 1) ** 2, split: sqrt(A) / (sqrt(A) + 1)},
        ),
        _theorem(
            "robust-exploring",
            has_loopless,
            3 * eta / 4,
            {
                g: Min((delta_star * log(K) / (2 * T)) ** Rational(1, 3), Rational(1, 2)),
                V: delta_star / g + mas / (1 + -1 * g),
            },
        ),
    )

THEOREMS = (*_WITH_MAS, *map(following_alpha, _WITH_MAS))
