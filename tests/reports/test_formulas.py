"""What a browser shows of a formula must have the value that the theorem computes."""

import math
import re
import xml.etree.ElementTree as ET

import pytest

import fbtool
from fbtool.bounds.lower import LOWER_BOUNDS
from fbtool.bounds.notation import to_unicode
from fbtool.bounds.upper import UPPER_BOUNDS
from fbtool.examples import example_paths
from fbtool.render.documents.mathml import mathml
from fbtool.render.inline import Math, typeset

LETTERS = ["T", "K", "m", "c", "α", "δ", "δ*", "γ", "β", "d", "τ", "J", "g", "η", "q", "κ", "ε"]
VALUES = {letter: 2.5 + place for place, letter in enumerate(LETTERS)} | {"e": math.e}
FUNCTIONS = {"ln": math.log, "min": min, "max": max}


def read(element):
    """The number, or the function, that a reader sees in presentation MathML."""
    parts = [part for part in element if part.tag != "mspace"]
    match element.tag, "".join(element.itertext()):
        case "mn", text:
            return float(text)
        case "mi", text:
            return FUNCTIONS.get(text) or VALUES[text]
        case "msup", "δ*":
            return VALUES["δ*"]
        case "msub", "log2":
            return math.log2
        case "msup", _:
            base, power = map(read, parts)
            return (lambda x: base(x) ** power) if callable(base) else base**power
        case "mfrac", _:
            return read(parts[0]) / read(parts[1])
        case "msqrt", _:
            return math.sqrt(read(parts[0]))
        case "mroot", _:
            return read(parts[0]) ** (1 / read(parts[1]))
    return read_row(parts)


def read_row(parts):
    if parts[0].text in ("(", "⌊"):
        return math.floor(read(parts[1])) if parts[0].text == "⌊" else read(parts[1])
    operations = {",": lambda *pair: pair, "+": lambda a, b: a + b, "−": lambda a, b: a - b}
    for sign, operation in (operations | {"/": lambda a, b: a / b}).items():
        for place, part in enumerate(parts):
            if part.text == sign:
                return operation(read_row(parts[:place]), read_row(parts[place + 1 :]))
    first, rest = read(parts[0]), parts[1:]
    if callable(first):
        first, rest = first(read(rest[0])), rest[1:]
    return first * read_row(rest) if rest else first


def test_every_formula_reads_back_from_its_mathml():
    theorems = UPPER_BOUNDS + LOWER_BOUNDS
    formulas = {f for one in theorems for f in (one.formula, *one.definitions.values())}
    for formula in (formula for formula in formulas if not formula.is_Number):
        (shown,) = typeset(to_unicode(formula), [formula])
        numbers = {symbol: VALUES[to_unicode(symbol)] for symbol in formula.free_symbols}
        expected = float(formula.xreplace(numbers))
        assert read(ET.fromstring(mathml(shown.latex))) == pytest.approx(expected), shown
    assert len(formulas) > 40


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("√T to T^(3/4)†", [r"\sqrt{T}", "T^{3/4}"]),
        ("τ = 1,169, η = 5.431e-5", [r"\tau = 1{,}169", r"\eta = 5.431 \times 10^{-5}"]),
        ("δ* = 5/2 at T = 1.1e7", [r"\delta^* = 5/2", r"T = 1.1 \times 10^{7}"]),
        ("c = 1e-09, c = 1e+09", ["c = 10^{-9}", "c = 10^{9}"]),
        ("Exp3.G, Theorem 1, inequality (9), arXiv:2606.03851v2, e.g. a K-armed", ["K"]),
    ],
)
def test_typesetting_finds_the_mathematics_and_nothing_else(sentence, formulas):
    assert [part.latex for part in typeset(sentence) if isinstance(part, Math)] == formulas


@pytest.mark.parametrize("path", example_paths(), ids=lambda path: path.stem)
def test_no_formula_is_left_in_the_terminals_notation(path):
    for horizon in (2, 10**6):
        page = fbtool.analyze(path, horizon=horizon).bounds._repr_html_().split("</style>")[1]
        prose = re.sub(r'<span class="plain">.*?</math>|<[^>]*>', "", page)
        assert not re.search(r"[\^√≤≥²³₂⌊]| / |\bln\b|\d e\d", prose)
        assert "\\" not in page
