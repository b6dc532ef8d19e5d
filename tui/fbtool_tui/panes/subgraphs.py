"""The Subgraphs tab: browse those that preserve observability, or pick nodes to be judged."""

from collections.abc import Callable, Iterable
from itertools import islice

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from fbtool.analysis import analyze
from fbtool.render.document import Block
from fbtool.render.subgraphs import preservation_blocks
from fbtool.subgraphs import OutOfTime, check_subgraph, preserving_subgraphs
from fbtool.text import label_set
from fbtool_tui.document import Origin
from fbtool_tui.files import open_graph
from fbtool_tui.jobs import PATIENCE, Job
from fbtool_tui.notices import explained
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import Change, Highlight
from fbtool_tui.widgets.base import titled
from fbtool_tui.widgets.choices import Choices
from fbtool_tui.widgets.printout import Printout

_FIRST_PAGE = 40
_INVITATION = "Select a subgraph, or pick nodes in the matrix: press p, or click their labels."


class SubgraphsPane(Pane):
    PARTS = ("preserving",)

    _wanted = _FIRST_PAGE
    _picked: frozenset[int] | None = None
    """The nodes that the user has picked by hand; None while the list's selection counts."""
    _idle_text = _INVITATION

    def compose(self) -> ComposeResult:
        self._list = Choices[frozenset[int]]("preserving", double_click=True)
        yield titled(self._list, "Subgraphs that preserve observability")
        yield titled(Printout(id="judgement"), "The selected set", "p pick a node  c clear  o open")

    def reset(self) -> None:
        self._wanted, self._picked, self._idle_text = _FIRST_PAGE, None, _INVITATION
        self._list.fill(())
        self._search()

    def update(self, change: Change) -> None:
        if Change.BOUNDS in change:
            self._judge()

    @property
    def _selected(self) -> frozenset[int]:
        return (self._list.item or frozenset()) if self._picked is None else self._picked

    def _search(self) -> None:
        """List `_wanted` subgraphs. There may be exponentially many, so more come on demand."""
        graph, limit, wanted = self.session.graph, self.session.time_limit, self._wanted
        found: list[tuple[frozenset[int], Content]] = []

        def work(job: Job) -> str:
            subgraphs = preserving_subgraphs(graph, time_limit=limit, budget=job.budget)
            try:
                for subgraph in islice(subgraphs, wanted):
                    members = frozenset(graph.indices(subgraph.graph.labels).tolist())
                    row = f"{subgraph.regime!s:20}{label_set(subgraph.graph.labels)}"
                    found.append((members, Content(row)))
                    job.report(lambda: show("so far…"))
            except OutOfTime:
                return "(cut short)"
            return "and more" if len(found) == wanted else "in all"

        def show(state: str) -> None:
            listed = self._list.option_count
            if len(found) > listed:
                self._list.fill(found, keep_place=True)
            self._list.border_subtitle = Content(f"{self._list.option_count:,} {state}")
            if not listed and self.display:
                self._judge()

        def refused(error: Exception) -> None:
            self._idle_text = f"This tab cannot be used: {explained(error)}."
            show("(not searched)")

        show("so far…")
        self.session.jobs.start("subgraphs", work, show, label="Searching", failed=refused)

    def _judge(self) -> None:
        session, judgement, members = self.session, self.query_one(Printout), sorted(self._selected)
        graph, options = session.graph, {**vars(session.setting), "time_limit": session.time_limit}

        def work(job: Job) -> Callable[[], Iterable[Block]]:
            found, inside = check_subgraph(graph, graph.labels_of(members)), None
            if found.preserves:
                inside = analyze(graph.subgraph(members), **options, budget=job.budget)
            return lambda: preservation_blocks(found, inside)

        session.light(Highlight(self._selected))
        session.jobs.drop("preservation")
        judgement.say("Checking…" if members else self._idle_text)
        if members:
            session.jobs.start("preservation", work, judgement.write, patience=PATIENCE / 2)

    @on(OptionList.OptionHighlighted)
    def _browse(self, event: OptionList.OptionHighlighted) -> None:
        self._picked = None
        self._judge()
        if event.option_index == self._wanted - 1:
            self._wanted *= 2
            self._search()

    @on(OptionList.OptionSelected)
    def _open_listed(self) -> None:
        self._picked = None
        self.action_open()

    def action_open(self) -> None:
        """Open the subgraph on the selected set. It is a new graph: saving it asks for a name."""
        session, graph, nodes = self.session, self.session.graph, sorted(self._selected)
        name = f"{session.version.origin.stem}-subgraph"
        if nodes:
            session.run(open_graph(session, lambda: Origin(name, graph.subgraph(nodes))))

    def action_pick(self) -> None:
        """Add the cursor's row to the set, or take it out. The first pick starts a new set."""
        self._picked = (self._picked or frozenset()) ^ {self.session.cursor[0]}
        self._judge()
        self.screen.query_one("Matrix").focus()

    def action_clear(self) -> None:
        self._picked = frozenset()
        self._judge()
