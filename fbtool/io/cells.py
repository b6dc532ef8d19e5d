"""Cut text into rows and cells, a block of lines at a time. Every table goes through here.

Cuts are looked for in a shadow of the block, in which comments are blank and quoted cells are
solid. The cells themselves are spans of the block's own bytes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fbtool.errors import FbtoolError
from fbtool.io.labels import cell_label, number
from fbtool.io.source import line_at
from fbtool.limits import MAX_LINE_LENGTH, require_at_most
from fbtool.sparse import Floats, Ints, Mask
from fbtool.text import shown

Bytes = NDArray[np.uint8]

BLOCK_BYTES = 2**19  # The arrays of one block stay in the processor's cache.
ROW_CELLS = 1000  # A `Row` is for judging a layout, which needs no more cells than this.
# Such a cell at the start of a line must not hide the row as a comment.
SPREADSHEET_ERROR = rb"#(?:N/A|NV\b|NAME\?|[A-Z/0]{3,9}!)"
_TAB, _NEWLINE, _SPACE, _QUOTE, _BRACE = b'\t\n "{'
_CUT = 0xFF  # Never part of UTF-8.
_WIDEST = 32
_EXACT_DIGITS = 15
# Maps what may stand in a number to what float() takes, and all else to a letter that it refuses.
_FOR_FLOAT = np.full(256, ord("?"), np.uint8)
_FOR_FLOAT[list(b'\x000123456789+-.eE," ')] = list(b"\x000123456789+-.eE.  ")


@dataclass(frozen=True)
class Separator:
    """What stands between cells: one byte, or else any match of `pattern`.

    Where `runs` is set, spaces and tabs separate too, and several in a row count as one.
    """

    name: str
    byte: int = _CUT
    pattern: bytes = b""
    runs: bool = False
    beside_quotes: bytes = b""


@dataclass(frozen=True)
class Row:
    """One row, in Python strings. `spelled` keeps the quotes; `width` leaves out blank ends."""

    spelled: tuple[str, ...]
    width: int
    data: bytes = field(repr=False)
    offset: int

    @cached_property
    def cells(self) -> tuple[str, ...]:
        return tuple(map(cell_label, self.spelled))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def line(self) -> int:
        return line_at(self.data, self.offset)

    @property
    def line_start(self) -> int:
        return self.data.rfind(b"\n", 0, self.offset) + 1

    @property
    def text(self) -> str:
        start = self.line_start
        return self.data[start : start + 400].partition(b"\n")[0].decode(errors="ignore").strip()

    def __str__(self) -> str:
        return f"line {self.line} ({shown(self.text, 30)})"


@dataclass(frozen=True)
class Block:
    """Cell c is `text[starts[c]:ends[c]]`; row r has `widths[r]` cells from `firsts[r]` on."""

    data: bytes
    origin: int
    text: bytes
    starts: Ints
    ends: Ints
    firsts: Ints
    widths: Ints

    @property
    def codes(self) -> Bytes:
        return np.frombuffer(self.text, np.uint8)

    @cached_property
    def filled_columns(self) -> int:
        """How many columns are known to have no blank cell."""
        return int(self.widths.min(initial=ROW_CELLS)) if (self.ends > self.starts).all() else 0

    def spelled(self, cell: int) -> str:
        return self.text[self.starts[cell] : self.ends[cell]].decode()

    def row(self, index: int | np.integer, most: int = ROW_CELLS) -> Row:
        first, width = int(self.firsts[index]), int(self.widths[index])
        spelled = tuple(map(self.spelled, range(first, first + min(width, most))))
        return Row(spelled, width, self.data, self.origin + int(self.starts[first]))

    def refuse(self, faulty: Mask, complaint: str) -> None:
        """Complain of the first faulty row, if there is one."""
        if faulty.any():
            raise FbtoolError(f"{self.row(faulty.argmax())} {complaint}")

    def column(self, column: int) -> tuple[Ints, Mask]:
        """The cells of a column that are not blank, and which rows have one."""
        if self.filled_columns > column:
            return self.firsts + column, np.ones(len(self.firsts), bool)
        cells = self.firsts + np.minimum(column, self.widths - 1)
        given = (self.widths > column) & (self.ends[cells] > self.starts[cells])
        return cells[given], given

    def all_cells(self) -> tuple[Ints, Ints, Ints, Mask]:
        """Every cell of every row: its row, its column, its number, and if it is not blank."""
        rows = np.repeat(np.arange(len(self.widths)), self.widths)
        columns = np.arange(len(rows)) - (np.cumsum(self.widths) - self.widths)[rows]
        cells = self.firsts[rows] + columns
        return rows, columns, cells, self.ends[cells] > self.starts[cells]


def split(data: bytes, separator: Separator, start: int = 0) -> Iterator[Block]:
    """The rows from offset `start` on. Blank rows and comments are left out."""
    for origin, text, shadow in shadows(data, separator, start):
        # Padded, so that any cell can be loaded eight bytes at a time.
        yield Block(data, origin, text + bytes(8), *_cut(shadow, separator))


def shadows(data: bytes, separator: Separator, start: int) -> Iterator[tuple[int, bytes, Bytes]]:
    """Each block's offset, its text between two newlines, and its shadow."""
    size = BLOCK_BYTES
    while start < len(data):
        end = data.find(b"\n", start + size)
        end = len(data) if end < 0 else end
        require_at_most(end - data.rfind(b"\n", 0, end) - 1, MAX_LINE_LENGTH, "bytes in one line")
        text = b"\n" + data[start:end] + b"\n"
        shadow, unclosed = _shadow(text, separator)
        if unclosed is None:
            yield start - 1, text, shadow
            start, size = end + 1, BLOCK_BYTES
        elif end < len(data) and size < MAX_LINE_LENGTH:
            size *= 4  # A quoted cell may run on past the block's last line.
        else:
            raise FbtoolError(
                f"line {line_at(data, start - 1 + unclosed)} opens a quote that does not close at "
                'the end of a cell; inside quotes, write " twice'
            )


def _shadow(text: bytes, separator: Separator) -> tuple[Bytes, int | None]:
    shadow = np.frombuffer(text, np.uint8)
    if not any(mark in text for mark in (b'"', b"#", b"%", b"{")):
        return shadow, None
    edge = rb"[ \t\n,;|" + re.escape(separator.beside_quotes) + b"]"
    # The leading character class lets the search skip ordinary text quickly.
    special = (
        rb'[\n"#{](?:'
        rb"(?<=\n)[ \t]*+(?!" + SPREADSHEET_ERROR + rb")[#%].*"  # a comment line
        rb"|(?<=[ \t]#)(?![^ \t\n]).*"  # a comment after the cells
        rb"|(?<=[ \t,;]\{)['\"].*"  # networkx's dictionary of attributes
        rb"|(?<=" + edge + rb'")(?:(?:[^"]++|"")*+"(?=' + edge + rb"))?)"  # a quoted cell
    )
    starts, lengths, inside = _matches(special, text)
    solid = (shadow[starts] == _QUOTE) | (shadow[starts] == _BRACE)
    unclosed = starts[solid & (lengths == 1)]
    shadow = shadow.copy()
    shadow[inside] = np.repeat(np.where(solid, _QUOTE, _SPACE).astype(np.uint8), lengths)
    shadow[0] = _NEWLINE
    return shadow, int(unclosed[0]) if len(unclosed) else None


def _matches(pattern: bytes, text: bytes) -> tuple[Ints, Ints, Mask]:
    """Where each match starts, how long it is, and which bytes lie in a match."""
    pieces = re.split(b"(" + pattern + b")", text)
    lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
    inside = np.repeat(np.arange(len(pieces)) % 2 == 1, lengths)
    return np.cumsum(lengths)[:-1:2], lengths[1::2], inside


def _cut(shadow: Bytes, separator: Separator) -> tuple[Ints, Ints, Ints, Ints]:
    if separator.pattern:
        places, _, inside = _matches(separator.pattern, shadow.tobytes())
        shadow = np.where(inside, np.uint8(_SPACE), shadow)
        shadow[places] = _CUT
    is_cut = (shadow == _NEWLINE) | (shadow == separator.byte)
    is_blank = (shadow == _SPACE) | (shadow == _TAB)
    cuts = np.flatnonzero(is_cut | is_blank if separator.runs else is_cut)
    starts: Ints = cuts[:-1] + 1
    ends: Ints = cuts[1:]
    bounds = np.flatnonzero(shadow[cuts] == _NEWLINE)
    if not separator.runs:
        starts, ends = _trimmed(shadow, starts, ends, is_blank & ~is_cut)
    filled = ends > starts
    if filled.all():
        return starts, ends, bounds[:-1], np.diff(bounds)
    kept = np.flatnonzero(filled)
    kept_before = np.concatenate(([0], np.cumsum(filled)))[bounds]
    if separator.runs:
        starts, ends = starts[kept], ends[kept]
        firsts, widths = kept_before[:-1], np.diff(kept_before)
    else:
        firsts = bounds[:-1]
        widths = np.concatenate(([0], kept + 1))[kept_before[1:]] - firsts
    return starts, ends, firsts[widths > 0], widths[widths > 0]


def _trimmed(shadow: Bytes, starts: Ints, ends: Ints, padding: Mask) -> tuple[Ints, Ints]:
    """The cells without padding. One that is only `""` becomes blank."""
    if padding.any():
        solid = np.flatnonzero(~padding)
        before, after = padding[starts], padding[ends - 1]
        starts[before] = solid[solid.searchsorted(starts[before])]
        ends[after] = np.maximum(solid[solid.searchsorted(ends[after]) - 1] + 1, starts[after])
    if (shadow == _QUOTE).any():
        empty = (ends - starts == 2) & (shadow[starts] == _QUOTE) & (shadow[ends - 1] == _QUOTE)
        ends[empty] = starts[empty]
    return starts, ends


def counts_up(rows: list[Row]) -> bool:
    """Whether the first cells number the rows, from 0 or from 1."""
    firsts = [number(row.cells[0]) for row in rows]
    return any(firsts == list(range(base, base + len(rows))) for base in (0, 1))


def numbers(block: Block, cells: Ints) -> Floats:
    """`number` of many cells at once."""
    starts, ends = block.starts[cells], block.ends[cells]
    lengths = ends - starts
    if len(cells) and lengths.min() > 0 and lengths.max() <= _WIDEST:
        columns = np.arange(lengths.max())[:, None]
        within = columns < lengths
        characters = block.codes.take(starts + columns, mode="clip") * within
        digits = characters - np.uint8(ord("0"))
        if len(columns) <= _EXACT_DIGITS and ((digits < 10) == within).all():
            values = np.zeros(len(cells))
            for digit, present in zip(digits, within, strict=True):
                values = np.where(present, values * 10 + digit, values)
            return values
        spelled = np.ascontiguousarray(_FOR_FLOAT[characters].T).view(f"S{len(columns)}")
        try:
            with np.errstate(over="ignore"):
                return spelled.ravel().astype(np.float64)
        except ValueError:
            pass  # Some cell is no plain number; `number` finds out which.
    texts = [block.text[start:end] for start, end in zip(starts, ends, strict=True)]
    value_of = {text: number(cell_label(text.decode())) for text in set(texts)}
    return np.array([value_of[text] for text in texts])
