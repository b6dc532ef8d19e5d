"""The Graph tab: the drawing, the node under the cursor and, given room, the whole answer."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from fbtool.structure import reasons
from fbtool.text import cut_list, printable, shown
from fbtool_tui import looks
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.drawing import Drawing
from fbtool_tui.widgets.summary import number_value
from fbtool_tui.widgets.table1 import Table1

_MOST_NEIGHBOURS = 1000


class GraphPane(Pane):
    def compose(self) -> ComposeResult:
        yield titled(Drawing(), "Drawing")
        yield Table1()
        with titled(VerticalScroll(id="why"), "Why the graph is in this class"):
            yield Passage(id="reasons")
        with titled(VerticalScroll(id="node"), "Selected node", "s self-loop  r rename  x remove"):
            yield Passage(id="node-reason")
            yield Passage(id="neighbours")

    def update(self, change: Change) -> None:
        self.query_one(Table1).show(change)
        if Change.NUMBERS in change:
            self.query_one("#reasons", Passage).update(self._why())
        if Change.CURSOR in change:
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

    def _show_node(self) -> None:
        version, graph, node = self.session.version, self.session.graph, self.session.cursor[0]
        reason = reasons.node_reason(graph, version.classification, node)
        self.query_one("#node-reason", Passage).update(
            Content.assemble(looks.node_mark(version, node), " ", reason)
        )
        lists = []
        for title, links in (("Sees", graph.sees), ("Seen by", version.seen_by)):
            nodes = links.row(node)
            labels = cut_list(map(shown, map(graph.label, nodes)), len(nodes), _MOST_NEIGHBOURS)
            heading = Content.styled(f"{title} ({len(nodes):,}): ", "bold")
            lists.append(heading + (", ".join(labels) or "nobody"))
        self.query_one("#neighbours", Passage).update(looks.lines(*lists))
