"""The node-and-arrow drawing of a small graph."""

from rich.cells import cell_len
from rich.segment import Segment
from textual import events
from textual.strip import Strip

from fbtool_tui import looks
from fbtool_tui.document import Version
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import Inked, View
from fbtool_tui.widgets.sketch import Sketch

MOST_DRAWN_NODES = 10


class Picture(Inked):
    """Draws the version that it is given."""

    _version: Version | None = None
    _sketch: Sketch | None = None
    _lit: frozenset[int] = frozenset()
    _cursor: tuple[int, int] | None = None

    def draw(self, version: Version | None) -> None:
        self._version, self._sketch = version, None
        self.refresh()

    def on_resize(self) -> None:
        self.draw(self._version)

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        if self._version is None:
            return Strip.blank(width, self.ink())
        if self._version.graph.node_count > MOST_DRAWN_NODES:
            note = (
                f"Graphs of up to {MOST_DRAWN_NODES} nodes are drawn." if y == height // 2 else ""
            )
            return Strip([Segment(note.center(width), self.ink(looks.MUTED))])
        if self._sketch is None:
            self._sketch = Sketch(self._version, width, height, self._lit, self._cursor)
        segments, x = [], 0
        while x < width:
            text, style = self._sketch.cells.get((x, y), (" ", ""))
            segments.append(Segment(text, self.ink(style)))
            x += max(cell_len(text), 1)
        return Strip(segments).simplify().adjust_cell_length(width, self.ink())


class Drawing(Picture, View):
    """The current graph, with the witness and the cursor's edge lit. A click goes to a node."""

    def show(self, change: Change) -> None:
        if change & (Change.GRAPH | Change.CURSOR | Change.HIGHLIGHT):
            self._lit, self._cursor = self.session.highlight.nodes, self.session.cursor
            self.draw(self.session.version)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self._sketch and offset in self._sketch.nodes:
            node = self._sketch.nodes[offset]
            self.session.move_cursor(node, node)
