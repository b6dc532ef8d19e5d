"""Small helpers that put labels and numbers into sentences."""

import decimal
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from unicodedata import category, east_asian_width

from fbtool.sentences import scientific

_CONTROLS = ("Cc", "Cs", "Zl", "Zp")
"""Unicode's categories of control characters, surrogates, and line and paragraph separators."""
_REORDERING = frozenset("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")

ASCII_STAND_INS = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "η": "eta"},
    **{"κ": "kappa", "τ": "tau", "Õ": "O~", "Ω": "Omega", "√": "sqrt ", "≤": "<=", "≥": ">="},
    **{
        "−": "-",
        "±": "+/-",
        "×": "x",
        "÷": "/",
        "²": "^2",
        "³": "^3",
        "₂": "2",
        "⌊": "floor(",
        "⌋": ")",
    },
    **{"→": "->", "←": "<-", "…": "...", "†": "+", "‡": "++"},
    **{"·": "*", "⌈": "ceil(", "⌉": ")", "“": '"', "”": '"', "–": "-"},
    # The axes of a plot, and the braille dots of its lines.
    **{"─": "-", "│": "|", "┤": "+", "┬": "+"},
    **dict.fromkeys(map(chr, range(0x2801, 0x2900)), "."),
}


def printable(text: str) -> str:
    r"""Spell out the characters that would move the cursor, restyle or reorder the output.

    >>> print(printable("café\x1b[2J"))
    café\x1b[2J
    """
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in text)


def _is_control(char: str) -> bool:
    return category(char) in _CONTROLS or char in _REORDERING or char in "\ufffe\uffff"


def shown(label: str, width: int | None = 40) -> str:
    """A label for use in a sentence: printable, cut to `width` cells, quoted if it could mislead.

    >>> shown("a"), shown("low price")
    ('a', '"low price"')
    """
    if width is not None and 2 * len(label) > width:
        cells = accumulate(1 + (east_asian_width(char) in "WF") for char in label[: width + 1])
        fitting = sum(used <= width for used in cells)
        label = label if fitting == len(label) else label[: fitting - 1] + "…"
    text = printable(label)
    return f'"{text}"' if not text or any(char in text for char in " ,{}") else text


def label_set(labels: Sequence[str], most: int | None = 8, values: Iterable[str] = ()) -> str:
    """Labels in braces, cut as by `cut_list`, each with its value if there are values.

    >>> label_set("abcdef", most=2), label_set("a", values=["1/2"])
    ('{a, b, … 4 more}', '{a: 1/2}')
    """
    parts = (shown(label, None if most is None else 40) for label in labels)
    if values:
        parts = (f"{part}: {value}" for part, value in zip(parts, values, strict=True))
    return "{" + ", ".join(parts if most is None else cut_list(parts, len(labels), most)) + "}"


def cut_list(items: Iterable[str], count: int, most: int) -> list[str]:
    """The first `most` of `count` items and how many more there are, or all if that is no longer.

    >>> cut_list("abcdef", 6, 2), cut_list("abcde", 5, 2)
    (['a', 'b', '… 4 more'], ['a', 'b', 'c', 'd', 'e'])
    """
    more = f"… {count - most:,} more"
    first = list(islice(items, most + len(more)))
    fits = count <= len(first) and len(", ".join(first[most:])) <= len(more)
    return first if fits else [*first[:most], more]


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "node"), counted(1200, "edge")
    ('1 node', '1,200 edges')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def amount(value: float, rounding: str = decimal.ROUND_HALF_EVEN, digits: int = 4) -> str:
    """A number to so many significant digits. Round a bound outward, so that it stays true.

    >>> amount(12341.0, decimal.ROUND_CEILING), amount(0.00123456), amount(2.5e12)
    ('12,350', '0.001235', '2.5e12')
    """
    # Twelve digits first, so that float noise does not round 250 up to 250.1.
    rounded = decimal.Context(digits, rounding).create_decimal(f"{value:.12g}").normalize()
    if rounded and not 1e-4 <= abs(rounded) < 10**7:
        return scientific(rounded)
    return f"{rounded:,f}"
