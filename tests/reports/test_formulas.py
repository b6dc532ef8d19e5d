"""What a terminal or a browser shows of a formula must have the value that the theorem computes."""

import copy
import math
import re
import xml.etree.ElementTree as ET
from decimal import Decimal

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool.bounds.lower import LOWER_BOUNDS
from fbtool.bounds.notation import to_unicode
from fbtool.bounds.symbols import K, T, c, delta_star
from fbtool.bounds.upper import UNLISTED, UPPER_BOUNDS, guarded
from fbtool.examples import example_paths
from fbtool.render import words
from fbtool.render.documents.as_html import mathml
from fbtool.render.latex_text import latex, math_latex
from fbtool.sentences import joined, power, say, scientific
from fbtool.text import amount

FUNCTIONS = {
    "ln": math.log,
    "log₂": math.log2,
    "min": lambda values: min(values),
    "max": lambda values: max(values),
    "exp": math.exp,
    "√": math.sqrt,
}
FENCES = {"(": lambda inside: inside, "⌊": math.floor, "⌈": math.ceil}
POWERS = {"²": 2, "³": 3}


def read_line(text, values):
    """The number that a reader sees in a line of Unicode. What could be misread is refused."""
    names = "|".join(map(re.escape, sorted([*FUNCTIONS, *values], key=len, reverse=True)))
    tokens = [*re.findall(rf"{names}|[\d.]+|\S", text), ""]

    def take(*wanted):
        return tokens.pop(0) if tokens[0] in wanted else None

    def starts_factor():
        return tokens[0] not in ("", "+", "−", "/", ",", ")", "⌋", "⌉")

    def total():
        value = -term() if take("−") else term()
        while sign := take("+", "−"):
            value += term() if sign == "+" else -term()
        return (value, *rest) if take(",") and (rest := tupled(total())) else value

    def tupled(value):
        return value if isinstance(value, tuple) else (value,)

    def term():
        value = factor()
        while starts_factor():
            assert take("·") or not tokens[0][0].isdigit(), f"a number trails a factor in {text}"
            value *= factor()
        if take("/"):
            value /= factor()
            assert not starts_factor() and tokens[0] != "/", f"a divisor has no end in {text}"
        return value

    def factor():
        token = tokens.pop(0)
        if token in FUNCTIONS:
            exponent, is_open = POWERS.get(take(*POWERS), 1), tokens[0] != "("
            value = FUNCTIONS[token](factor() if is_open else fenced(tokens.pop(0))) ** exponent
            assert not (is_open and starts_factor()), f"an operand has no end in {text}"
        elif token in FENCES:
            value = fenced(token)
        else:
            value = values[token] if token in values else float(token)
        return value ** (factor() if take("^") else POWERS.get(take(*POWERS), 1))

    def fenced(opening):
        value = FENCES[opening](total())
        assert take(")", "⌋", "⌉"), text
        return value

    value = total()
    assert tokens == [""], text
    return value


def read_page(element, values):
    """The number, or the function, that a reader sees in presentation MathML."""

    def read(part):
        return read_page(part, values)

    def row(parts):
        if parts[0].text in FENCES:
            return FENCES[parts[0].text](row(parts[1:-1]))
        signs = [part.text for part in parts]
        if "," in signs:
            at = signs.index(",")
            rest = row(parts[at + 1 :])
            return (row(parts[:at]), *(rest if isinstance(rest, tuple) else [rest]))
        for at in reversed(range(len(parts))):
            if signs[at] in ("+", "−"):
                last = row(parts[at + 1 :])
                return (row(parts[:at]) if at else 0) + (last if signs[at] == "+" else -last)
        if "/" in signs:
            return row(parts[: signs.index("/")]) / row(parts[signs.index("/") + 1 :])
        first, rest = read(parts[0]), parts[1:]
        if callable(first) and rest:
            first, rest = first(read(rest[0])), rest[1:]
        assert not (rest and rest[0].tag.endswith("mn")), "a number trails a factor"
        return first * row(rest[rest[0].text in ("·", "⋅") :]) if rest else first

    parts, text = list(element), "".join(element.itertext())
    match element.tag.rpartition("}")[2]:
        case "mrow" if text in values and all(part.tag.endswith("mi") for part in parts):
            return values[text]
        case "mi" | "mo":
            return values.get(text) or FUNCTIONS[text]
        case "msup" if text in values:
            return values[text]
        case "msub" if text == "log2":
            return math.log2
        case "mn":
            return float(text)
        case "msup" | "msubsup":
            base = math.log2 if len(parts) == 3 else read(parts[0])
            exponent = read(parts[-1])
            return (lambda x: base(x) ** exponent) if callable(base) else base**exponent
        case "mfrac":
            return read(parts[0]) / read(parts[1])
        case "msqrt":
            return math.sqrt(row(parts))
    return row(parts)


def assert_reads_back(formula):
    symbols = sorted(formula.free_symbols, key=str)
    numbers = {symbol: 2.6 + 1.3 * place for place, symbol in enumerate(symbols)}
    numbers |= {symbol: 0.7 for symbol in symbols if symbol.name in ("q", "g")}  # Below 1.
    values = {to_unicode(symbol): value for symbol, value in numbers.items()}
    values |= {"e": math.e, "π": math.pi}
    expected = pytest.approx(sympy.lambdify(symbols, formula, "math")(*numbers.values()))
    shown = to_unicode(formula)
    assert read_line(shown, values) == expected, shown
    assert read_page(ET.fromstring(mathml(math_latex(shown))), values) == expected, shown.latex


def test_every_formula_of_every_theorem_reads_back():
    tables = [fbtool.analyze(path, switching_cost=3).bounds for path in example_paths()]
    formulas = {bound.formula for table in tables for bound in table}
    guards = (guarded.with_guard(one) for one in UPPER_BOUNDS if one.learner in guarded.LEARNERS)
    for one in {*UPPER_BOUNDS, *UNLISTED, *LOWER_BOUNDS, *guards}:
        sides = (side for condition in one.conditions for side in condition.args)
        formulas |= {one.formula, *one.definitions.values(), *sides, one.least_batch or T}
    for formula in formulas:
        assert_reads_back(sympy.sympify(formula, strict=True))
    assert len(formulas) > 60


def unevaluated(parts):
    """Formulas whose value is above 0, as they were written."""
    exponents = st.sampled_from([2, -1, *map(sympy.Rational, ("1/2", "2/3", "-1/2"))])
    return st.one_of(
        st.builds(lambda a, b: sympy.Mul(a, b, evaluate=False), parts, parts),
        st.builds(lambda a, b: sympy.Add(a, b, evaluate=False), parts, parts),
        st.builds(lambda a, b: sympy.Pow(a, b, evaluate=False), parts, exponents),
    )


LEAVES = [T, sympy.Symbol("mas"), c, delta_star, sympy.log(K), sympy.Add(T, -1, evaluate=False)]
LEAVES += [sympy.Integer(2), sympy.Integer(30), sympy.Rational(1, 3), sympy.Max(T, K)]


@settings(max_examples=150)
@given(st.recursive(st.sampled_from(LEAVES), unevaluated, max_leaves=6))
def test_any_formula_reads_back(formula):
    assert_reads_back(formula)


@pytest.mark.parametrize(
    ("sentence", "source"),
    [
        (
            say("$τ = {:,}$ or {}", 1169, amount(5.431e-5)),
            r"$\tau = 1{,}169$ or $5.431 \times 10^{-5}$",
        ),
        (say("$δ* ≤ {}$", scientific(Decimal(10**9))), r"$\delta ^* \leq 10^{9}$"),
        ("by " + power(2, 40) + "%", r"by $2^{40}$\%"),
        (joined(", ", [say("$T$"), "", say("{}", "$T$ = 1e6")]), r"$T$, \$T\$ = 1e6"),
    ],
)
def test_only_what_was_written_as_mathematics_is_typeset(sentence, source):
    assert latex(sentence) == latex(copy.deepcopy(sentence)) == source


def test_a_dagger_in_a_label_is_no_mark():
    rate = fbtool.analyze("graphs/label-efficient.txt").best_known["memory-1"]
    note = words.review_note(["a†", words.marked_rate(rate)])
    assert "‡ are derived here" in note and "†" not in note


@pytest.mark.parametrize("path", example_paths(), ids=lambda path: path.stem)
def test_no_formula_is_left_in_the_terminals_notation(path):
    for horizon in (2, 10**6):
        page = fbtool.analyze(path, horizon=horizon).bounds._repr_html_().split("</style>")[1]
        prose = re.sub(r'<span class="plain">.*?</math>|<[^>]*>', "", page)
        assert not re.search(r"[\^√≤≥²³₂⌊]| / |\bln\b|\d e\d", prose)
        assert "\\" not in page
