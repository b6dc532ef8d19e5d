"""Columns of losses or prices, which a spreadsheet may write as 2.5% or $1,200.50."""

import math
import re
from functools import lru_cache

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import numbers
from fbtool.io.labels import cell_label, number
from fbtool.io.table import SEMICOLONS, TextTable
from fbtool.sparse import Floats, Ints

_UNIT = "[A-Z]{0,2}[$¢-¥₠-⃀]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD"
_AMOUNT = re.compile(rf"([-+−]?)({_UNIT})? ?(.*?) ?({_UNIT}|%)?", re.DOTALL)
# Groups of three digits. A lone point or comma, as in 1.200, is left for `refuse_thousands`.
_GROUPED = re.compile(r"[-−]?[1-9]\d{0,2}(?![.,]\d{3}$)([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


@lru_cache(maxsize=2**16)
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
    first = table.head[first_row]
    opening = dict(enumerate(table.all_cells(first)))
    units = np.array([_digits_and_unit(opening.get(column, ""))[1] for column in columns.tolist()])
    if len(set(units) - {"", "%"}) > 1:
        raise FbtoolError(f"{first} has several currencies; convert them to one")
    parts = []
    for block in table.blocks(first_row):
        cells = block.firsts[:, None] + np.minimum(columns, block.widths[:, None] - 1)
        values = numbers(block, cells.ravel()).reshape(cells.shape)
        for row, place in np.argwhere(np.isnan(values) | (units != "")).tolist():
            cell = cell_label(block.spelled(cells[row, place]))
            fits = _digits_and_unit(cell)[1] == units[place]
            values[row, place] = amount(cell) if fits else np.nan
        values[columns >= block.widths[:, None]] = np.nan
        parts.append(values)
    if largest >= 1000 and re.search(rb"[.,]\d{3}(?!\d)", table.data):
        refuse_thousands(table, first_row, columns)
    return np.concatenate(parts)


def refuse_thousands(table: TextTable, first_row: int, columns: Ints) -> None:
    """Refuse 1,200, and 1.200 among whole numbers, unless another value has that decimal mark."""
    doubts: dict[str, str] = {}
    decimal_marks: set[str] = set()
    # Semicolons come from countries where a point is the mark between thousands.
    point_in_doubt = table.separator is SEMICOLONS
    for block in table.blocks(first_row):
        rows, places, cells, _ = block.all_cells()
        wanted = np.isin(places, columns)
        for row, cell in zip(rows[wanted].tolist(), cells[wanted].tolist(), strict=True):
            digits = _digits_and_unit(cell_label(block.spelled(cell)))[0].lstrip("-+−")
            if not (grouped := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}", digits)):
                decimal_marks.update(re.findall("[.,]", digits))
                point_in_doubt |= digits.isdecimal()
            elif grouped[1] not in doubts:
                doubts[grouped[1]] = f"on line {block.row(row).line}, {digits}"
        if decimal_marks and decimal_marks >= doubts.keys():
            return  # A file has one decimal mark, so the rest need not be looked at.
    for mark, place in doubts.items():
        if mark not in decimal_marks and (mark == "," or point_in_doubt or "," in decimal_marks):
            whole = re.sub(r".* |\D", "", place)
            raise FbtoolError(
                f"{place} may be thousands ({whole}); drop the mark, or add a decimal place"
            )
