"""`write_csv`: a result's rows as a CSV file."""

import csv
import io
from collections.abc import Sequence

from fbtool.display import Record
from fbtool.render.destination import Destination, write_bytes
from fbtool.render.views import Result, records
from fbtool.text import printable


def write_csv(result: Result, path: Destination, rows: str | None = None) -> None:
    """Write `records(result, rows)` as UTF-8 CSV with a header."""
    write_bytes(csv_text(records(result, rows)).encode(), path)


def csv_text(rows: Sequence[Record]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front.

    >>> csv_text([{"label": "=1+1", "regret": -2.5}])
    "label,regret\\n'=1+1,-2.5\\n"
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(list(row) for row in rows[:1])
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
