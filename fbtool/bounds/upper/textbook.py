"""The baselines' bounds against oblivious losses. All need every self-loop."""

from collections.abc import Callable
from dataclasses import replace

import sympy
from sympy import Expr, Max, Symbol, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import K, T, V, alpha, eta, mas, q
from fbtool.bounds.theorem import Theorem, is_looped
from fbtool.structure.survey import Structure


def _is_undirected(found: Structure) -> bool:
    sees, seen_by = found.graph.sees, found.graph.seen_by
    return bool((sees.starts == seen_by.starts).all() and (sees.indices == seen_by.indices).all())


def _looped(
    learner: str, formula: Expr, source: Source, tuning: dict[Symbol, Expr], variant: str = ""
) -> Theorem:
    key = f"{learner}-{variant}" if variant else learner
    theorem = Theorem(key, "oblivious", is_looped, formula, HALF, source, tuning, learner=learner)
    uses_own_loss_only = learner in ("exp3", "tsallis-inf")
    return replace(theorem, edges="sure self-loops") if uses_own_loss_only else theorem


def _q_ftrl(size: Expr, covers: Callable[[Structure], bool], variant: str = "") -> Theorem:
    tuning = {
        V: log(K / size),
        q: (1 + V / (sqrt(V**2 + 4) + 2)) / 2,
        eta: sqrt(2 * q * K ** (1 + -1 * q) / (T * (1 + -1 * q) * size**q)),
    }
    place = "the proof of Theorem 1" + ", with mas for α" * bool(variant)
    formula = sqrt(2 * K ** (1 + -1 * q) * size**q * T / (q * (1 + -1 * q)))
    source = Source(sources.ELDOWA, place, bool(variant))
    return replace(_looped("q-ftrl", formula, source, tuning, variant), covers=covers)


with sympy.evaluate(False):
    _EXP3, _TSALLIS = Source(sources.BUBECK, "Theorem 3.1"), Source(sources.ZIMMERT, "Theorem 1")
    _SET = Source(sources.ALON_SET, "Exp3-SET")

    THEOREMS = (
        _looped("exp3", sqrt(2 * K * T * log(K)), _EXP3, {eta: sqrt(2 * log(K) / (K * T))}),
        _looped(
            "exp3-set",
            sqrt(2 * mas * T * log(K)),
            _SET,
            {eta: sqrt(2 * log(K) / (Max(mas, 1) * T))},
        ),
        # The theorem states 10 K ln T, and its proof gives 14.
        _looped(
            "tsallis-inf", 2 * sqrt(K * T) + 14 * K * log(T) + 16, _TSALLIS, {eta: sympy.Integer(4)}
        ),
        _q_ftrl(alpha, lambda found: is_looped(found) and _is_undirected(found)),
    )

    # These guarantee their learners, and the table of bounds does without them.
    UNLISTED = (
        _looped("exp3", 2 * sqrt(K * T * log(K)), _EXP3, {eta: sqrt(log(K) / K)}, "anytime"),
        _looped("tsallis-inf", 4 * sqrt(K * T) + 1, _TSALLIS, {eta: sympy.Integer(2)}, "plain"),
        _looped(
            "exp3-ix",
            4 * sqrt((K + mas * T) * log(K)),
            Source(sources.KOCAK, "Theorem 1, with mas for each round's Q", adapted=True),
            {eta: sqrt(log(K) / K)},
        ),
        _q_ftrl(mas, lambda found: is_looped(found) and not _is_undirected(found), "directed"),
    )
