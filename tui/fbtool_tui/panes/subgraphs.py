"""The Subgraphs tab: browse those that preserve observability, or pick nodes to be judged."""

from itertools import islice

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from fbtool.analysis import Analysis, analyze
from fbtool.bounds.rates import power_of_t
from fbtool.render import words
from fbtool.render.inline import unmarked
from fbtool.render.subgraphs import observer_lines
from fbtool.subgraphs import OutOfTime, Preservation, check_subgraph, preserving_subgraphs
from fbtool.text import label_set
from fbtool_tui import looks
from fbtool_tui.jobs import Job
from fbtool_tui.panes.base import Pane
from fbtool_tui.session import PATIENCE, Change, Highlight
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.rows import Rows

_FIRST_PAGE = 40
_INVITATION = "Select a subgraph, or pick nodes in the matrix: press p, or click their labels."


class SubgraphsPane(Pane):
    home = "#preserving"
    _idle_text = _INVITATION

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.picked: frozenset[int] = frozenset()
        self._found: list[tuple[frozenset[int], Content]] = []
        self._wanted = _FIRST_PAGE
        self._by_hand = False

    def compose(self) -> ComposeResult:
        yield titled(Rows("preserving"), "Subgraphs that preserve observability")
        with titled(
            VerticalScroll(id="judgement"), "The selected set", "p pick a node  c clear  o open"
        ):
            yield Passage()

    def reset(self) -> None:
        self._found, self._wanted, self._idle_text = [], _FIRST_PAGE, _INVITATION
        self.pick(frozenset())  # First, since a quick search judges the picks at once.
        self._search()

    def update(self, change: Change) -> None:
        if Change.BOUNDS in change:
            self._pick_again()

    def _pick_again(self) -> None:
        if self._by_hand or not self._found:
            self.pick(self.picked, self._by_hand)
        else:
            self.pick(self._found[self.query_one(Rows).place][0])

    def _search(self) -> None:
        """List `_wanted` subgraphs. There may be exponentially many, so more come on demand."""
        graph, limit, wanted = self.session.graph, self.session.time_limit, self._wanted
        found: list[tuple[frozenset[int], Content]] = []

        def work(job: Job) -> str:
            subgraphs = preserving_subgraphs(graph, time_limit=limit, budget=job.budget)
            try:
                for subgraph in islice(subgraphs, wanted):
                    members = frozenset(graph.indices(subgraph.graph.labels).tolist())
                    found.append((members, _row(subgraph)))
                    job.report(lambda: show("so far…"))
            except OutOfTime:
                return "(cut short)"
            return "and more" if len(found) == wanted else "in all"

        def show(state: str) -> None:
            first = not self._found
            if len(found) > len(self._found):
                self._found = list(found)
            listed, rows = self._found, self.query_one(Rows)
            rows.empty = "none found yet" if state == "so far…" else "none listed"
            rows.border_subtitle = Content(f"{len(listed):,} {state}")
            rows.fill(len(listed), lambda place: listed[place][1])
            if first and listed and self.display:
                self._pick_again()

        def refused(problem: str) -> None:
            show("(not searched)")
            self._idle_text = f"This tab cannot be used: {problem}."
            self.pick(frozenset())

        show("so far…")
        self.session.jobs.start("subgraphs", work, show, label="Searching", failed=refused)

    def pick(self, nodes: frozenset[int], by_hand: bool = False) -> None:
        session, version, verdict = self.session, self.session.version, self.query_one(Passage)
        self.picked, self._by_hand = nodes, by_hand
        session.light(Highlight(nodes))
        session.jobs.drop("preservation")
        waiting = "Checking…" if nodes else self._idle_text
        verdict.say(Content.styled(waiting, looks.MUTED))
        graph, setting, limit = version.graph, session.setting, session.time_limit

        def judge(job: Job) -> Content:
            members = sorted(nodes)
            found, inside = check_subgraph(graph, graph.labels_of(members)), None
            if found.preserves:
                inside = analyze(
                    graph.subgraph(members), **vars(setting), time_limit=limit, budget=job.budget
                )
            return _verdict(found, inside)

        if nodes:
            session.jobs.start("preservation", judge, verdict.say, patience=PATIENCE / 2)

    @on(Rows.Moved)
    def _browse(self, event: Rows.Moved) -> None:
        if event.place < len(self._found):
            self.pick(self._found[event.place][0])
        if event.place == self._wanted - 1:
            self._wanted *= 2
            self._search()

    @on(Rows.Chosen)
    async def _open(self, event: Rows.Chosen) -> None:
        if event.place < len(self._found):
            self.pick(self._found[event.place][0])
            await self.run_action("screen.open_subgraph")

    def toggle(self, node: int) -> None:
        """Pick by hand. The first such pick starts from no nodes, not from the list's subgraph."""
        self.pick((self.picked if self._by_hand else frozenset()) ^ {node}, by_hand=True)

    def clear(self) -> None:
        self.pick(frozenset(), by_hand=True)


def _row(subgraph: Analysis) -> Content:
    colour = looks.class_colour(subgraph.graph_class)
    return Content.assemble(
        (f"{subgraph.graph_class:18}", colour), label_set(subgraph.graph.labels)
    )


def _verdict(found: Preservation, inside: Analysis | None) -> Content:
    reason, observers = found.reason, observer_lines(found)
    sign, colour = ("✓", "$success") if found.preserves else ("✗", "$error")
    parts: list[Content | str] = [Content.styled(f"{sign} {reason}", colour), *observers]
    if inside:
        horizon = words.horizon_text(inside.setting.horizon)
        lemma = f"This subgraph is {inside.graph_class}, so the whole graph's regret is at least:"
        parts += [
            lemma,
            Content.styled(f"  {'adversary':16}{'rate':9}at T = {horizon}", looks.MUTED),
        ]
        least = {column: words.least_regret(inside, column) for column in inside.best_known}
        parts += [
            f"  {column.words:16}{power_of_t(rate.lower):9}{unmarked(least[column])}"
            for column, rate in inside.best_known.items()
        ]
        review = words.review_note(least.values(), "Bounds (4), once you open the subgraph,")
        parts.append(looks.prose((review, looks.MUTED)))
    return looks.lines(*parts)
