"""What late feedback adds to a bound of centred exponential weights. The manual has the proof."""

import functools
from dataclasses import replace

import sympy
from sympy import Integer, exp, log, sqrt

from fbtool.bounds.symbols import J, K, T, eta, tau
from fbtool.bounds.theorem import Theorem


@functools.lru_cache(maxsize=256)
def with_late_feedback(theorem: Theorem, delay: int) -> Theorem:
    """The bound ln K / η + T r becomes ln K / η + T (e^(wηd) r + wηd/4), and η is tuned again.

    The delay d is the most decisions that await feedback when another is made. One such decision
    moves two mean log weights apart by at most wη, where w is the theorem's `late_spread`.
    Without a delay, or without a proof for one, the theorem is returned as it is.
    """
    if not (delay and theorem.late_spread):
        return theorem
    size, steps = (Integer(1), T) if theorem.least_batch is None else (tau, J)
    lag = Integer(theorem.late_spread * delay)
    with sympy.evaluate(False):
        first = size * log(K) / eta
        # From about here the factor e^(wηd) costs more than a larger rate gains.
        rate = sympy.Min(
            1 / sqrt(theorem.definitions[eta] ** -2 + lag * steps / (4 * log(K))), 1 / lag
        )
        return replace(
            theorem,
            formula=first
            + exp(lag * eta) * (theorem.formula + -1 * first)
            + size * steps * lag * eta / 4,
            definitions={**theorem.definitions, eta: rate},
        )
