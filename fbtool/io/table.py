"""A text table: its separator, its first rows, and a way to go through the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from fbtool.io.cells import Block, Row, Separator, shadows, split
from fbtool.io.numbers import is_number
from fbtool.io.reading import Remarks
from fbtool.io.separators import ANY, guess_separator, named_separator

HEAD_ROWS = 100  # The layout is judged on these.
TITLE_ROWS = 20
_HEAD_LINE_BYTES = 20_000
_EXCEL_SEPARATOR = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
_PREAMBLE = re.compile(rb"(?:[ \t]*+(?:[#%].*+)?\n){0,1000}+")


@dataclass(frozen=True)
class Table:
    """`head` holds the first rows, and `complete` says that there are no others."""

    data: bytes
    separator: Separator
    guessed: bool
    head: list[Row]
    complete: bool

    @classmethod
    def of(cls, data: bytes, delimiter: str | None) -> Table:
        start = 0
        if declared := _EXCEL_SEPARATOR.match(data):
            start, delimiter = declared.end(), delimiter or declared[1].decode()
        if delimiter is None:
            separator = guess_separator(list(islice(_masked_lines(data), HEAD_ROWS)))
        else:
            separator = named_separator(delimiter)
        rows = (
            block.row(index)
            for block in split(data, separator, start)
            for index in range(len(block.widths))
        )
        head = list(islice(rows, HEAD_ROWS + 1))
        return cls(data, separator, delimiter is None, head[:HEAD_ROWS], len(head) <= HEAD_ROWS)

    def blocks(self, first_row: int, remarks: Remarks) -> Iterator[Block]:
        """The rows from `head[first_row]` to the end of the file."""
        if first_row >= len(self.head):
            return
        for block in split(self.data, self.separator, self.head[first_row].line_start):
            if block.commented and "comments" not in remarks.extras:
                remarks.extras.append("comments")
            yield block

    def all_cells(self, row: Row) -> tuple[str, ...]:
        """The cells of a row of the head, however many there are."""
        if len(row.spelled) < row.width:
            row = next(split(self.data, self.separator, row.line_start)).row(0, row.width)
        return row.cells

    def title_rows(self) -> int:
        """How many rows of words stand above a table of numbers, and are not its header."""
        width = self.head[-1].width
        for index, row in enumerate(self.head[:TITLE_ROWS]):
            fits = row.width == width or (1 < row.width == width - 1)
            if fits or all(is_number(cell) or not cell for cell in row.cells):
                return index
        return 0


def opening_comments(data: bytes) -> list[str]:
    """The comment lines above the first row."""
    preamble = _PREAMBLE.match(data)
    lines = preamble[0].decode().split("\n") if preamble else []
    return [line.strip() for line in lines if line.strip()]


def note_title(rows: list[Row], remarks: Remarks) -> None:
    if rows:
        more = f" and the {len(rows) - 1} after it" if len(rows) > 1 else ""
        remarks.ignored("a title", f"Skipped {rows[0]}{more} as a title.")


def _masked_lines(data: bytes) -> Iterator[str]:
    for _, _, shadow, _ in shadows(data, ANY, 0):
        for line in re.finditer(rb"[^\n]+", shadow.tobytes()):
            if line[0].strip(b" \t,;"):
                yield line[0][:_HEAD_LINE_BYTES].decode(errors="ignore")
