"""The Graph tab: the answer that `analyze` opens with, and the node under the cursor."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from fbtool.analysis import Analysis
from fbtool.render import advice, sections, words
from fbtool.render.document import Block, Code, Paragraph
from fbtool.render.inline import Muted, Strong, stacked
from fbtool.structure import reasons
from fbtool.text import cut_list, shown
from fbtool_tui import looks
from fbtool_tui.panes.base import TALL, Pane
from fbtool_tui.session import Change
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.printout import Printout
from fbtool_tui.widgets.table1 import Table1

_MOST_NEIGHBOURS = 1000


class GraphPane(Pane):
    PARTS = ("matrix", "advice")

    def compose(self) -> ComposeResult:
        yield titled(Printout(id="advice"), "What to expect", "v: the whole text, and back")
        yield Table1()
        with titled(VerticalScroll(id="node"), "Selected node", "s self-loop  r rename  x remove"):
            yield Passage(id="node-reason")
            yield Passage(id="neighbours")

    def update(self, change: Change) -> None:
        self.query_one(Table1).show(change)
        if Change.BOUNDS in change:
            self._advise()
        if Change.CURSOR in change:
            self._show_node()

    def action_next_part(self) -> None:
        super().action_next_part()
        self._advise()

    def _advise(self) -> None:
        brief = self.part == "matrix" and self.app.size.height < TALL
        printout = self.query_one("#advice", Printout)
        if analysis := self.session.analysis:
            printout.write(lambda: _advice(analysis, brief))
        else:
            printout.say("The regret to expect is shown once the solver ends. Esc stops it.")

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


def _advice(analysis: Analysis, brief: bool) -> Iterator[Block]:
    """If `brief`, only the lines in bold. Code becomes text, which wraps in a narrow pane."""
    texts: list[str] = []
    for block in sections.verdict(analysis):
        assert isinstance(block, Paragraph | Code)
        texts.append(Muted(stacked(block.lines)) if isinstance(block, Code) else block.text)
    note = words.review_note(texts, "Bounds (4)")
    for text in texts:
        if isinstance(text, Strong) or not brief:
            yield Paragraph(text)
        if note and text == advice.meaning(analysis):
            yield Paragraph(Muted(note))
    if analysis.reading and not brief:
        yield Paragraph(Muted(words.reading_text(analysis)))
