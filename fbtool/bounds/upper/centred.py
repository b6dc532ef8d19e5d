"""Bounds for centred exponential weights and its batched form. The manual has the proofs."""

from dataclasses import replace

import sympy
from sympy import Expr, Max, Min, Rational, S, ceiling, exp, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import (
    A,
    J,
    K,
    T,
    V,
    a,
    c,
    centre,
    delta_star,
    eta,
    g,
    gamma,
    m,
    mas,
    n,
    slack,
    split,
    tau,
)
from fbtool.bounds.theorem import Theorem, has_loopless, is_looped
from fbtool.sentences import say
from fbtool.structure.chains import SMALL_GRAPH_NODES
from fbtool.structure.survey import Structure

_HALF, _THIRD = Rational(1, 2), Rational(1, 3)
_MOST_WATCHED_APART = 4
"""With more loopless nodes than this, `centred-low` is better than `centred-apart`."""


def _has_few_watched_apart(found: Structure) -> bool:
    """Whether a few nodes are loopless and no node sees two of them, so that δ* is their number."""
    count, cover = found.graph.node_count - found.graph.self_loop_count, found.delta_star
    is_apart = cover is not None and cover.lower == count == cover.upper
    return has_loopless(found) and is_apart and count <= _MOST_WATCHED_APART


def _is_wide_but_dominated(found: Structure) -> bool:
    """Whether exploring on γ nodes pays. A new edge can end that, so small graphs are left out."""
    if not (is_looped(found) and found.width and found.gamma):
        return False
    return found.gamma.upper < found.width.a and found.graph.node_count > SMALL_GRAPH_NODES


def _batched(inner: Theorem, cost: Expr) -> Theorem:
    """The same learner on the mean losses of J batches. `cost` is c or m."""
    least_batch = m + 1 if cost == m else S.One
    return replace(
        inner,
        key=f"batched-{inner.key}",
        adversary="memory" if cost == m else "switching",
        formula=tau * inner.formula.xreplace({T: J}) + (m * J if cost == m else c * (J + -1)),
        exponent=1 / (2 - inner.exponent),
        source=Source(sources.FBTOOL, "batched centred exponential weights"),
        definitions={
            J: ceiling(T / tau),
            **{name: value.xreplace({T: J}) for name, value in inner.definitions.items()},
        },
        conditions=(least_batch <= T,) if cost == m else (),
        least_batch=least_batch,
        learner="batched-centred",
        feedback="counterfactual" if cost == m else None,
    )


with sympy.evaluate(False):
    # Slack buys a round that costs less than O(E), which small graphs do not need.
    _SLACK = {slack: Min(Max(K + -10, 0) / 2000, Rational(1, 100))}
    _EXCESS = exp(2 * eta / 3 + 9 * slack / 4)
    _RATE = sqrt(8 * log(K) / (V * T))

    # The variance term Σ q/P is at most V.
    _LOOPED = Theorem(
        "centred-looped",
        "oblivious",
        is_looped,
        log(K) / eta + _EXCESS * eta * T * V / 8,
        HALF,
        Source(sources.FBTOOL, "centred exponential weights"),
        {V: mas, eta: _RATE, g: S.Zero, **_SLACK},
        learner="centred",
        late_spread=2,
    )
    _LOOPLESS = replace(
        _LOOPED,
        key="centred-strong",
        covers=lambda found: has_loopless(found) and found.graph_class.is_strong,
        formula=log(K) / eta + exp(eta * sqrt(V)) * eta * T * V / 8,
        definitions={V: (sqrt(A) + 1) ** 2, eta: _RATE, g: S.Zero, split: sqrt(A) / (sqrt(A) + 1)},
        remark=say("$A$ is mas, plus 1/2 if two or more nodes have no self-loop"),
        late_spread=4,
    )
    _EXPLORING = replace(
        _LOOPED,
        key="centred-exploring",
        covers=has_loopless,
        formula=g * T + log(K) / eta + _EXCESS * eta * T * V / 8,
        exponent=TWO_THIRDS,
        definitions={
            g: Min((delta_star * log(K) / (8 * T)) ** _THIRD, _HALF),
            V: delta_star / g + mas / (1 + -1 * g),
            eta: _RATE,
            **_SLACK,
        },
        exploration="delta_star",
    )
    # Exploring is dear only where losses are low, and there a low centre leaves little variance.
    _LOW_CENTRE = replace(
        _EXPLORING,
        key="centred-low",
        formula=Max(g, _EXCESS * eta * delta_star / (6 * g)) * T
        + log(K) / eta
        + _EXCESS * eta * T * V / 18,
        definitions={
            g: Min((delta_star * log(K) / (4 * T)) ** _THIRD, _HALF),
            V: delta_star / g + 4 * mas / (1 + -1 * g),
            eta: Min(6 * g**2 / delta_star, sqrt(18 * log(K) / (V * T))),
            centre: _THIRD,
            **_SLACK,
        },
    )
    _APART = replace(
        _LOW_CENTRE,
        key="centred-apart",
        covers=_has_few_watched_apart,
        formula=(1 + (2 * _EXCESS + -1) ** 2 * exp(6 * g) * delta_star / 8) * g * T
        + log(K) / eta
        + _EXCESS * exp(9 * g) * eta * T * V / 2,
        definitions={
            g: Min(
                (16 * delta_star * log(K) / (9 * (8 + delta_star) * T)) ** _THIRD, Rational(1, 9)
            ),
            V: mas / (1 + -1 * g) + 9 * g,
            eta: 9 * g**2 / delta_star,
            centre: _THIRD,
            **_SLACK,
        },
        remark="no node sees two of the nodes that have no self-loop",
        late_spread=None,
    )
    _DOMINATED = replace(
        _EXPLORING,
        key="centred-dominated",
        covers=_is_wide_but_dominated,
        exponent=HALF,
        definitions={
            g: Min(sqrt(a * log(K) / T) / 6, _HALF),
            V: a * (n + 1) * (1 + -1 * (1 + gamma / (a * g)) ** (-1 / (n + 1))) / (1 + -1 * g),
            eta: _RATE,
            **_SLACK,
        },
        exploration="gamma",
        remark=say(
            "$a$ is $α$ and $n + 1$ is $K$, or they are the number and the mean length of chains "
            "that hold the nodes"
        ),
    )
    WITHOUT_OTHER_FORMS = (_APART, _DOMINATED)
    """These have no batched form, no `-directed` twin and no form for uncertain edges."""

    _PLAIN = (_LOOPED, _LOOPLESS, _EXPLORING, _LOW_CENTRE)
    _OWN_LOSS = replace(_LOOPED, key="centred-own-loss", definitions={**_LOOPED.definitions, V: K})

    THEOREMS = (
        *_PLAIN,
        *(_batched(inner, c) for inner in _PLAIN),
        # After m held rounds, both feedbacks show the same loss for the action played.
        replace(
            _batched(_OWN_LOSS, m),
            feedback=None,
            remark="it uses only the loss of the action played",
        ),
        *(_batched(inner, m) for inner in _PLAIN[1:]),
    )
