"""Formulas for people to read, and as text that sympy parses back. Terms keep their order.

Given an unevaluated formula, sympy's own printers drop a logarithm's base, and add stray brackets.
"""

from functools import cache

import sympy
from sympy import Basic

from fbtool.bounds.symbols import UNICODE_NAMES, T
from fbtool.sentences import Math

_RELATIONS = {">=": "≥", "<=": "≤"}
_FUNCTIONS = {
    sympy.log: ("ln(%s)", r"\ln\left(%s\right)"),
    sympy.exp: ("exp(%s)", r"\exp\left(%s\right)"),
    sympy.Min: ("min(%s)", r"\min\left(%s\right)"),
    sympy.Max: ("max(%s)", r"\max\left(%s\right)"),
    sympy.ceiling: ("⌈%s⌉", r"\left\lceil{%s}\right\rceil"),
}
"""How each is written in Unicode and in LaTeX."""


@cache
def to_parsable(expression: Basic) -> str:
    return str(sympy.sstr(expression, order="none"))


@cache
def to_unicode(expression: Basic) -> Math:
    r"""A formula on one line, which also knows its LaTeX.

    >>> from fbtool.bounds.symbols import K, T
    >>> with sympy.evaluate(False):
    ...     shown = to_unicode(sympy.sqrt(T * sympy.log(K) / 2))
    >>> print(shown, shown.latex)
    √(T·ln(K) / 2) \sqrt{\frac{T \ln\left(K\right)}{2}}
    """
    arguments = expression.args
    if expression.is_Symbol:
        name = Math(UNICODE_NAMES.get(expression, expression.name))
        return name if len(name) == 1 else _fill("%s", "{%s}", name)
    if expression.is_Relational:
        turned = expression.reversed if T in expression.rhs.free_symbols else expression
        return _listed(f" {_RELATIONS.get(turned.rel_op, turned.rel_op)} ", turned.args)
    if expression.is_Add or _factors(expression) != ([expression], []):
        return _sum(expression)
    if expression.is_Pow:
        return _power(*arguments)
    if expression.func is sympy.log and arguments[1:] == (2,):
        return _fill("log₂(%s)", r"\log_2\left(%s\right)", to_unicode(arguments[0]))
    if arguments:
        return _fill(*_FUNCTIONS[expression.func], _listed(", ", arguments))
    return Math("e" if expression is sympy.E else str(expression))


def _fill(plain: str, latex: str, *parts: Math) -> Math:
    return Math(plain % parts, latex % tuple(part.latex for part in parts))


def _listed(separator: str, expressions: tuple[Basic, ...]) -> Math:
    template = separator.join(["%s"] * len(expressions))
    return _fill(template, template, *map(to_unicode, expressions))


def _operand(expression: Basic) -> Math:
    """In brackets, unless it is a name, a function's value, or a number without a bar or a sign."""
    shown = to_unicode(expression)
    if expression.func in _FUNCTIONS or (expression.is_Atom and not {"/", "−"} & set(shown)):
        return shown
    return _fill("(%s)", r"\left(%s\right)", shown)


def _power(base: Basic, exponent: Basic) -> Math:
    if exponent == sympy.S.Half:
        return _fill("√(%s)", r"\sqrt{%s}", to_unicode(base))
    if exponent == 2:
        return _fill("%s²", "{%s}^2", _operand(base))
    return _fill("%s^(%s)", "{%s}^{%s}", _operand(base), to_unicode(exponent))


def _sum(expression: Basic) -> Math:
    template, parts = "", list[Math]()
    for term in _terms(expression):
        above, below = _factors(term)
        is_negative = (above + below).count(-1) % 2
        template += (" − %s" if is_negative else " + %s") if parts else "−" * is_negative + "%s"
        parts.append(_quotient(*([f for f in side if f not in (1, -1)] for side in (above, below))))
    return _fill(template, template, *parts)


def _terms(expression: Basic) -> list[Basic]:
    if not expression.is_Add:
        return [expression]
    return [term for part in expression.args for term in _terms(part)]


def _factors(expression: Basic) -> tuple[list[Basic], list[Basic]]:
    """Those above the line and those below it. A sign is a factor −1."""
    if expression.is_Mul:
        above, below = zip(*map(_factors, expression.args), strict=True)
        return [f for part in above for f in part], [f for part in below for f in part]
    if expression.is_Pow and expression.exp.is_Number and expression.exp < 0:
        base, exponent = expression.args
        inverse = base if exponent == -1 else sympy.Pow(base, abs(exponent), evaluate=False)
        return _factors(inverse)[::-1]
    if expression.is_Number and expression < 0:
        return [sympy.S.NegativeOne, abs(expression)], []
    return [expression], []


def _quotient(above: list[Basic], below: list[Basic]) -> Math:
    if not below:
        return to_unicode(above[0]) if len(above) == 1 and above[0].is_Atom else _product(above)
    over, under = _product(above), _product(below)
    plain = f"{over} / ({under})" if len(below) > 1 else f"{over} / {under}"
    # A fraction's line does the work of the brackets around a lone sum.
    over, under = (
        to_unicode(*side) if len(side) == 1 else _product(side) for side in (above, below)
    )
    return Math(plain, rf"\frac{{{over.latex}}}{{{under.latex}}}")


def _product(factors: list[Basic]) -> Math:
    """In LaTeX only a number has a dot before it, so that it does not read as an index."""
    parts = [to_unicode(factor) if factor.is_Pow else _operand(factor) for factor in factors]
    first, *others = parts or [Math("1")]
    latex = [rf"\cdot {part.latex}" if part[0].isdigit() else part.latex for part in others]
    return Math("·".join([first, *others]), " ".join([first.latex, *latex]))
