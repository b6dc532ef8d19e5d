"""Running text for documents and figures: plain strings, formulas and emphasis.

A plain string is always text, so labels go in as they are. Only `typeset` makes formulas, and
only fbtool's own sentences pass through it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from sympy import Basic

from fbtool.bounds.notation import to_latex, to_unicode
from fbtool.text import ASCII_STAND_INS


@dataclass(frozen=True)
class Math:
    latex: str
    plain: str = field(repr=False)
    """The terminal's notation, for where mathematics cannot be shown."""


@dataclass(frozen=True)
class Strong:
    text: Text


@dataclass(frozen=True)
class Muted:
    text: Text


@dataclass(frozen=True)
class Break:
    """A new line within a table's cell."""


Text = str | Math | Strong | Muted | Break | tuple["Text", ...]

_SIGNS = {
    **{letter: rf"\{ASCII_STAND_INS[letter]}" for letter in "αβγδεηκτΩ"},
    **{"Õ": r"\tilde{O}", "*": "^*", "√T": r"\sqrt{T}", ",": "{,}"},
    **{"≤": r"\leq", "≥": r"\geq"},
}
_POWER = r"T\^\(\d+/\d+\)|\d+\^\d+|√T"
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+|/\d+)?"
_SYMBOL = r"δ\*|[TKJcdgmqαβγδεηκτΩÕ]"


def typeset(sentence: str, formulas: Iterable[Basic] = ()) -> Text:
    r"""One of the terminal's sentences, with its symbols, rates and `formulas` as mathematics.

    >>> typeset("regret T^(2/3) at T = 1e6")
    ('regret ', Math(latex='T^{2/3}'), ' at ', Math(latex='T = 10^{6}'))
    """
    known = {to_unicode(formula): _formula_latex(formula) for formula in formulas}
    longest_first = map(re.escape, sorted(known, key=len, reverse=True))
    term = "|".join((*(text for text in longest_first if len(text) > 1), _POWER, _NUMBER, _SYMBOL))
    relation = rf"(?<![\w.:^/-])((?:{term})(?: [=≤≥<>] (?:{term}))*)(?![\w^]|\.\w)"
    parts: list[Text] = []
    for place, piece in enumerate(re.split(relation, sentence)):
        if place % 2 and not re.fullmatch(r"[\d,./]+", piece):
            sides = re.split(r"( [=≤≥<>] )", piece)
            latex = "".join(known.get(side) or _term_latex(side) for side in sides)
            parts.append(Math(latex, piece))
        elif parts and isinstance(parts[-1], str):
            parts[-1] += piece
        elif piece:
            parts.append(piece)
    return tuple(parts)


def joined(separator: Text, texts: Iterable[Text]) -> Text:
    """Like `str.join`, and leaves out what is empty."""
    return tuple(part for text in texts if text for part in (separator, text))[1:]


def code_point(char: str) -> str:
    """What stands for a character that a font lacks."""
    return f"[U+{ord(char):04X}]"


@cache
def _formula_latex(formula: Basic) -> str:
    # A stacked fraction in an exponent is too small to read.
    return re.sub(r"\^\{\\frac\{(\d+)\}\{(\d+)\}\}", r"^{\1/\2}", to_latex(formula))


def _term_latex(term: str) -> str:
    term = re.sub(r"\^\(?([\d/]+)\)?", r"^{\1}", term)
    term = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", term).removeprefix(r"1 \times ")
    return re.sub("|".join(map(re.escape, _SIGNS)), lambda sign: _SIGNS[sign[0]], term)
