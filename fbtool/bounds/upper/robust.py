"""Bounds for robust exponential weights, which hold even if losses react to past choices.

They are on regret against the best action in hindsight. The manual has the proofs.
"""

from dataclasses import replace

import sympy
from sympy import Min, Rational, S, exp, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import A, K, T, V, delta_star, eta, g, mas, split
from fbtool.bounds.theorem import LUCK_OF_THE_DRAWS, RUNS, Theorem, has_loopless, is_looped
from fbtool.bounds.upper.directed import following_alpha

with sympy.evaluate(False):
    _RATE = sqrt(8 * log(K) / (V * T))

    _LOOPED = Theorem(
        "robust-looped",
        "oblivious",
        is_looped,
        2 * log(K) / eta + exp(3 * eta / 4) * eta * T * V / 4,
        HALF,
        Source(sources.FBTOOL, "robust exponential weights"),
        {g: S.Zero, V: mas, eta: _RATE},
        learner="robust",
        likely_excess=2 * log(RUNS) / eta + LUCK_OF_THE_DRAWS,
    )
    _LOOPLESS = replace(
        _LOOPED,
        key="robust-strong",
        covers=lambda found: has_loopless(found) and found.graph_class.is_strong,
        formula=2 * log(K) / eta + exp(9 * eta * sqrt(V) / 8) * eta * T * V / 4,
        definitions={g: S.Zero, V: (sqrt(A) + 1) ** 2, split: sqrt(A) / (sqrt(A) + 1), eta: _RATE},
    )
    _EXPLORING = replace(
        _LOOPED,
        key="robust-exploring",
        covers=has_loopless,
        formula=g * T + _LOOPED.formula,
        exponent=TWO_THIRDS,
        definitions={
            g: Min((delta_star * log(K) / (2 * T)) ** Rational(1, 3), Rational(1, 2)),
            V: delta_star / g + mas / (1 + -1 * g),
            eta: _RATE,
        },
        exploration="delta_star",
    )

_WITH_MAS = (_LOOPED, _LOOPLESS, _EXPLORING)
THEOREMS = (*_WITH_MAS, *map(following_alpha, _WITH_MAS))
