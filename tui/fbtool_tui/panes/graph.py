"""The Graph tab: the drawing, the node under the cursor and, given room, the whole answer."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content

from fbtool.sparse import Ints
from fbtool.structure import reasons
from fbtool.text import printable
from fbtool_tui import looks
from fbtool_tui.document import Version
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.drawing import Drawing
from fbtool_tui.widgets.rows import Rows
from fbtool_tui.widgets.summary import number_value
from fbtool_tui.widgets.table1 import Table1


class GraphPane(Pane):
    def compose(self) -> ComposeResult:
        yield titled(Drawing(), "Drawing")
        yield Table1()
        with titled(VerticalScroll(id="why"), "Why the graph is in this class"):
            yield Passage(id="reasons")
        with titled(Vertical(id="node"), "Selected node", "s self-loop  r rename  x remove"):
            yield Passage(id="node-reason")
            with Horizontal(id="neighbours"):
                yield Rows("sees", "nobody").add_class("-unmarked")
                yield Rows("seen-by", "nobody").add_class("-unmarked")

    def update(self, change: Change) -> None:
        self.query_one(Drawing).show(change)
        self.query_one(Table1).show(change)
        if change & (Change.GRAPH | Change.NUMBERS):
            self.query_one("#reasons", Passage).say(self._why())
        if change & (Change.GRAPH | Change.CURSOR):
            self._show_node()

    def _why(self) -> Content:
        version = self.session.version
        sentences = reasons.class_reasons(version.graph, version.classification)
        parts: list[Content | str] = [" ".join(sentences), ""]
        for name in ("alpha", "delta"):
            structure = version.structure
            reason = reasons.number_reason(name, structure.numbers[name], 4) if structure else "…"
            parts.append(number_value(version, name) + f" ({reasons.NUMBER_NAMES[name]}): {reason}")
        if reading := version.origin.reading:
            note = " ".join((f"Read as {reading.description}.", *reading.notes))
            parts += ["", Content.styled(printable(note), looks.MUTED)]
        return looks.lines(*parts)

    def _neighbours(self, rows: Rows) -> Ints:
        version = self.session.version
        links = version.graph.sees if rows.id == "sees" else version.seen_by
        return links.row(self.session.cursor[0])

    def _show_node(self) -> None:
        version, node = self.session.version, self.session.cursor[0]
        reason = reasons.node_reason(version.graph, version.classification, node)
        self.query_one("#node-reason", Passage).say(
            Content.assemble(looks.node_mark(version, node), " ", reason)
        )
        for rows, title in zip(self.query(Rows), ("Sees", "Seen by"), strict=True):
            nodes = self._neighbours(rows)
            rows.border_title = Content(f"{title} ({len(nodes):,})")
            rows.fill(len(nodes), partial(_name, version, nodes))

    @on(Rows.Chosen)
    def _go_to_neighbour(self, event: Rows.Chosen) -> None:
        nodes = self._neighbours(event.rows)
        if event.place < len(nodes):
            self.session.move_cursor(int(nodes[event.place]), int(nodes[event.place]))


def _name(version: Version, nodes: Ints, place: int) -> Content:
    return looks.node_name(version, nodes[place])
