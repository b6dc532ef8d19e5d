"""The Subgraphs tab: browse those that preserve observability, or pick nodes to be judged."""

from itertools import islice
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content

from fbtool.analysis import analyze
from fbtool.render.subgraphs import preservation_lines
from fbtool.subgraphs import OutOfTime, check_subgraph, preserving_subgraphs
from fbtool.text import label_set
from fbtool_tui import looks
from fbtool_tui.jobs import Job
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import PATIENCE, Change, Highlight
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.rows import Rows

_FIRST_PAGE = 40


class SubgraphsPane(Pane):
    HOME = "#preserving"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "screen.open_subgraph", "Open it"),
        Binding("c", "clear", "Clear"),
    ]

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.picked: frozenset[int] = frozenset()
        self._found: list[tuple[frozenset[int], Content]] = []
        self._wanted = _FIRST_PAGE

    def compose(self) -> ComposeResult:
        with Horizontal(id="choices"):
            yield titled(Rows("preserving"), "Preserving")
            yield titled(Rows("members", one_click=True), "Pick")
        with titled(VerticalScroll(id="judgement"), "Verdict"):
            yield Passage()

    def reset(self) -> None:
        self._found, self._wanted = [], _FIRST_PAGE
        self._search()
        self.pick(frozenset())

    def update(self, change: Change) -> None:
        if Change.BOUNDS in change:
            self.pick(self.picked)

    def _search(self) -> None:
        """List `_wanted` subgraphs. There may be exponentially many, so more come on demand."""
        graph, limit, wanted = self.session.graph, self.session.time_limit, self._wanted
        found: list[tuple[frozenset[int], Content]] = []

        def work(job: Job) -> str:
            subgraphs = preserving_subgraphs(graph, time_limit=limit, budget=job.budget)
            try:
                for subgraph in islice(subgraphs, wanted):
                    labels = subgraph.graph.labels
                    kind = (f"  {subgraph.graph_class}", looks.class_colour(subgraph.graph_class))
                    members = frozenset(graph.indices(labels).tolist())
                    found.append((members, Content.assemble(label_set(labels), kind)))
                    job.report(lambda: show("so far…"))
            except OutOfTime:
                return "(cut short)"
            return "and more" if len(found) == wanted else "in all"

        def show(state: str) -> None:
            first = not self._found
            if len(found) > len(self._found):
                self._found = list(found)
            listed, rows = self._found, self.query_one("#preserving", Rows)
            rows.empty = "none" if state == "in all" else "none found yet"
            rows.border_subtitle = Content(f"{len(listed):,} {state}")
            rows.fill(len(listed), lambda place: listed[place][1])
            if first and listed and not self.picked and self.display:
                self.pick(listed[0][0])

        show("so far…")
        self.session.jobs.start("subgraphs", work, show, label="Searching")

    def pick(self, nodes: frozenset[int]) -> None:
        session, version, verdict = self.session, self.session.version, self.query_one(Passage)
        self.picked = nodes
        session.light(Highlight(nodes))
        self.query_one("#members", Rows).fill(
            version.graph.node_count,
            lambda node: Content.assemble(
                ("☑ ", "bold $accent") if node in nodes else ("☐ ", looks.MUTED),
                looks.cut(version.graph.label(node), 100),
            ),
        )
        session.jobs.drop("preservation")
        waiting = "Checking…" if nodes else "Select a subgraph, or pick nodes with Space."
        verdict.say(Content.styled(waiting, looks.MUTED))
        graph, setting, limit = version.graph, session.setting, session.time_limit

        def judge(job: Job) -> Content:
            members = sorted(nodes)
            found, inside = check_subgraph(graph, graph.labels_of(members)), None
            if found.preserves:
                inside = analyze(
                    graph.subgraph(members), **vars(setting), time_limit=limit, budget=job.budget
                )
            first, *rest = (line.plain for line in preservation_lines(found, inside))
            sign, colour = ("✓", "$success") if found.preserves else ("✗", "$error")
            return looks.lines(Content.styled(f"{sign} {first}", f"bold {colour}"), *rest)

        if nodes:
            session.jobs.start("preservation", judge, verdict.say, patience=PATIENCE / 2)

    @on(Rows.Moved, "#preserving")
    def _browse(self, event: Rows.Moved) -> None:
        if event.place < len(self._found):
            self.pick(self._found[event.place][0])
        if event.place == self._wanted - 1:
            self._wanted *= 2
            self._search()

    @on(Rows.Chosen, "#preserving")
    async def _open(self, event: Rows.Chosen) -> None:
        if event.place < len(self._found):
            self.pick(self._found[event.place][0])
            await self.run_action("screen.open_subgraph")

    @on(Rows.Chosen, "#members")
    def _toggle_member(self, event: Rows.Chosen) -> None:
        self.toggle(event.place)

    def toggle(self, node: int) -> None:
        self.pick(self.picked ^ {node})

    def action_clear(self) -> None:
        self.pick(frozenset())
