"""Check that the rows of a loss table are rounds, and that they are in order."""

import re
import warnings
from datetime import UTC
from itertools import pairwise

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.amounts import amount
from fbtool.io.labels import is_number
from fbtool.io.source import line_at
from fbtool.io.table import TextTable

ROUND_NAMES = ("t", "round", "rounds", "step")
_SUMMARY = re.compile(
    r"(?i)\W*(?:grand )?(?:(?:sub)?totals?|sum|mean|median|average|avg|std|stdev|all)\b"
)
_NO_DATE = re.compile(_SUMMARY.pattern + r"|\D*$")
_NO_ROUND = "has no round number or date; remove it if it is a summary"


def _time(cell: str, day_first: bool = False) -> float:
    """A date as seconds, or NaN."""
    if not re.search(r"\d", cell) or not np.isnan(amount(cell)):
        return np.nan
    from dateutil.parser import parse

    try:
        with warnings.catch_warnings(action="ignore"):
            date = parse(cell[:100], dayfirst=day_first and not cell[:4].isdecimal())
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ArithmeticError, ValueError):
        return np.nan


def is_date(cell: str) -> bool:
    return not np.isnan(_time(cell))


def check_rounds(table: TextTable, first_row: int, column: int, name: str) -> None:
    """Refuse summaries and a wrong order, as a column of rounds or dates shows them."""
    body, head = table.body(first_row), [row.cell(column) for row in table.head[first_row:]]
    # A summary may be the first row.
    if any(map(is_number, head[:2])):
        rounds = body.column(column).numbers()
        body.refuse(np.isnan(rounds), _NO_ROUND)
        steps = np.diff(rounds)
        # Other numbers may be the row numbers of a table that was shuffled on purpose.
        wrong = steps <= 0 if name.casefold() in ROUND_NAMES else (steps < 0) & (steps < 0).all()
    elif any(map(is_date, head[:2])):
        body.refuse(body.column(column).mapped(_NO_DATE.match, bool), _NO_ROUND)
        # Parsing is slow, so the first rows stand for all. 01/02 may have the day or month first.
        readings = [np.diff([_time(date, way) for date in head]) < 0 for way in (False, True)]
        wrong = min(readings, key=np.count_nonzero)
    else:  # Such as 2025Q1 or `week 7`.
        body.refuse(body.column(column).mapped(_SUMMARY.match, bool), _NO_ROUND)
        counts = [list(map(int, re.findall(r"\d{1,18}", cell))) for cell in head]
        wrong = np.array([len(head) > 1 and all(a > b > [] for a, b in pairwise(counts))])
    body[1:].refuse(
        wrong,
        "is out of order, and rows are played from the top; sort them oldest first, or remove "
        f"column {column + 1} to keep this order",
    )


def refuse_blank_rounds(table: TextTable, first_row: int, width: int) -> None:
    """Refuse a row of blank cells between two rounds, which is how pandas writes missing losses."""
    spaces = rb" {%d}" % max(width - 1, 1) if table.separator.runs else b"(?!)"
    pattern = rb'\n(?:%s| *+[,;|\t"][ ,;|\t"]*+)(?=\n)' % spaces
    blank = re.compile(pattern).search(table.data, table.head[first_row].offset)
    if blank and re.compile(rb"(?m)^[^#%\n]*?\w").search(table.data, blank.end()):
        line = line_at(table.data, blank.end())
        raise FbtoolError(f"on line {line}, every loss is blank; fill the round in, or remove it")
