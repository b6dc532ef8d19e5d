r"""Running text as LaTeX that plain pdflatex compiles, under any font encoding.

A character that its fonts lack becomes `\fbchar{4E2D}{中}`, which prints the code point.
"""

import re
import unicodedata

from fbtool.render.inline import Break, Math, Muted, Strong, Text, code_point
from fbtool.text import printable

FALLBACK = r"\providecommand{\fbchar}[2]{[U+#1]\allowbreak}"

_ACCENTS = {
    **dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307", "`'^~=u.", strict=True)),
    **dict(zip("\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331", '"rHvdckb', strict=True)),
}
_ABOVE = 230
"""Unicode's combining class of the accents that go over a letter."""
_MATH_ACCENTS = {'"': "ddot", "`": "grave", "'": "acute", "~": "tilde", "=": "bar", "v": "check"}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_GREEK_CAPITALS = (
    "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P Sigma T Upsilon Phi X Psi Omega"
)


def _pairs(chars: str, names: str, template: str) -> dict[str, str]:
    """A command for each character. A name of one letter is a Latin letter of the same shape."""
    return {
        char: template % name if len(name) > 1 else name
        for char, name in zip(chars, names.split(), strict=True)
    }


_IN_MATH, _COMMAND = r"\ensuremath{\%s}", r"\%s{}"
_SPELLINGS = {
    **{char: "\\" + char for char in "#$%&_{}"},
    # Brackets and a star would be read as arguments of a line's end before them.
    **{char: "{" + char + "}" for char in "[]*"},
    **_pairs("\\^~<>|", "backslash asciicircum asciitilde less greater bar", r"\text%s{}"),
    **_pairs("`–—‘’", "asciigrave endash emdash quoteleft quoteright", r"\text%s{}"),
    **_pairs("“”¡¿€", "quotedblleft quotedblright exclamdown questiondown euro", r"\text%s{}"),
    **_pairs("£¥¢°©®", "sterling yen cent degree copyright registered", r"\text%s{}"),
    **_pairs("§¶…•", "section paragraph ellipsis bullet", r"\text%s{}"),
    **_pairs("½¼¾µ™", "onehalf onequarter threequarters mu trademark", r"\text%s{}"),
    **_pairs("ßæÆœŒ", "ss ae AE oe OE", _COMMAND),
    **{"ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}"},
    **_pairs(
        "ðÐþÞđĐ«»", "dh DH th TH dj DJ guillemotleft guillemotright", r"\UseTextSymbol{T1}\%s{}"
    ),
    **_pairs("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK, _IN_MATH),
    **_pairs("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", _GREEK_CAPITALS, _IN_MATH),
    **_pairs("≤≥≠≈±×÷·√∞∈", "leq geq neq approx pm times div cdot surd infty in", _IN_MATH),
    **_pairs("→←↔↑↓†‡", "to gets leftrightarrow uparrow downarrow dagger ddagger", _IN_MATH),
    **{char: rf"\textsuperscript{{{digit}}}" for digit, char in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{char: rf"\textsubscript{{{digit}}}" for digit, char in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"−": r"\ensuremath{-}", "\xa0": "~", '"': r"\texttt{\char34}"},
}


def latex(text: Text) -> str:
    r"""LaTeX for running text.

    >>> print(latex(("50% of ", Math("T", "T"), r" \é")))
    50\% of $T$ \textbackslash{}\'{e}
    """
    match text:
        case str():
            spelled = "".join(_spelling(char) or _fallback(char) for char in _composed(text))
            return re.sub(r"([-',])(?=\1)", r"\1\\kern0pt ", spelled)  # No ligatures.
        case Math():
            return f"${text.latex}$"
        case Strong():
            return rf"{{\bfseries\boldmath {latex(text.text)}}}"
        case Muted():
            return rf"{{\footnotesize {latex(text.text)}}}"
        case Break():
            return "\\newline\n"
    return "".join(map(latex, text))


def as_printed(text: str) -> str:
    """The characters that `latex(text)` puts on the page."""
    return "".join(char if _spelling(char) else code_point(char) for char in _composed(text))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def _spelling(char: str) -> str | None:
    if char in _SPELLINGS or char.isascii():
        return _SPELLINGS.get(char, char)
    letter, *accents = list(unicodedata.normalize("NFD", char))
    letter = _SPELLINGS.get(letter, letter) if "Α" <= letter <= "ω" else letter
    if not (letter.isascii() and char.isalpha() and set(accents) <= set(_ACCENTS)):
        return None
    if letter.startswith("\\"):  # Greek is set as mathematics, which takes no text accent.
        return _math_accent(_ACCENTS[accents[0]], letter) if len(accents) == 1 else None
    above = [_ACCENTS[accent] for accent in accents if unicodedata.combining(accent) == _ABOVE]
    below = [_ACCENTS[accent] for accent in accents if unicodedata.combining(accent) != _ABOVE]
    for accent in above[:1] + below:
        command = r"\UseTextAccent{T1}\k" if accent == "k" else rf"\{accent}"
        letter = f"{command}{{{letter}}}"
    if len(above) < 2:
        return letter
    # Text accents do not stack, but a mathematical one sits on anything.
    return _math_accent(above[1], rf"\mbox{{{letter}}}")


def _math_accent(accent: str, letter: str) -> str | None:
    name = _MATH_ACCENTS.get(accent)
    return name and rf"\ensuremath{{\{name}{{{letter}}}}}"


def _fallback(char: str) -> str:
    return rf"\fbchar{{{ord(char):04X}}}{{{char}}}"
