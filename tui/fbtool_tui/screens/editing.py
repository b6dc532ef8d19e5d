"""The workspace's actions on the graph."""

from collections.abc import Callable
from itertools import count

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import clean_label
from fbtool.io.amounts import amount
from fbtool.text import printable, shown
from fbtool.whatif import edge_text
from fbtool_tui.document import Origin
from fbtool_tui.failures import explained
from fbtool_tui.messages import Complaint, GraphWanted
from fbtool_tui.screens.dialogs import Prompt
from fbtool_tui.screens.search import NodeSearch
from fbtool_tui.widgets.base import SessionScreen


class Editing(SessionScreen):
    def _edit(
        self, change: Callable[[FeedbackGraph], FeedbackGraph], go_to: int | None = None
    ) -> None:
        try:
            self.session.edit(change, go_to)
        except FbtoolError as error:
            self.post_message(Complaint(explained(error)))

    def action_toggle_edge(self) -> None:
        source, target = self.session.cursor
        self._edit(lambda graph: graph.toggled(source, target))

    def action_toggle_loop(self) -> None:
        node = self.session.cursor[0]
        self._edit(lambda graph: graph.toggled(node, node))

    def action_set_probability(self) -> None:
        graph, (source, target) = self.session.graph, self.session.cursor
        present = graph.probability(source, target)

        def parse(text: str) -> float:
            if not 0 <= (chance := amount(text.strip())) <= 1:
                raise FbtoolError("give a number from 0 to 1, such as 0.25 or 25%")
            return chance

        def answered(chance: float | None) -> None:
            if chance is not None and chance != present:
                self._edit(lambda old: old.with_probability(source, target, chance))

        title = f"Probability of {edge_text(*graph.labels_of([source, target]))}"
        self.app.push_screen(Prompt(title, f"{present:.15g}", parse), answered)

    def action_loop_all(self) -> None:
        self._edit(FeedbackGraph.with_self_loops)

    def action_make_undirected(self) -> None:
        self._edit(FeedbackGraph.undirected)

    def action_add_node(self) -> None:
        size = self.session.graph.node_count
        free = next(name for name in map(str, count(size)) if self._owner(name) is None)
        self._ask_label(
            "Add a node", free, None, lambda new: self._edit(lambda old: old.with_node(new), size)
        )

    def action_rename_node(self) -> None:
        node = self.session.cursor[0]
        self._ask_label(
            "Rename the node",
            printable(self.session.graph.label(node)),
            node,
            lambda new: self._edit(lambda old: old.renamed(node, new)),
        )

    def action_remove_node(self) -> None:
        node = self.session.cursor[0]
        if self.session.graph.node_count == 1:
            self.post_message(Complaint("a graph needs at least one node"))
        else:
            self._edit(lambda graph: graph.without_node(node))

    def _owner(self, label: str) -> int | None:
        try:
            return self.session.graph.index(label)
        except FbtoolError:
            return None

    def _ask_label(
        self, title: str, value: str, node: int | None, use: Callable[[str], None]
    ) -> None:
        def parse(text: str) -> str:
            if not (label := clean_label(text)):
                raise FbtoolError("a label cannot be blank")
            if self._owner(label) not in (None, node):
                raise FbtoolError(f"there is a node {shown(label)} already")
            return label

        def answered(label: str | None) -> None:
            if label and (node is None or label != value):
                use(label)

        self.app.push_screen(Prompt(title, value, parse), answered)

    def action_step(self, steps: int) -> None:
        if self.session.history.can_step(steps):
            self.session.step(steps)

    def action_find_node(self) -> None:
        def go(node: int | None) -> None:
            if node is not None:
                self.session.move_cursor(node, node)

        self.app.push_screen(NodeSearch(self.session), go)

    def action_next_lit_node(self) -> None:
        if nodes := self.session.highlight.nodes:
            node = min(nodes, key=lambda node: (node <= self.session.cursor[0], node))
            self.session.move_cursor(node, node)

    def action_open_subgraph(self) -> None:
        """Open the subgraph on the lit nodes. It is a new graph: saving it asks for a name."""
        graph, nodes = self.session.graph, sorted(self.session.highlight.nodes)
        name = f"{self.session.version.origin.stem}-subgraph"
        if nodes:
            self.post_message(GraphWanted(lambda: Origin(name, graph.subgraph(nodes))))

    def action_solve_on(self) -> None:
        self.session.solve_on()
