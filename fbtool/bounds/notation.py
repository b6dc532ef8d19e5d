"""Formulas as one line of Unicode, as LaTeX, and as text that sympy parses back."""

import sympy
from sympy import Basic
from sympy.printing.latex import LatexPrinter

from fbtool.bounds.symbols import LATEX_NAMES, UNICODE_NAMES, T

_RELATIONS = {">=": "≥", "<=": "≤"}
_SUPERSCRIPTS = {2: "²", 3: "³"}


def to_parsable(expression: Basic) -> str:
    return str(sympy.sstr(expression, order="none"))


def to_latex(expression: Basic) -> str:
    return str(_Latex({"order": "none", "symbol_names": LATEX_NAMES}).doprint(expression))


class _Latex(LatexPrinter):
    """sympy's printer, which would drop a logarithm's base and bracket each partial sum."""

    def _print_log(self, expression: Basic, exp: str | None = None) -> str:
        name = r"\ln" if len(expression.args) == 1 else r"\log_2"
        operand = self._print(expression.args[0])
        if not expression.args[0].is_Atom:
            operand = rf"\left({operand}\right)"
        return f"{name}^{{{exp}}} {operand}" if exp else f"{name} {operand}"

    def _print_Add(self, expression: Basic, order: str | None = None) -> str:
        return " + ".join(map(self._print, expression.args)).replace("+ -", "- ")


def to_unicode(expression: Basic) -> str:
    """A formula on one line, with its terms in the order in which they were written.

    >>> from fbtool.bounds.symbols import K, T
    >>> with sympy.evaluate(False):
    ...     to_unicode(sympy.sqrt(T * sympy.log(K) / 2))
    '√(T ln K / 2)'
    """
    arguments = expression.args
    if expression.is_Symbol:
        return str(UNICODE_NAMES.get(expression, expression.name))
    if expression.is_Relational:
        if T in expression.rhs.free_symbols:
            expression = expression.reversed
            arguments = expression.args
        relation = _RELATIONS.get(expression.rel_op, expression.rel_op)
        return f"{to_unicode(arguments[0])} {relation} {to_unicode(arguments[1])}"
    if expression.is_Add:
        return " + ".join(map(to_unicode, arguments)).replace("+ -", "− ")
    if expression.is_Mul or _is_reciprocal(expression):
        return _quotient(expression)
    if expression.is_Pow:
        return _power(*arguments)
    if isinstance(expression, sympy.log):
        return _logarithm(expression, "")
    if isinstance(expression, sympy.floor):
        return f"⌊{to_unicode(arguments[0])}⌋"
    if isinstance(expression, sympy.Min | sympy.Max):
        return f"{type(expression).__name__.lower()}({', '.join(map(to_unicode, arguments))})"
    return "e" if expression == sympy.E else str(expression)


def _is_reciprocal(expression: Basic) -> bool:
    return bool(expression.is_Pow and expression.exp == -1)


def _factors(expression: Basic) -> list[Basic]:
    if not expression.is_Mul:
        return [expression]
    return [factor for part in expression.args for factor in _factors(part)]


def _quotient(expression: Basic) -> str:
    factors = _factors(expression)
    above = [factor for factor in factors if not _is_reciprocal(factor)]
    below = [part for factor in factors if _is_reciprocal(factor) for part in _factors(factor.base)]
    if not below:
        return _product(above)
    divisor = _product(below)
    return f"{_product(above) or 1} / " + (f"({divisor})" if len(below) > 1 else divisor)


def _product(factors: list[Basic]) -> str:
    text, previous_is_plain = "", True
    for factor in factors:
        is_plain = factor.is_Atom or factor.is_Add
        joined = not text or (previous_is_plain and is_plain)
        text += ("" if joined else " ") + (_operand(factor) if is_plain else to_unicode(factor))
        previous_is_plain = is_plain and not text.endswith("*")
    return text


def _power(base: Basic, exponent: Basic) -> str:
    if exponent == sympy.S.Half:
        return f"√{_operand(base)}"
    if exponent not in _SUPERSCRIPTS:
        return f"{_operand(base)}^({exponent})"
    if isinstance(base, sympy.log):
        return _logarithm(base, _SUPERSCRIPTS[exponent])
    return _operand(base) + _SUPERSCRIPTS[exponent]


def _logarithm(expression: Basic, superscript: str) -> str:
    name = "ln" if len(expression.args) == 1 else "log₂"
    operand = _operand(expression.args[0])
    return name + superscript + ("" if operand.startswith("(") else " ") + operand


def _operand(expression: Basic) -> str:
    text = to_unicode(expression)
    return text if expression.is_Atom or isinstance(expression, sympy.Max) else f"({text})"
