"""The bounds of centred exponential weights with α in place of mas. The manual has the proof."""

from dataclasses import replace

import sympy
from sympy import Expr, Rational, sqrt

from fbtool.bounds.symbols import A, J, T, U, U_estimate, V, a, b, eta, mas, n
from fbtool.bounds.theorem import Theorem
from fbtool.sentences import say

_REMARK = say(
    "$a$ is $α$, or the number of chains that hold the looped nodes; $n + 1$ is the number of "
    "looped nodes, or the mean length of those chains; $b$ is 1, or 3/2 if $a$ is $α$ and the "
    "one-way edges may form a cycle"
)


def uses_mas(theorem: Theorem) -> bool:
    return V in theorem.definitions and theorem.definitions[V].has(mas, A)


def following_alpha(theorem: Theorem) -> Theorem:
    """The same bound with U, the variance of the looped nodes at the rate η, in place of mas.

    U depends on η, so η is tuned to an estimate W of it. The bound uses U itself.
    """
    definitions = dict(theorem.definitions)
    variance, rate = definitions.pop(V), definitions.pop(eta)
    with sympy.evaluate(False):
        earlier = {name: value for name, value in definitions.items() if not value.has(A)}
        later = {name: _with(U, value) for name, value in definitions.items() if value.has(A)}
        steps = J if J in definitions else T
        return replace(
            theorem,
            key=f"{theorem.key}-directed",
            covers=lambda found: theorem.covers(found) and found.width is not None,
            definitions={
                **earlier,
                U_estimate: _looped_variance(sqrt(steps / a)),
                eta: _with(U_estimate, rate.xreplace({V: variance})),
                U: _looped_variance(8 / (a * eta)),
                V: _with(U, variance),
                **later,
            },
            remark=_REMARK,
        )


def _looped_variance(ratio: Expr) -> Expr:
    return a * (b + n * (1 + -1 * (1 + ratio) ** (-1 / n)))


def _with(looped_variance: Expr, expression: Expr) -> Expr:
    return expression.xreplace({mas: looped_variance, A: looped_variance + Rational(1, 2)})
