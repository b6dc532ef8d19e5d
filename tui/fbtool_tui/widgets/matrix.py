"""The adjacency matrix: a row sees the columns that it marks. Only the cells in view are drawn."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import ClassVar

from rich.cells import set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from fbtool.whatif import REGIMES, UNCHANGED
from fbtool_tui import looks
from fbtool_tui.document import toggle_effects
from fbtool_tui.looks import Run
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import View, command
from fbtool_tui.widgets.matrix_grid import Grid

_FAR = 10**9
_TITLE = "Row sees column"


class Matrix(ScrollView, View, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1, 0)", show=False),
        Binding("down,j", "move(1, 0)", show=False),
        Binding("left,h", "move(0, -1)", show=False),
        Binding("right,l", "move(0, 1)", show=False),
        Binding("pageup", "page(-1, 0)", show=False),
        Binding("pagedown", "page(1, 0)", show=False),
        Binding("shift+left", "page(0, -1)", show=False),
        Binding("shift+right", "page(0, 1)", show=False),
        Binding("home", f"move(-{_FAR}, -{_FAR})", show=False),
        Binding("end", f"move({_FAR}, {_FAR})", show=False),
        Binding("space,enter", "screen.toggle_edge", "Toggle edge"),
        Binding("s", "screen.toggle_loop", show=False),
        command("w", "screen.set_probability", "Set the edge's probability"),
        command("a", "screen.add_node", "Add a node", footer="Add node"),
        command("r", "screen.rename_node", "Rename the node in the cursor's row"),
        command("x,delete", "screen.remove_node", "Remove the node in the cursor's row"),
    ]

    FOLLOWS = Change.GRAPH | Change.CURSOR | Change.HIGHLIGHT
    ALLOW_SELECT = False

    grid = Grid()
    lettered = False
    """Whether a cell that changes the regime shows the new regime's letter, and not a star."""

    def on_mount(self) -> None:
        marks = zip(looks.OBSERVABILITY.values(), ("strong", "weak", "unobservable"), strict=True)
        self.border_subtitle = Content(" ").join(
            Content.assemble(mark, (f" {name}", looks.MUTED)) for mark, name in marks
        )

    def show(self, change: Change) -> None:
        session = self.session
        if Change.GRAPH in change:
            self._fit()
        if Change.CURSOR in change:
            self._reveal(*session.cursor)
        elif Change.HIGHLIGHT in change and session.highlight.nodes:
            self._reveal(*[min(session.highlight.nodes)] * 2)
        elif Change.HIGHLIGHT in change and session.highlight.edges:
            self._reveal(*divmod(session.highlight.edges[0], session.graph.node_count))
        super().show(change)

    def on_resize(self) -> None:
        self.show(Change.ALL)

    def _ink(self, style: str = "") -> Style:
        """A style such as "bold $success", in the theme's colours and over this widget's own."""
        return (self.visual_style + self.app.stylesheet.parse_style(style)).rich_style

    def _fit(self) -> None:
        count = self.session.graph.node_count
        key = "letter: class if toggled" if self.lettered else "* changes class or rate"
        title = f"{_TITLE}; {key}"
        self.border_title = Content(title if len(title) + 4 <= self.size.width else _TITLE)
        grid = self.grid = Grid.fitting(self.session.graph, self.size.width, self.size.height)
        width = grid.gutter + count * grid.cell_width
        # Scrolling moves by whole cells, so the last one may need slack to come into view.
        slack = grid.cell_width - 1 if width >= self.size.width else 0
        fits = width <= self.size.width and grid.header_height + count <= self.size.height
        self.virtual_size = Size(width + (0 if fits else slack), grid.header_height + count)

    @property
    def _page(self) -> tuple[int, int]:
        """How many rows and columns are in view."""
        room, grid = self.scrollable_content_region, self.grid
        columns = (room.width - grid.gutter) // grid.cell_width
        return max(room.height - grid.header_height, 1), max(columns, 1)

    @property
    def _columns(self) -> range:
        first = self.scroll_offset.x // self.grid.cell_width
        return range(first, min(first + self._page[1], self.session.graph.node_count))

    def _reveal(self, source: int, target: int) -> None:
        rows, columns = self._page
        top = min(source, max(self.scroll_offset.y, source - rows + 1))
        left = min(target, max(self._columns.start, target - columns + 1))
        self.scroll_to(left * self.grid.cell_width, top, animate=False, immediate=True)

    def render_line(self, y: int) -> Strip:
        source = y - self.grid.header_height + self.scroll_offset.y
        if y < self.grid.header_height:
            runs = self._header(y)
        else:
            runs = self._row(source) if source < self.session.graph.node_count else iter(())
        segments = [
            Segment("".join(text for text, _ in alike), self._ink(style))
            for style, alike in groupby(runs, itemgetter(1))
        ]
        return Strip(segments).adjust_cell_length(self.size.width, self._ink())

    def _header(self, line: int) -> Iterator[Run]:
        yield " " * self.grid.gutter, ""
        for target in self._columns:
            heading = self.grid.heading(self.session.graph.label(target), line)
            yield heading, self._label_style(target, self.session.cursor[1], looks.MUTED)

    def _label_style(self, node: int, cursor: int, plain: str) -> str:
        style = "bold $accent" if node in self.session.highlight.nodes else plain
        return f"{style} bold on $panel" if node == cursor else style

    def _row(self, source: int) -> Iterator[Run]:
        session, grid, columns = self.session, self.grid, self._columns
        version, highlight, cursor = session.version, session.highlight, session.cursor
        yield looks.WITNESS_MARK if source in highlight.nodes else " ", "$accent"
        yield looks.node_mark(version, source)
        label = looks.cut(version.graph.label(source), grid.label_width)
        yield " ", ""
        yield set_cell_size(label, grid.label_width + 1), self._label_style(source, cursor[0], "")
        row = version.graph.sees.row(source)
        seen, first = _within(row.data, columns), source * version.graph.node_count
        bought = _within(highlight.edges, range(first + columns.start, first + columns.stop))
        blank, edge = grid.cell("·"), grid.cell("■")
        for target in columns:
            text, style = edge if target in seen else blank, ""
            if source == target and target in seen:
                text = grid.cell(looks.SELF_LOOP)
            if target in seen and (chance := version.graph.probability(source, target)) < 1:
                text = grid.cell(grid.probability_text(chance))
            if (effect := toggle_effects(version, target)[source]) != UNCHANGED:
                mark = looks.regime_letter(REGIMES[effect]) if self.lettered else "*"
                text = grid.cell(text.strip() + mark)
                style = f"bold {looks.class_colour(REGIMES[effect].graph_class)}"
            if first + target in bought:
                under_cursor = self.has_focus and (source, target) == cursor
                text = grid.cell(looks.TO_ADD)
                style = looks.CURSOR if under_cursor else looks.WITNESS
            elif (source, target) == cursor:
                style = looks.CURSOR if self.has_focus else f"{style} on $primary 35%"
            yield text, style

    def action_move(self, down: int, right: int) -> None:
        source, target = self.session.cursor
        self.session.move_cursor(source + down, target + right)

    def action_page(self, down: int, right: int) -> None:
        rows, columns = self._page
        self.action_move(down * rows, right * columns)

    async def on_click(self, event: events.Click) -> None:
        """A click on a cell toggles it; one on a label moves there, and picks for a subgraph."""
        offset, grid = event.get_content_offset(self), self.grid
        if offset is None:
            return
        source, target = self.session.cursor
        in_rows, in_columns = offset.y >= grid.header_height, offset.x >= grid.gutter
        if in_rows:
            source = offset.y - grid.header_height + self.scroll_offset.y
        if in_columns:
            target = self._columns.start + (offset.x - grid.gutter) // grid.cell_width
        if source < self.session.graph.node_count and (not in_columns or target in self._columns):
            self.session.move_cursor(source, target)
            if in_rows and in_columns:
                await self.run_action("screen.toggle_edge")
            elif in_rows:
                await self.run_action("screen.in_pane('pick')")


def _within(ascending: Sequence[int], span: range) -> set[int]:
    """numpy's own search would hand the GIL to a job twice a row."""
    return set(ascending[bisect_left(ascending, span.start) : bisect_left(ascending, span.stop)])
