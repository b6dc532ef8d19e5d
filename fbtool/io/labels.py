"""The label or the number that a cell spells."""

import csv
import math
import re
import unicodedata

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_SPACES = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_QUOTED = re.compile('"(?:[^"]++|"")*+"')
_NUMBER = re.compile(r"[-+]?(?:\d++[.,]?\d*+|[.,]\d++)(?:[eE][-+]?\d++)?", re.ASCII)
_WORDS = {"true": 1.0, "false": 0.0, "inf": math.inf, "infinity": math.inf, "-inf": -math.inf}


def plain_spacing(text: str) -> str:
    """The text with one kind of space, one kind of line end, and no zero-width spaces."""
    if not text.isascii():
        text = _LINE_ENDS.sub("\n", _SPACES.sub(" ", _INVISIBLE.sub("", text)))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\v", " ").replace("\f", " ")


def clean_label(text: str) -> str:
    r"""A label as the readers keep it: trimmed, with plain spaces, and in composed form (NFC).

    >>> clean_label(" cafe\u0301\xa0noir ")
    'café noir'
    """
    if text.isascii() and text.replace("_", "").isalnum():  # There may be millions of these.
        return text
    return unicodedata.normalize("NFC", plain_spacing(text)).strip()


def cell_label(cell: str) -> str:
    '''The label that a cell of a table spells.

    >>> cell_label('"a ""b"""')
    'a "b"'
    '''
    return clean_label(cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell)


def comma_separated(text: str) -> list[str]:
    """The items of a list as it is typed, where one that holds a comma is in double quotes.

    >>> comma_separated('a, "b,c"')
    ['a', 'b,c']
    """
    line = re.sub(r"[\r\n]", " ", text)
    return [item.strip() for item in next(csv.reader([line], skipinitialspace=True), [])]


def as_item(text: str) -> str:
    return quoted(text) if "," in text or '"' in text else text


def series(label: str) -> str:
    """What labels of one series share: v1 and v20, or any two single letters."""
    return "a" if len(label) == 1 and not label.isdigit() else re.sub(r"\d+", "0", label)


def quoted(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'


def number(label: str) -> float:
    """The value of a label, or NaN. A decimal comma is a point, and TRUE and FALSE are 1 and 0.

    >>> number("0,5"), number("TRUE"), number("NA")
    (0.5, 1.0, nan)
    """
    label = label.replace("−", "-")
    if _NUMBER.fullmatch(label):
        return float(label.replace(",", "."))
    return _WORDS.get(label.lower(), math.nan)


def is_number(label: str) -> bool:
    return not math.isnan(number(label))
