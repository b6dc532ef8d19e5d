r"""Running text as LaTeX that plain pdflatex compiles, under any font encoding.

A character that its fonts lack becomes `\fbchar{4E2D}{中}`, which prints the code point.

>>> print(latex("50% of " + Math("T") + r" \é"))
50\% of $T$ \textbackslash{}\'{e}
"""

import re
import unicodedata

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from fbtool.render.inline import Markup, code_point
from fbtool.sentences import Math
from fbtool.text import printable

FALLBACK = r"\providecommand{\fbchar}[2]{[U+#1]\allowbreak}"

_ACCENTS = {
    **dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307", "`'^~=u.", strict=True)),
    **dict(zip("\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331", '"rHvdckb', strict=True)),
}
_ABOVE = 230
"""Unicode's combining class of the accents that go over a letter. TeX takes only one of them."""
_COMMANDS = {chr(code): command for code, command in get_builtin_uni2latex_dict().items()}
# Much of pylatexenc's table needs further packages or the T1 encoding. These need neither.
_PORTABLE = (
    "#$%&_{}\\^~<>–—‘’“”¡¿€£¥¢°©®§¶…•½¼¾µ™ßæÆœŒøØłŁı\xa0−≤≥≠≈±×÷·√∞∈→←↔↑↓†‡"
    "αβγδεζηθικλμνξοπρςστυφχψωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ"
)
_SPELLINGS = {
    **{char: re.sub(r"\\[a-zA-Z]+$", r"\g<0>{}", _COMMANDS[char]) for char in _PORTABLE},
    **{char: rf"{{\UseTextSymbol{{T1}}{_COMMANDS[char]}}}" for char in "ðÐþÞđĐ«»"},
    # Brackets and a star would be read as arguments of a line's end before them.
    **{char: "{" + char + "}" for char in "[]*"},
    **{char: rf"\textsuperscript{{{digit}}}" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{char: rf"\textsubscript{{{digit}}}" for digit, char in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"|": r"\textbar{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"},
}
_IN_MATH = str.maketrans(
    {
        char: command.removeprefix(r"\ensuremath{").removesuffix("}") + " "
        for char, command in _COMMANDS.items()
        if command.startswith(r"\ensuremath{") and not char.isascii()
    }
    | {"×": r"\times ", "·": r"\cdot ", "…": r"\ldots ", "√": r"\surd ", "Õ": r"\tilde{O}"}
)


def math_latex(math: Math) -> str:
    r"""What goes between the dollars.

    >>> print(math_latex(Math("δ* ≤ 1,200")))
    \delta ^* \leq 1{,}200
    """
    return " ".join(math.latex.translate(_IN_MATH).split())


def _escaped(text: str) -> str:
    spelled = "".join(_spelling(char) or _fallback(char) for char in _composed(text))
    return re.sub(r"([-',])(?=\1)", r"\1\\kern0pt ", spelled)  # No ligatures.


latex = Markup(
    plain=_escaped,
    math=lambda math: f"${math_latex(math)}$",
    strong=r"{\bfseries\boldmath %s}",
    muted=r"{\footnotesize %s}",
    line_break="\\newline\n",
)


def as_printed(text: str) -> str:
    """The characters that `latex(text)` puts on the page."""
    return "".join(char if _spelling(char) else code_point(char) for char in _composed(text))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def _spelling(char: str) -> str | None:
    if char in _SPELLINGS or char.isascii():
        return _SPELLINGS.get(char, char)
    letter, *accents = list(unicodedata.normalize("NFD", char))
    stacks = sum(unicodedata.combining(accent) == _ABOVE for accent in accents) > 1
    if stacks or not (letter.isascii() and char.isalpha() and set(accents) <= set(_ACCENTS)):
        return None
    for accent in map(_ACCENTS.get, reversed(accents)):  # The one above the letter goes on first.
        command = r"\UseTextAccent{T1}\k" if accent == "k" else rf"\{accent}"
        letter = f"{command}{{{letter}}}"
    return letter


def _fallback(char: str) -> str:
    return rf"\fbchar{{{ord(char):04X}}}{{{char}}}"
