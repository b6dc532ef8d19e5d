"""A small graph as nodes and arrows.

Nodes sit on a ring, so an edit moves none of them. Lines are Braille dots, 2 × 4 to a cell.
"""

import math
from collections.abc import Collection

import numpy as np
from rich.cells import cell_len
from textual.content import Content
from textual.widget import Widget

from fbtool_tui import looks
from fbtool_tui.document import Version

MOST_DRAWN_NODES = 10

Cell = tuple[int, int]

_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
_ARROWHEADS = "▶◢▼◣◀◤▲◥"
_LONGEST_LABEL = 14


class Drawing(Widget):
    _version: Version | None = None
    _lit: Collection[int] = ()
    _cursor: Cell = (-1, -1)

    def draw(
        self, version: Version | None, lit: Collection[int] = (), cursor: Cell = (-1, -1)
    ) -> None:
        """Show a graph, with the nodes that are `lit` and the edges of the cursor's row marked."""
        self._version, self._lit, self._cursor = version, lit, cursor
        self.refresh()

    def render(self) -> Content:
        if self._version is None:
            return Content()
        if self._version.graph.node_count > MOST_DRAWN_NODES:
            return Content.styled(
                f" Graphs of up to {MOST_DRAWN_NODES} nodes are drawn.", looks.MUTED
            )
        self._cells: dict[Cell, looks.Run] = {}
        """The text and style at each (x, y). A label is one run, at its first cell."""
        self._taken: set[Cell] = set()
        self._dots: dict[Cell, int] = {}
        self._lay_out(self._version)
        rows = [Content()] * self.size.height
        for (x, y), run in sorted(self._cells.items()):
            if 0 <= y < len(rows) and (gap := x - rows[y].cell_length) >= 0:
                rows[y] = Content.assemble(rows[y], " " * gap, run)
        return looks.lines(*rows)

    def _lay_out(self, version: Version) -> None:
        graph, (width, height), cursor = version.graph, self.size, self._cursor
        room = max(2, min(_LONGEST_LABEL, width // max(3, (graph.node_count + 3) // 2) - 2))
        labels = [looks.cut(label, room) for label in graph.labels]
        centres = _ring(len(labels), width, height, max(map(cell_len, labels)) + 2)
        for node, (label, (x, y)) in enumerate(zip(labels, centres, strict=True)):
            sign, colour = looks.node_mark(version, node)
            style = looks.WITNESS if node in self._lit else "bold on $panel"
            length = cell_len(label) + 2
            left = x - length // 2
            self._cells[left, y] = f"{sign} ", f"{colour} {style}"
            self._cells[left + 2, y] = label, style
            self._taken |= {(column, y) for column in range(left - 1, left + length + 1)}
            if graph.looped[node]:  # On the outer side of the node, where no edge runs.
                corners, row = ("╭╮", y - 1) if y <= (height - 1) / 2 else ("╰╯", y + 1)
                style = "bold $primary" if cursor == (node, node) else ""
                self._cells[x - 1, row] = looks.SELF_LOOP.join(corners), style
                self._taken |= {(column, row) for column in range(x - 1, x + 2)}
        edges = zip(*(ends.tolist() for ends in graph.edge_arrays()), strict=True)
        # What the cursor's row sees is drawn last, and lit, to stand out in a dense graph.
        for source, target in sorted(edges, key=lambda edge: edge[0] == cursor[0]):
            if source != target:
                self._arrow(centres[source], centres[target], "$primary" * (source == cursor[0]))

    def _arrow(self, start: Cell, end: Cell, style: str) -> None:
        across, down = 2 * (end[0] - start[0]), 4 * (end[1] - start[1])
        steps = max(abs(across), abs(down), 1)
        path: list[Cell] = []
        for step in range(steps + 1):
            x, dot_x = divmod(math.floor(2 * start[0] + 1 + across * step / steps), 2)
            y, dot_y = divmod(math.floor(4 * start[1] + 2 + down * step / steps), 4)
            if (x, y) not in self._taken:
                path.append((x, y))
                self._dots[x, y] = self._dots.get((x, y), 0) | _DOTS[dot_x][dot_y]
                self._cells[x, y] = (chr(0x2800 + self._dots[x, y]), style or looks.MUTED)
        if path:
            turn = round(math.atan2(down, across) / (math.pi / 4)) % len(_ARROWHEADS)
            self._cells[path[-1]] = (_ARROWHEADS[turn], style)
            self._taken.add(path[-1])


def _ring(count: int, width: int, height: int, label_width: int) -> list[Cell]:
    """Centres that fill the room, with a row to spare above and below for self-loops."""
    start = np.pi if count == 2 else -np.pi / 2
    angles = start + 2 * np.pi * np.arange(count) / count
    tall = min(height - 3, 4 * count)
    wide = min(width - label_width - 2, max(3 * tall, 12) + label_width)
    points = np.column_stack((np.cos(angles), np.sin(angles)))
    middle, extent = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    points = (points - middle) / np.maximum(extent, 0.1) * (wide, tall)
    return [(int(x + width / 2 + 0.001), int(y + height / 2 + 0.001)) for x, y in points]
