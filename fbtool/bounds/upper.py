"""The upper bounds, each with the learner and the tuning that it is proved for."""

from dataclasses import replace
from fractions import Fraction

import sympy
from sympy import Expr, Min, Rational, Symbol, floor, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import (
    J,
    K,
    T,
    alpha,
    c,
    d,
    delta,
    delta_star,
    epsilon,
    eta,
    g,
    gamma,
    kappa,
    m,
    q,
    tau,
)
from fbtool.bounds.theorem import Theorem, for_other_costs
from fbtool.structure.classes import GraphClass
from fbtool.structure.survey import Structure

_HALF, _THIRD, _TWO_THIRDS = Rational(1, 2), Rational(1, 3), Rational(2, 3)


def _is_learnable(found: Structure) -> bool:
    return found.graph_class.is_learnable


def _is_full(found: Structure) -> bool:
    return found.graph_class == GraphClass.FULL_INFORMATION


def _is_bandit(found: Structure) -> bool:
    return found.graph_class == GraphClass.BANDIT


def _is_loopless_clique(found: Structure) -> bool:
    return found.graph_class.is_strong and found.graph.self_loop_count == 0


def _is_strongly_revealing(found: Structure) -> bool:
    return _is_learnable(found) and found.classification.strongly_revealing


def _has_revealing_action(found: Structure) -> bool:
    return _is_learnable(found) and found.classification.revealing_action is not None


def _explores_on_delta(found: Structure) -> bool:
    return len(found.exploration_set) == found.delta.upper


def _weak_exp3g(key: str, size: Symbol) -> Theorem:
    """Inequality (11), for exploration that gives each loopless node a chance of g / `size`."""
    return Theorem(
        key,
        "oblivious",
        "upper",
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
    inner_steps = {name: value.xreplace({T: J}) for name, value in inner.definitions.items()}
    return replace(
        inner,
        key=f"batched-{inner.key}",
        adversary="memory" if cost == m else "switching",
        formula=tau * inner.formula.xreplace({T: J}) + cost * T / tau + tau,
        exponent=1 / (2 - inner.exponent),
        source=Source(sources.FENG_LOH, "Theorem 2 and Lemma 2"),
        definitions={J: T / tau, **inner_steps},
        conditions=(least_batch <= T,),
        least_batch=least_batch,
        learner="batched-exp3g",
        feedback="counterfactual" if cost == m else None,
    )


def _label_efficient(queries: Expr) -> dict[Symbol, Expr]:
    return {q: queries, epsilon: q / T, eta: sqrt(2 * q * log(K)) / T}


with sympy.evaluate(False):
    EXP3G_STRONG = Theorem(
        "exp3g-strong",
        "oblivious",
        "upper",
        lambda found: found.graph_class.is_strong,
        g * T + log(K) / eta + 2 * eta * T * (1 + 4 * alpha * log(4 * K**2 / g)),
        HALF,
        Source(sources.FENG_LOH, "Theorem 1, inequality (9)"),
        {g: Min(1 / sqrt(alpha * T), _HALF), eta: g / 2},
        learner="exp3g",
        exploration="all",
    )
    _EXP3G = (
        EXP3G_STRONG,
        _weak_exp3g("exp3g-weak", delta),
        replace(
            _weak_exp3g("exp3g-weak-corrected", d),
            covers=lambda found: found.graph_class.is_weak and not _explores_on_delta(found),
            source=Source(sources.FENG_LOH, "Theorem 1, inequality (11), corrected"),
            remark="δ's witness misses a loopless node, so the exploration set has d nodes",
        ),
    )
    _BATCHED_STRONG = _batched(EXP3G_STRONG, m)

    _AS_STATED = (
        Theorem(
            "one-action",
            "memory",
            "upper",
            lambda found: found.graph_class == GraphClass.TRIVIAL,
            sympy.S.Zero,
            Fraction(0),
            sources.BY_DEFINITION,
        ),
        Theorem(
            "hold",
            "memory",
            "upper",
            lambda found: found.graph_class == GraphClass.UNOBSERVABLE,
            T,
            Fraction(1),
            sources.BY_DEFINITION,
            remark="hold any one action",
        ),
        *_EXP3G,
        replace(
            _weak_exp3g("exp3g-fractional", delta_star),
            covers=lambda found: found.graph_class.is_weak,
            source=Source(sources.FBTOOL, "inequality (11) with δ*, after Chen et al. 2021"),
            exploration="delta_star",
        ),
        Theorem(
            "hedge",
            "oblivious",
            "upper",
            _is_full,
            sqrt(T * log(K) / 2),
            HALF,
            Source(sources.TEXTBOOK, "Hedge"),
            {eta: sqrt(8 * log(K) / T)},
            learner="hedge",
        ),
        Theorem(
            "exp3g-loopless-clique",
            "oblivious",
            "upper",
            _is_loopless_clique,
            5 * sqrt(T * log(K)),
            HALF,
            Source(sources.ALON, "Theorem 3"),
            {eta: sqrt(log(K) / (2 * T)), g: 2 * eta},
            conditions=(2 * log(K) <= T,),  # So that g is a probability.
            learner="exp3g",
            exploration="all",
        ),
        *(_batched(inner, c) for inner in _EXP3G),
        Theorem(
            "dartboard",
            "switching",
            "upper",
            _is_full,
            2 * sqrt((c + _HALF) * T * log(K)),
            HALF,
            Source(sources.GEULEN, "Shrinking Dartboard"),
            {eta: sqrt(log(K) / ((c + _HALF) * T))},
            learner="dartboard",
        ),
        Theorem(
            "lazy-revealing",
            "switching",
            "upper",
            _has_revealing_action,
            T * sqrt(2 * log(K) / q) + q + 2 * c * q,
            TWO_THIRDS,
            Source(sources.FENG_LOH, "Theorem 5, corrected"),
            _label_efficient(Min((T**2 * log(K) / (2 * (1 + 2 * c) ** 2)) ** _THIRD, T)),
            learner="lazy-revealing",
            exploration="revealing_action",
            remark="two switches a query, not one; this q is the best one up to T",
        ),
        Theorem(
            "lazy-exploration",
            "switching",
            "upper",
            _is_learnable,
            sympy.Pow(3, Rational(4, 3)) * (gamma * log(K)) ** _THIRD * T**_TWO_THIRDS,
            TWO_THIRDS,
            Source(sources.CHARACTERIZATION, "Theorem 3"),
            {kappa: (gamma * log(K) / (9 * T)) ** _THIRD, eta: sqrt(kappa * log(K) / (T * gamma))},
            conditions=(c <= 1,),
            learner="lazy-exploration",
            exploration="gamma",
        ),
        Theorem(
            "comparison-probing",
            "switching",
            "upper",
            lambda found: _is_strongly_revealing(found) and found.graph.node_count == 2,
            2 * sqrt(3 * T),
            HALF,
            Source(sources.CHARACTERIZATION, "Theorem 5"),
            {epsilon: 1 / sqrt(3 * T)},
            conditions=(c <= 1,),
            learner="comparison-probing",
            exploration="revealing_action",
        ),
        Theorem(
            "strongly-revealing",
            "switching",
            "upper",
            _is_strongly_revealing,
            sqrt(T * log(K)) * log(K * T) ** 2,
            HALF,
            Source(sources.CHARACTERIZATION, "Theorem 1"),
            has_constant=False,
            remark="its constant, 2^40, is of no practical use",
        ),
        # On a bandit the learner sees only the loss that it incurs, so the feedbacks agree.
        replace(_BATCHED_STRONG, covers=_is_bandit, feedback=None),
        replace(_BATCHED_STRONG, covers=lambda f: EXP3G_STRONG.covers(f) and not _is_bandit(f)),
        *(_batched(inner, m) for inner in _EXP3G[1:]),
        Theorem(
            "probing-hedge",
            "memory",
            "upper",
            _is_learnable,
            sqrt(T * tau * log(K) / 2) + 2 * (K * (m + 1) + m) * T / tau + tau,
            TWO_THIRDS,
            Source(sources.FBTOOL, "probing Hedge"),
            {J: floor(T / tau), eta: sqrt(8 * log(K) / J)},
            conditions=(K * (m + 1) <= T,),
            least_batch=K * (m + 1),
            learner="probing-hedge",
        ),
    )
    UPPER_BOUNDS = (*_AS_STATED, *for_other_costs(_AS_STATED))

    # Learners that the simulator has and that no graph's table lists: one is outdone by the
    # Shrinking Dartboard, and the other's queries are no actions of a graph.
    UNLISTED: tuple[Theorem, ...] = (
        Theorem(
            "lazy-leader",
            "switching",
            "upper",
            _is_full,
            2 * sqrt(2 * (1 + c) * K * T),
            HALF,
            Source(sources.KALAI, "Follow the Lazy Leader"),
            {epsilon: sqrt(2 / ((1 + c) * K * T))},
            learner="lazy-leader",
        ),
        Theorem(
            "label-efficient",
            "oblivious",
            "upper",
            _is_learnable,
            T * sqrt(2 * log(K) / q),
            TWO_THIRDS,
            Source(sources.FENG_LOH, "Lemma 1"),
            _label_efficient(T**_TWO_THIRDS),
            learner="label-efficient",
        ),
    )
