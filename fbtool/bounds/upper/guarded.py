"""Bounds for the guarded learner, one for each bound of centred exponential weights.

`docs/guard.md` has the proof.
"""

import functools
from dataclasses import replace

import sympy
from sympy import Max, Min, Rational, S, Symbol, exp, log

from fbtool.bounds import sources
from fbtool.bounds.sources import Source
from fbtool.bounds.symbols import G, H, J, K, T, c, eta, m, share, slack, tau
from fbtool.bounds.theorem import Theorem

LEARNERS = {"centred": "guarded", "batched-centred": "batched-guarded"}
"""The learners that can be guarded, and the names that they then have."""
UNGUARDED = {guarded: plain for plain, guarded in LEARNERS.items()}

reserve, allowance = Symbol("reserve"), Symbol("allowance")

with sympy.evaluate(False):
    # A short game needs a larger share to pay for the policy's first mistakes. The share falls
    # from T = 5,000 to 10,000, slowly enough that the guarantee still rises with T.
    _RESERVE_SHARE = Max(Min(2500 / T, Rational(1, 2)), Rational(1, 4))


@functools.lru_cache(maxsize=256)
def with_guard(theorem: Theorem) -> Theorem:
    """A bound G = ln K / η + T r, or the same on batches, plus the reserve that the guard spends.

    The guard's two new parameters are the `reserve` at the start, and r, the `allowance` for
    each round. With batches, both count regret on the batches' mean losses.
    """
    assert theorem.learner
    bound = theorem.formula
    named = {G: bound, share: _RESERVE_SHARE}
    with sympy.evaluate(False):
        if theorem.least_batch is None:
            # H is the bound without its factor F. With full information that is Hedge's bound, so
            # the share is measured from H, to keep the guarantee within it of the least bound.
            named[H] = bound.xreplace({f: S.One for f in bound.atoms(exp) if f.has(slack)})
            at_start = Max((1 + share) * H + -1 * G, 0)
            learning, steps, spent = G, T, reserve
        else:
            between_batches = m * J if theorem.adversary == "memory" else c * (J + -1)
            at_start = share * G / tau
            learning, steps, spent = (G + -1 * between_batches) / tau, J, tau * reserve
        return replace(
            theorem,
            key=theorem.key.replace("centred", "guarded"),
            formula=G + spent,
            source=Source(sources.FBTOOL, "the guarantee of the guarded learner"),
            definitions={
                **theorem.definitions,
                **named,
                reserve: at_start,
                allowance: (learning + -1 * log(K) / eta) / steps,
            },
            learner=LEARNERS[theorem.learner],
        )
