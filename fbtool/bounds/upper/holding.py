"""Bounds for Hedge, and for the learners that keep playing one action and rarely explore."""

from fractions import Fraction

import sympy
from sympy import E, Expr, Max, Min, Rational, S, Symbol, exp, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import F, K, T, c, epsilon, eta, gamma, kappa, m, sticky, tau, wrap, x
from fbtool.bounds.symbols import queries as q
from fbtool.bounds.theorem import LUCK_OF_THE_DRAWS, Theorem, is_learnable
from fbtool.sentences import power, say
from fbtool.structure.classes import GraphClass
from fbtool.structure.survey import Structure

_HALF, _THIRD, _TWO_THIRDS = Rational(1, 2), Rational(1, 3), Rational(2, 3)


def _is_full(found: Structure) -> bool:
    return found.graph_class == GraphClass.FULL_INFORMATION


def _is_strongly_revealing(found: Structure) -> bool:
    return is_learnable(found) and found.classification.strongly_revealing


def _label_efficient(queries: Expr) -> dict[Symbol, Expr]:
    return {q: queries, epsilon: q / T, eta: sqrt(2 * q * log(K)) / T}


def _probing_in(rounds: Expr, cycle: Expr) -> dict[Symbol, Expr]:
    """x is the share of a cycle's rounds that go to probes."""
    return {
        x: rounds / Max(cycle, rounds),
        eta: sqrt(8 * tau * log(K) / T + 4 * x**2),
        F: exp(eta / 2),
    }


with sympy.evaluate(False):
    # Probes are dear only where losses are low, and there Hedge's variance is small.
    _HEDGE_AND_PROBES = tau * log(K) / eta + T * Min(
        eta / 8 + x, (F * eta + 2 * x) ** 2 / (8 * F * eta)
    )

    THEOREMS = (
        Theorem(
            "one-action",
            "memory",
            lambda found: found.graph_class == GraphClass.TRIVIAL,
            S.Zero,
            Fraction(0),
            sources.BY_DEFINITION,
            edges="any",
        ),
        Theorem(
            "hold",
            "memory",
            lambda found: found.graph_class == GraphClass.UNOBSERVABLE,
            T,
            Fraction(1),
            sources.BY_DEFINITION,
            remark="hold any one action",
            edges="any",
        ),
        Theorem(
            "hedge",
            "oblivious",
            _is_full,
            sqrt(T * log(K) / 2),
            HALF,
            Source(sources.TEXTBOOK, "Hedge"),
            {eta: sqrt(8 * log(K) / T)},
            learner="hedge",
            likely_excess=LUCK_OF_THE_DRAWS,
        ),
        Theorem(
            "dartboard",
            "switching",
            _is_full,
            2 * sqrt((c + _HALF) * T * log(K)),
            HALF,
            Source(sources.GEULEN, "Shrinking Dartboard"),
            {eta: sqrt(log(K) / ((c + _HALF) * T))},
            learner="dartboard",
        ),
        Theorem(
            "coupled-hedge",
            "switching",
            _is_full,
            sqrt((c + _HALF) * T * log(K)),
            HALF,
            Source(sources.FBTOOL, "coupled Hedge"),
            {eta: sqrt(4 * log(K) / ((c + _HALF) * T))},
            learner="coupled-hedge",
        ),
        Theorem(
            "lazy-revealing",
            "switching",
            lambda found: is_learnable(found) and found.classification.revealing_action is not None,
            T * sqrt(2 * log(K) / q) + q + 2 * c * q,
            TWO_THIRDS,
            Source(sources.FENG_LOH, "Theorem 5, corrected", adapted=True),
            _label_efficient(Min((T**2 * log(K) / (2 * (1 + 2 * c) ** 2)) ** _THIRD, T)),
            learner="lazy-revealing",
            exploration="revealing_action",
            remark=say("two switches a query, not one; this $q$ is the best one up to $T$"),
        ),
        Theorem(
            "lazy-exploration",
            "switching",
            is_learnable,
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
            "chain-probing",
            "switching",
            lambda found: is_learnable(found) and found.is_chain,
            2 * sqrt((2 * c + 1) * (K + -1) * T),
            HALF,
            Source(sources.FBTOOL, "comparison probing on a chain"),
            {epsilon: 1 / sqrt((2 * c + 1) * (K + -1) * T)},
            learner="comparison-probing",
        ),
        Theorem(
            "strongly-revealing",
            "switching",
            _is_strongly_revealing,
            sqrt(T * log(K)) * log(E * K * T) ** 2,
            HALF,
            Source(sources.CHARACTERIZATION, "Theorem 1"),
            conditions=(c <= 1,),
            has_constant=False,
            remark=say("its constant, {}, is of no practical use", power(2, 40)),
        ),
        Theorem(
            "dominating-probes",
            "switching",
            is_learnable,
            _HEDGE_AND_PROBES + c * (gamma + 1 + x + eta) * T / tau + tau,
            TWO_THIRDS,
            Source(sources.FBTOOL, "probing Hedge on a dominating set"),
            {**_probing_in(gamma, tau), sticky: S.One},
            conditions=(gamma <= T,),
            least_batch=gamma,
            learner="probing-hedge",
            exploration="gamma",
        ),
        Theorem(
            "probing-hedge",
            "memory",
            is_learnable,
            _HEDGE_AND_PROBES + m * T / tau + tau,
            TWO_THIRDS,
            Source(sources.FBTOOL, "probing Hedge"),
            {**_probing_in(K * (m + 1), tau + -1 * m), wrap: S.One},
            conditions=(K * (m + 1) <= T,),
            least_batch=K * (m + 1),
            learner="probing-hedge",
        ),
    )

    # Learners that the simulator has and that no graph's table lists: one is outdone by the
    # Shrinking Dartboard, and the other's queries are no actions of a graph.
    UNLISTED: tuple[Theorem, ...] = (
        Theorem(
            "lazy-leader",
            "switching",
            _is_full,
            2 * sqrt(2 * (1 + c) * K * T),
            HALF,
            Source(sources.KALAI, "Follow the Lazy Leader", adapted=True),
            {epsilon: sqrt(2 / ((1 + c) * K * T))},
            learner="lazy-leader",
        ),
        Theorem(
            "label-efficient",
            "oblivious",
            is_learnable,
            T * sqrt(2 * log(K) / q),
            TWO_THIRDS,
            Source(sources.FENG_LOH, "Lemma 1"),
            _label_efficient(T**_TWO_THIRDS),
            learner="label-efficient",
        ),
    )
