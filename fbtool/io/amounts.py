"""Columns of losses or prices, which a spreadsheet may write as 2.5% or $1,200.50."""

import math
import re
from functools import partial
from itertools import chain
from operator import indexOf

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import Cells
from fbtool.io.labels import cell_label, number
from fbtool.io.source import line_at
from fbtool.io.table import SEMICOLONS, TextTable
from fbtool.sparse import Floats, Ints

_UNIT = "[A-Z]{0,2}[$¢-¥₠-⃀]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD"
_AMOUNT = re.compile(rf"([-+−]?)({_UNIT})? ?(.*?) ?({_UNIT}|%)?", re.DOTALL)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Groups of three digits. A lone point or comma, as in 1.200, is left for `refuse_thousands`.
_GROUPED = re.compile(r"[-−]?[1-9]\d{0,2}(?![.,]\d{3}$)([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def _digits_and_unit(cell: str) -> tuple[str, str]:
    parts = _AMOUNT.fullmatch(cell) if len(cell) < 100 else None
    sign, before, digits, after = parts.groups("") if parts else ("", "", cell, "")
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    return sign + digits, before + after


def amount(cell: str) -> float:
    """The value of a cell, or NaN.

    >>> amount("2.5%"), amount("-$1,200.50"), amount("1.200,5 €"), amount("free")
    (0.025, -1200.5, 1200.5, nan)
    """
    digits, unit = _digits_and_unit(cell)
    # Moving the point is exact, and dividing by 100 is not.
    return number(f"{digits}e-2" if unit == "%" else digits)


def read_amounts(
    table: TextTable, first_row: int, columns: Ints, largest: float = math.inf
) -> Floats:
    """The values in `columns`, from `first_row` on. None is expected to be above `largest`.

    A cell is NaN if it is blank, is no number, or has another unit than the first in its column.
    """
    first, body = table.head[first_row], table.body(first_row)
    units = body[:1].column(columns).mapped(lambda cell: _digits_and_unit(cell)[1], object)
    if len(set(units) - {"", "%"}) > 1:
        raise FbtoolError(f"{first} has several currencies; convert them to one")
    values = np.empty((len(body), len(columns)))
    for unit in set(units):
        cells, parse = body.column(columns[units == unit]), partial(_amount_in, unit)
        found = cells.mapped(parse, float) if unit else cells.numbers(parse)
        values[:, units == unit] = found.reshape(len(body), -1)
    if largest >= 1000:
        refuse_thousands(table, body.column(columns))
    return values


def _amount_in(unit: str, cell: str) -> float:
    return amount(cell) if _digits_and_unit(cell)[1] == unit else math.nan


def refuse_thousands(table: TextTable, cells: Cells) -> None:
    """Refuse 1,200, and 1.200 among whole numbers, unless another value has that decimal mark."""
    for mark in ",.":
        holding = (some[np.strings.find(some, mark.encode()) >= 0] for _, some in cells.batches())
        marked = (cell for cell in chain.from_iterable(holding) if mark in _digits(cell))
        first = next(marked, b"")
        if not all(_THOUSANDS.fullmatch(_digits(cell)) for cell in chain([first], marked)):
            continue
        # Semicolons come from countries where a point is the mark between thousands.
        usual = mark == "," or table.separator is SEMICOLONS
        if usual or any(re.search(r"^\d+$|,", _digits(cell)) for cell in cells):
            line, digits = line_at(table.data, cells.starts[indexOf(cells, first)]), _digits(first)
            raise FbtoolError(
                f"on line {line}, {digits} may be thousands ({digits.replace(mark, '')}); "
                "drop the mark, or add a decimal place"
            )


def _digits(spelled: bytes) -> str:
    return _digits_and_unit(cell_label(spelled.decode()))[0].lstrip("-+−")
