"""Find a node by any part of its label."""

from textual import on
from textual.widgets import Input

from fbtool.graph import FeedbackGraph
from fbtool_tui import looks
from fbtool_tui.screens.dialogs import Picker
from fbtool_tui.session import PATIENCE, Session
from fbtool_tui.widgets.rows import Rows


class NodeSearch(Picker[int]):
    def __init__(self, session: Session) -> None:
        super().__init__("Find a node", "Enter goes to it, Esc cancels")
        self._jobs, self._version = session.jobs, session.version
        self._matches: list[int] = []
        self._submitted = False

    def on_mount(self) -> None:
        self._search()

    def on_unmount(self) -> None:
        self._jobs.drop("search")

    @on(Input.Changed)
    def _search(self) -> None:
        graph, text = self._version.graph, self.query_one(Input).value
        self._jobs.start("search", lambda job: matches(graph, text), self._list, patience=PATIENCE)

    def _list(self, nodes: list[int]) -> None:
        self._matches = nodes
        self.query_one(Rows).fill(
            len(nodes), lambda at: looks.node_name(self._version, nodes[at]), 0
        )
        if self._submitted:
            self._choose()

    @on(Input.Submitted)
    @on(Rows.Chosen)
    def _choose(self) -> None:
        # Enter may come before the search for the last letter ends.
        self._submitted = self._jobs.current("search") is not None
        if self._matches and not self._submitted:
            self.action_answer(self._matches[self.query_one(Rows).place])


def matches(graph: FeedbackGraph, text: str) -> list[int]:
    """The nodes whose labels hold the text in any case, with whole matches first."""
    wanted, labels = text.strip().casefold(), graph.labels
    found = [node for node, label in enumerate(labels) if wanted in label.casefold()]
    return sorted(found, key=lambda node: (labels[node] != text, len(labels[node]) != len(wanted)))
