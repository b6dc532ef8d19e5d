"""The LaTeX of fbtool's formulas as MathML, which browsers typeset with no script.

sympy's own MathML printer reorders terms and drops a logarithm's base. Going by way of its LaTeX
makes the page and the paper agree.
"""

import re
from collections import deque
from html import escape

from fbtool.text import ASCII_STAND_INS

_TOKEN = re.compile(r"\\[A-Za-z]+|\d+(?:(?:\{,\}|\.)\d+)*|\S")
_LETTERS = {rf"\{name}": letter for letter, name in ASCII_STAND_INS.items() if letter.isalpha()}
_OPERATORS = {
    r"\leq": "≤",
    r"\geq": "≥",
    r"\times": "×",
    r"\lfloor": "⌊",
    r"\rfloor": "⌋",
    "-": "−",
}
_FUNCTIONS = {rf"\{name}": name for name in ("ln", "log", "min", "max")}
_THIN_SPACE = '<mspace width="0.17em"></mspace>'


def mathml(latex: str) -> str:
    r"""A formula as the content of a <math> element.

    >>> mathml(r"\sqrt{T}")
    '<mrow><msqrt><mrow><mi>T</mi></mrow></msqrt></mrow>'
    """
    return _row(deque([*_TOKEN.findall(latex), "}"]), "}")


def _row(tokens: deque[str], closing: str) -> str:
    items: list[str] = []
    while tokens[0] != closing:
        is_function, item = tokens[0] in _FUNCTIONS, _atom(tokens)
        while tokens[0] in "^_":
            tag = "msup" if tokens.popleft() == "^" else "msub"
            item = f"<{tag}>{item}{_atom(tokens)}</{tag}>"
        if is_function:
            before = _THIN_SPACE if items and not items[-1].startswith("<mo") else ""
            item = before + item + ("" if tokens[0] == r"\left" else _THIN_SPACE)
        items.append(item)
    tokens.popleft()
    return f"<mrow>{''.join(items)}</mrow>"


def _atom(tokens: deque[str]) -> str:
    match token := tokens.popleft():
        case "{":
            return _row(tokens, "}")
        case r"\left":
            left, inside, right = _atom(tokens), _row(tokens, r"\right"), _atom(tokens)
            # Chromium pads a bracket that may stretch, even if it need not.
            opening = "<mo>" if "<mfrac>" in inside else '<mo stretchy="false">'
            left, right = (bracket.replace("<mo>", opening) for bracket in (left, right))
            return f"<mrow>{left}{inside}{right}</mrow>"
        case r"\frac":
            return f"<mfrac>{_atom(tokens)}{_atom(tokens)}</mfrac>"
        case r"\sqrt" if tokens[0] == "[":
            tokens.popleft()
            degree = _row(tokens, "]")
            return f"<mroot>{_atom(tokens)}{degree}</mroot>"
        case r"\sqrt":
            return f"<msqrt>{_atom(tokens)}</msqrt>"
        case r"\tilde":
            return f'<mover accent="true">{_atom(tokens)}<mo stretchy="false">~</mo></mover>'
        case "/":
            return '<mo lspace="0" rspace="0">/</mo>'
        case r"\Omega":
            return '<mi mathvariant="normal">Ω</mi>'
    if token[0].isdigit():
        return f"<mn>{token.replace('{,}', ',')}</mn>"
    if token.isalpha() or token in _LETTERS or token in _FUNCTIONS:
        return f"<mi>{_LETTERS.get(token) or _FUNCTIONS.get(token, token)}</mi>"
    return f"<mo>{escape(_OPERATORS.get(token, token))}</mo>"
