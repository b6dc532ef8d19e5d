"""The workspace's actions on the graph."""

from itertools import count

from textual import work
from textual.content import Content

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import clean_label
from fbtool.io.amounts import amount
from fbtool.text import printable, shown
from fbtool.whatif import edge_text
from fbtool_tui import looks
from fbtool_tui.notices import complain
from fbtool_tui.screens.dialogs import MOST_MATCHES, Picker, Prompt, Rows
from fbtool_tui.widgets.base import SessionScreen


class Editing(SessionScreen):
    def action_toggle_edge(self) -> None:
        source, target = self.session.cursor
        self.session.edit(lambda graph: graph.toggled(source, target))

    def action_toggle_loop(self) -> None:
        node = self.session.cursor[0]
        self.session.edit(lambda graph: graph.toggled(node, node))

    @work
    async def action_set_probability(self) -> None:
        graph, (source, target) = self.session.graph, self.session.cursor
        present = graph.probability(source, target)

        def parse(text: str) -> float:
            if not 0 <= (chance := amount(text.strip())) <= 1:
                raise FbtoolError("give a number from 0 to 1, such as 0.25 or 25%")
            return chance

        title = f"Probability of {edge_text(*graph.labels_of([source, target]))}"
        chance = await self.app.push_screen_wait(Prompt(title, f"{present:.15g}", parse))
        if chance is not None and chance != present:
            self.session.edit(lambda old: old.with_probability(source, target, chance))

    def action_loop_all(self) -> None:
        self.session.edit(FeedbackGraph.with_self_loops)

    def action_make_undirected(self) -> None:
        self.session.edit(FeedbackGraph.undirected)

    @work
    async def action_add_node(self) -> None:
        size = self.session.graph.node_count
        free = next(name for name in map(str, count(size)) if self._owner(name) is None)
        if label := await self._ask_label("Add a node", free, None):
            self.session.edit(lambda graph: graph.with_node(label), go_to=size)

    @work
    async def action_rename_node(self) -> None:
        node = self.session.cursor[0]
        present = printable(self.session.graph.label(node))
        if (label := await self._ask_label("Rename the node", present, node)) and label != present:
            self.session.edit(lambda graph: graph.renamed(node, label))

    def action_remove_node(self) -> None:
        node = self.session.cursor[0]
        if self.session.graph.node_count == 1:
            complain(self.app, FbtoolError("a graph needs at least one node"))
        else:
            self.session.edit(lambda graph: graph.without_node(node))

    def _owner(self, label: str) -> int | None:
        try:
            return self.session.graph.index(label)
        except FbtoolError:
            return None

    async def _ask_label(self, title: str, value: str, node: int | None) -> str | None:
        def parse(text: str) -> str:
            if not (label := clean_label(text)):
                raise FbtoolError("a label cannot be blank")
            if self._owner(label) not in (None, node):
                raise FbtoolError(f"there is a node {shown(label)} already")
            return label

        return await self.app.push_screen_wait(Prompt(title, value, parse))

    def action_step(self, steps: int) -> None:
        self.session.step(steps)

    @work
    async def action_find_node(self) -> None:
        search = NodeSearch(self.session, "Find a node", "Enter goes to it, Esc cancels")
        if (node := await self.app.push_screen_wait(search)) is not None:
            self.session.move_cursor(node, node)


class NodeSearch(Picker[int]):
    def matches(self, text: str) -> Rows:
        """The nodes whose labels hold the text in any case, with whole matches first."""
        version = self.session.version
        wanted, labels = text.strip().casefold(), version.graph.labels
        found = [node for node, label in enumerate(labels) if wanted in label.casefold()]
        found.sort(key=lambda node: (labels[node] != text, len(labels[node]) != len(wanted)))
        return [
            (node, Content.assemble(looks.node_mark(version, node), " ", shown(labels[node], 200)))
            for node in found[: MOST_MATCHES + 1]
        ]
