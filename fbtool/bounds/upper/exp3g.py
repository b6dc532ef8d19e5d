"""Bounds for Exp3.G, with and without mini-batches: Theorems 1 and 2 of Feng and Loh."""

from dataclasses import replace

import sympy
from sympy import Min, Rational, Symbol, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import Source, Standing
from fbtool.bounds.symbols import J, K, T, alpha, c, d, delta, delta_star, eta, g, m, tau
from fbtool.bounds.theorem import Theorem
from fbtool.sentences import say
from fbtool.structure.classes import GraphClass
from fbtool.structure.survey import Structure

_HALF, _THIRD = Rational(1, 2), Rational(1, 3)


def _is_bandit(found: Structure) -> bool:
    return found.graph_class == GraphClass.BANDIT


def _explores_on_delta(found: Structure) -> bool:
    return len(found.exploration_set) == found.delta.upper


def _weak_exp3g(key: str, size: Symbol) -> Theorem:
    """Inequality (11), for exploration that gives each loopless node a chance of g / `size`."""
    return Theorem(
        key,
        "oblivious",
        lambda found: found.graph_class.is_weak and _explores_on_delta(found),
        g * T + log(K) / eta + eta * size * T / g + 2 * eta * K * T,
        TWO_THIRDS,
        Source(sources.FENG_LOH, "Theorem 1, inequality (11)"),
        {g: Min((size * log(K) / T) ** _THIRD, _HALF), eta: g**2 / size},
        learner="exp3g",
        exploration="delta",
    )


def _batched(inner: Theorem, cost: Symbol) -> Theorem:
    """Lemma 2 around a bound for Exp3.G. A batch pays `cost`: m for memory, c for switching."""
    least_batch = m + 1 if cost == m else sympy.Integer(2)
    place = "Theorem 2 and Lemma 2" + ("" if cost == m else ", with c for m")
    adapted = cost == c or inner.source.standing == Standing.DERIVED
    inner_steps = {name: value.xreplace({T: J}) for name, value in inner.definitions.items()}
    return replace(
        inner,
        key=f"batched-{inner.key}",
        adversary="memory" if cost == m else "switching",
        formula=tau * inner.formula.xreplace({T: J}) + cost * T / tau + tau,
        exponent=1 / (2 - inner.exponent),
        source=Source(sources.FENG_LOH, place, adapted),
        definitions={J: T / tau, **inner_steps},
        conditions=(least_batch <= T,),
        least_batch=least_batch,
        learner="batched-exp3g",
        feedback="counterfactual" if cost == m else None,
    )


with sympy.evaluate(False):
    _STRONG = Theorem(
        "exp3g-strong",
        "oblivious",
        lambda found: found.graph_class.is_strong,
        g * T + log(K) / eta + 2 * eta * T * (1 + 4 * alpha * log(4 * K**2 / g)),
        HALF,
        Source(sources.FENG_LOH, "Theorem 1, inequality (9)"),
        {g: Min(1 / sqrt(alpha * T), _HALF), eta: g / 2},
        learner="exp3g",
        exploration="all",
    )
    _EXP3G = (
        _STRONG,
        _weak_exp3g("exp3g-weak", delta),
        replace(
            _weak_exp3g("exp3g-weak-corrected", d),
            covers=lambda found: found.graph_class.is_weak and not _explores_on_delta(found),
            source=Source(sources.FENG_LOH, "Theorem 1, inequality (11), corrected", adapted=True),
            remark=say(
                "$δ$'s witness misses a loopless node, so the exploration set has $d$ nodes"
            ),
        ),
    )
    _BATCHED_STRONG = _batched(_STRONG, m)

    THEOREMS = (
        *_EXP3G,
        replace(
            _weak_exp3g("exp3g-fractional", delta_star),
            covers=lambda found: found.graph_class.is_weak,
            source=Source(sources.FBTOOL, "inequality (11) with δ*, after Chen et al. 2021"),
            exploration="delta_star",
        ),
        replace(
            _STRONG,
            key="exp3g-loopless-clique",
            covers=lambda found: found.graph_class.is_strong and not found.graph.self_loop_count,
            formula=5 * sqrt(T * log(K)),
            source=Source(sources.ALON, "Theorem 3"),
            definitions={eta: sqrt(log(K) / (2 * T)), g: 2 * eta},
            conditions=(2 * log(K) <= T,),  # So that g is a probability.
        ),
        *(_batched(inner, c) for inner in _EXP3G),
        # On a bandit the learner sees only the loss that it incurs, so the feedbacks agree.
        replace(_BATCHED_STRONG, covers=_is_bandit, feedback=None),
        replace(_BATCHED_STRONG, covers=lambda f: _STRONG.covers(f) and not _is_bandit(f)),
        *(_batched(inner, m) for inner in _EXP3G[1:]),
    )
