"""The theorems' lower bounds: for every learner, some adversary forces this much regret."""

from fractions import Fraction
from functools import partial

import sympy
from sympy import E, Max, Min, Rational, log, sqrt

from fbtool.bounds import sources
from fbtool.bounds.rates import HALF, TWO_THIRDS
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import K, T, alpha, beta, c, delta, gamma
from fbtool.bounds.theorem import Theorem, for_other_costs
from fbtool.structure.classes import GraphClass

_THIRD, _TWO_THIRDS = Rational(1, 3), Rational(2, 3)
_lower_bound = partial(Theorem, side="lower")

with sympy.evaluate(False):
    _THEOREMS = (
        _lower_bound(
            "no-choice",
            "oblivious",
            lambda found: found.graph_class == GraphClass.TRIVIAL,
            sympy.S.Zero,
            Fraction(0),
            sources.BY_DEFINITION,
        ),
        _lower_bound(
            "fair-coins",
            "oblivious",
            lambda found: found.graph.node_count >= 2,
            sqrt(T) / 4,
            HALF,
            Source(sources.FBTOOL, "fair coins on two actions"),
        ),
        _lower_bound(
            "independent-set",
            "oblivious",
            lambda found: found.graph_class.is_strong,
            sqrt(alpha * T),
            HALF,
            Source(sources.ALON, "Theorem 1"),
            conditions=(T >= K**3,),
            has_constant=False,
        ),
        _lower_bound(
            "weak-domination",
            "oblivious",
            lambda found: found.graph_class.is_weak,
            (delta / log(K) ** 2) ** _THIRD * T**_TWO_THIRDS,
            TWO_THIRDS,
            Source(sources.ALON, "Theorem 7"),
            has_constant=False,
            remark="printed there with 1/150, which its proof does not establish",
        ),
        _lower_bound(
            "weak-pair",
            "oblivious",
            lambda found: found.graph_class.is_weak,
            T**_TWO_THIRDS / 16,
            TWO_THIRDS,
            Source(sources.ALON, "Theorem 11, corrected", adapted=True),
            remark="printed there with 1/8; one branch of its proof gives 1/16",
        ),
        _lower_bound(
            "unseen-node",
            "oblivious",
            lambda found: found.graph_class == GraphClass.UNOBSERVABLE,
            T / 4,
            Fraction(1),
            Source(sources.ALON, "Theorem 6"),
        ),
        _lower_bound(
            "bandit-subgraph",
            "switching",
            lambda found: found.beta.lower >= 2,
            beta**_THIRD * T**_TWO_THIRDS / (100 * log(T, 2)) + -1,
            TWO_THIRDS,
            Source(sources.DEKEL, "Theorem 2, adapted", adapted=True),
            conditions=(Max(beta, 6) <= T, c >= 1),
            remark="on β's witness, by Lemma 10; less the switch that it charges for round 1",
        ),
        _lower_bound(
            "not-strongly-revealing",
            "switching",
            lambda found: (
                found.graph_class.is_learnable and not found.classification.strongly_revealing
            ),
            T**_TWO_THIRDS
            * Max(1, Min(gamma, T) / log(E * K) ** 2) ** _THIRD
            / (1024 * log(2 * T, 2)),
            TWO_THIRDS,
            Source(sources.CHARACTERIZATION, "Theorem 1"),
            conditions=(T >= 2, c >= 1),
        ),
        _lower_bound(
            "theorem-3",
            "memory",
            lambda found: found.graph_class.is_strong,
            (T + -1) ** _TWO_THIRDS / (500 * log(T + -1, 2)),
            TWO_THIRDS,
            Source(sources.FENG_LOH, "Theorem 3 and Corollary 1"),
            conditions=(T > 11,),
            feedback="one-step",
            loss_range=2,
        ),
    )
    LOWER_BOUNDS = (*_THEOREMS, *for_other_costs(_THEOREMS))
