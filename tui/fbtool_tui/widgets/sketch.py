"""A small graph as nodes and arrows on a character grid.

Nodes sit on a ring, so an edit moves none of them. Lines are Braille dots, 2 × 4 to a cell.
"""

import math
from collections.abc import Collection

from rich.cells import cell_len

from fbtool_tui import looks
from fbtool_tui.document import Version

Cell = tuple[int, int]
Run = tuple[str, str]

_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
_ARROWHEADS = "▶◢▼◣◀◤▲◥"
_LONGEST_LABEL = 14


class Sketch:
    """`cells` holds the text and style at each (x, y); a label is one run at its first cell."""

    def __init__(
        self,
        version: Version,
        width: int,
        height: int,
        lit: Collection[int] = (),
        cursor: tuple[int, int] | None = None,
    ) -> None:
        self.cells: dict[Cell, Run] = {}
        self.nodes: dict[Cell, int] = {}
        self._dots: dict[Cell, int] = {}
        self._arrowheads: set[Cell] = set()
        graph = version.graph
        room = max(2, min(_LONGEST_LABEL, width // max(3, (graph.node_count + 3) // 2) - 2))
        labels = [looks.cut(label, room) for label in graph.labels]
        self._centres = _ring(len(labels), width, height, max(map(cell_len, labels)) + 2)
        for node, label in enumerate(labels):
            style = looks.WITNESS if node in lit else "bold on $panel"
            self._place(node, looks.node_mark(version, node), label, style)
            if graph.looped[node]:
                self._loop(node, height, "bold $primary" if cursor == (node, node) else "")
        edges = zip(*(ends.tolist() for ends in graph.edge_arrays()), strict=True)
        # What the cursor's row sees is drawn last, and lit, to stand out in a dense graph.
        row = cursor[0] if cursor else None
        for source, target in sorted(edges, key=lambda edge: (edge[0] == row, edge == cursor)):
            if source != target:
                lit_style = "bold $primary" if cursor == (source, target) else "$primary"
                self._arrow(source, target, lit_style if source == row else "")

    def _place(self, node: int, mark: Run, label: str, style: str) -> None:
        x, y = self._centres[node]
        length = cell_len(label) + 2
        left = x - length // 2
        self.nodes |= {(column, y): node for column in range(left - 1, left + length + 1)}
        self.cells[left, y] = (
            f"{mark[0]} ",
            style if style == looks.WITNESS else f"{mark[1]} {style}",
        )
        self.cells[left + 2, y] = (label, style)

    def _loop(self, node: int, height: int, style: str) -> None:
        """On the outer side of the node, where no edge runs."""
        x, y = self._centres[node]
        corners, row = ("╭╮", y - 1) if y <= (height - 1) / 2 else ("╰╯", y + 1)
        self.cells[x - 1, row] = (looks.SELF_LOOP.join(corners), style)
        self.nodes |= {(column, row): node for column in range(x - 1, x + 2)}

    def _arrow(self, source: int, target: int, style: str) -> None:
        (x0, y0), (x1, y1) = self._centres[source], self._centres[target]
        across, down = 2 * (x1 - x0), 4 * (y1 - y0)
        steps = max(abs(across), abs(down), 1)
        path: list[Cell] = []
        for step in range(steps + 1):
            x, dot_x = divmod(math.floor(2 * x0 + 1 + across * step / steps), 2)
            y, dot_y = divmod(math.floor(4 * y0 + 2 + down * step / steps), 4)
            if (x, y) in self.nodes or (x, y) in self._arrowheads:
                continue
            path.append((x, y))
            self._dots[x, y] = self._dots.get((x, y), 0) | _DOTS[dot_x][dot_y]
            self.cells[x, y] = (chr(0x2800 + self._dots[x, y]), style or looks.MUTED)
        if path:
            turn = round(math.atan2(down, across) / (math.pi / 4)) % len(_ARROWHEADS)
            self.cells[path[-1]] = (_ARROWHEADS[turn], style)
            self._arrowheads.add(path[-1])


def _ring(count: int, width: int, height: int, label_width: int) -> list[Cell]:
    """Centres that fill the room, with a row to spare above and below for self-loops."""
    start = math.pi if count == 2 else -math.pi / 2
    angles = [start + 2 * math.pi * node / count for node in range(count)]
    tall = min(height - 3, 4 * count)
    wide = min(width - label_width - 2, max(3 * tall, 12) + label_width)

    def spread(values: list[float], extent: int, room: int) -> list[int]:
        low, high = min(values), max(values)
        scale = extent / (high - low) if high - low > 1e-9 else 0
        return [
            int((room - 1) / 2 + (value - (low + high) / 2) * scale + 0.501) for value in values
        ]

    xs = spread([math.cos(angle) for angle in angles], wide, width)
    ys = spread([math.sin(angle) for angle in angles], tall, height)
    return list(zip(xs, ys, strict=True))
