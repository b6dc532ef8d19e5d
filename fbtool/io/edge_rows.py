"""One pass over an edge table: the two ends of every row, and the other columns asked for."""

from collections.abc import Iterable

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.io.cells import Block, numbers
from fbtool.io.header import Layout
from fbtool.io.interning import Spellings
from fbtool.io.labels import cell_label
from fbtool.io.table import ARROWS, TextTable
from fbtool.limits import MAX_EDGES, require_at_most
from fbtool.sparse import Floats, Ints, Mask


class EdgeRows:
    """`ends` has two nodes a row, the same two where a label is `lone`.

    `spelled` has the labels as written, between NULs. `ways` has each row's arrow or Type, as a
    place in `way_words` or -1. `values` has the `valued` columns' numbers, and NaN for other cells.
    """

    def __init__(self, table: TextTable, layout: Layout, valued: Iterable[int] = ()) -> None:
        self.table, self.layout, self.head = table, layout, table.head[layout.first_row :]
        spellings, way_spellings, direction = Spellings(), Spellings(), layout.direction
        ends, lones, widths, ways, count = [], [], [], [np.empty(0, np.int32)], 0
        values: dict[int, list[Floats]] = {column: [] for column in valued}
        for block in table.blocks(layout.first_row):
            require_at_most(count := count + len(block.widths), MAX_EDGES, "rows")
            cells, lone = _end_cells(block, *layout.columns)
            ends.append(spellings.of_cells(block, cells))
            lones.append(lone)
            widths.append(block.widths.astype(np.int32))
            if table.separator is ARROWS:
                block.refuse(block.widths > 2, "has several arrows; write one edge a line")
                cells, given = block.column(1)
                arrows = way_spellings.codes(block, block.ends[cells - 1], block.starts[cells])
                ways.append(_spread(arrows, given, -1))
            elif direction is not None:
                cells, given = block.column(direction)
                ways.append(_spread(way_spellings.of_cells(block, cells), given, -1))
            for column, parts in values.items():
                cells, given = block.column(column)
                parts.append(_spread(numbers(block, cells), given, np.nan))
        ends = [np.concatenate(ends)]  # Frees the pieces before numbering takes more memory.
        self.labels, self.ends = spellings.nodes(ends.pop())
        self.lone, self.widths = np.concatenate(lones), np.concatenate(widths)
        self.ways = np.concatenate(ways)
        self.values = {column: np.concatenate(parts) for column, parts in values.items()}
        self.spelled = spellings.joined()
        self.way_words = [cell_label(text).casefold() for text in way_spellings.texts()]

    def pairs(self) -> Ints:
        """A number for each row, which rows with the same ends share."""
        return self.ends[::2].astype(np.int64) * len(self.labels) + self.ends[1::2]

    def refuse(self, faulty: Mask, *complaint: object) -> None:
        """Complain of the first faulty row, if there is one."""
        if faulty.any():
            raise FbtoolError(
                f"{self.table.row(self.layout.first_row, faulty.argmax())} ", *complaint
            )


def _end_cells(block: Block, source: int, target: int) -> tuple[Ints | slice, Mask]:
    """The source's and the target's cell of each row in turn, and the rows with no target."""
    if (source, target) == (0, 1) and block.filled_columns == 2 and block.widths.max() == 2:
        return slice(None), np.zeros(len(block.widths), bool)
    (sources, sourced), (targets, targeted) = block.column(source), block.column(target)
    block.refuse(~sourced, "has no source")
    block.refuse(~targeted & (block.widths > max(source, target) + 1), "has no target")
    return np.column_stack((sources, _spread(targets, targeted, sources))).ravel(), ~targeted


def _spread(found: np.ndarray, given: Mask, blank: float | Ints) -> np.ndarray:
    if len(found) == len(given):
        return found
    whole = np.full(len(given), blank, found.dtype)
    whole[given] = found
    return whole
