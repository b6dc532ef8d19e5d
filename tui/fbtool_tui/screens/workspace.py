"""The main screen: the verdict on top, the matrix on the left, and one pane beside it."""

import time
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical, VerticalGroup
from textual.widgets import Footer, Input, Tab, Tabs

from fbtool_tui.jobs import Job
from fbtool_tui.panes.base import TALL, Pane
from fbtool_tui.screens.editing import Editing
from fbtool_tui.session import Change, Highlight, Session
from fbtool_tui.widgets.base import command, titled
from fbtool_tui.widgets.drawing import MOST_DRAWN_NODES, Drawing
from fbtool_tui.widgets.matrix import Matrix
from fbtool_tui.widgets.summary import Hint, Title, Verdict

TABS = {
    "graph": "Graph",
    "structure": "Structure",
    "whatif": "What if",
    "bounds": "Bounds",
    "subgraphs": "Subgraphs",
    "simulate": "Simulate",
}
"""Each is a module of `panes`, with a class named for its title."""

_SETTLING_SECONDS = 0.15
"""The first screen's footer and focus come just after it, and are not to compete with imports."""

_WIDE_ENOUGH_FOR_BOTH = 180
"""In fewer columns, the tabs that plot results hide the graph."""


class Workspace(Editing):
    AUTO_FOCUS = "Matrix"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (124, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        command("u,ctrl+z", "step(-1)", "Undo", footer="Undo"),
        command("U,ctrl+y", "step(1)", "Redo"),
        command("ctrl+o", "app.open", "Open a file", footer="Open"),
        command("g", "app.gallery", "Gallery of examples and families"),
        command("ctrl+s", "app.save", "Save the graph", footer="Save"),
        command("S", "app.save_as", "Save the graph under another name or format"),
        command("ctrl+e", "app.export", "Export results", priority=True),
        command("E", "app.evaluate", "Evaluate a log"),
        command("A", "loop_all", "Add every self-loop"),
        command("B", "make_undirected", "Make the graph undirected: edges go both ways"),
        command("slash", "find_node", "Find a node"),
        command("L", "solve_on", "Keep solving, with no time limit"),
        command("escape,ctrl+c", "stop", "Stop, and keep what has been found"),
        *(
            command(str(key), f"show('{tab}')", f"Show {TABS[tab]}")
            for key, tab in enumerate(TABS, 1)
        ),
        command("t", "app.switch_theme", "Switch between the dark and the light theme"),
        command("f1,question_mark", "help", "Help", footer="Help"),
        Binding("escape", "rest", show=False),
        Binding("v", "in_pane('next_part')", show=False),
        Binding("p", "in_pane('pick')", show=False),
        Binding("c", "in_pane('clear')", show=False),
        Binding("o", "in_pane('open')", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tab = "graph"
        self._panes: dict[str, Pane] = {}

    def compose(self) -> ComposeResult:
        with VerticalGroup(id="summary"):
            yield Title()
            yield Verdict()
        tabs = Tabs(*(Tab(f"{key} {TABS[tab]}", id=f"to-{tab}") for key, tab in enumerate(TABS, 1)))
        tabs.can_focus = False
        yield tabs
        with Horizontal(id="body"):
            with Vertical(id="left"):
                yield Matrix(id="matrix", classes="framed")
                yield titled(Drawing(), "Drawing")
            yield Container(id="panes")
        yield Hint()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.session.listener = self.show
        self._enter_pane()

    def show(self, change: Change) -> None:
        if not self.is_attached:
            return
        session = self.session
        if Change.GRAPH in change:
            is_tall = self.app.size.height >= TALL
            most_drawn = MOST_DRAWN_NODES if is_tall else 5 if self.tab == "graph" else 0
            self.query_one(Drawing).display = session.graph.node_count <= most_drawn
        for view in (Title, Verdict, Hint, Matrix):
            self.query_one(view).show(change)
        if change & (Change.CURSOR | Change.HIGHLIGHT):
            self.query_one(Drawing).draw(session.version, session.highlight.nodes, session.cursor)
        if self._pane:
            self._pane.show(change)

    @on(events.Resize)
    def _share_room(self) -> None:
        """Give results the room. A class for this would restyle every widget."""
        has_plots = self.tab in ("bounds", "simulate")
        shares = self.app.size.width >= _WIDE_ENOUGH_FOR_BOTH or not has_plots
        self.query_one("#left").display = self.query_one(Hint).display = shares
        self.query_one("#panes").styles.width = ("75%" if shares else "100%") if has_plots else None
        self.show(Change.ALL)

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        session = self.session
        match action:
            case "loop_all":
                return not session.graph.looped.all()
            case "solve_on":
                return not session.version.proved
            case "stop":
                return bool(session.jobs.awaited)
        return True

    @on(Tabs.TabActivated)
    def _follow_tabs(self, event: Tabs.TabActivated) -> None:
        tab = str(event.tab.id).removeprefix("to-")
        if tab != self.tab and event.tabs.active == event.tab.id:
            self.action_show(tab)

    def action_show(self, tab: str) -> None:
        self.tab = tab
        self.query_one(Tabs).active = f"to-{tab}"
        self.query_one(Matrix).lettered = tab == "whatif"
        self.session.highlight = Highlight()
        self._enter_pane()

    def load_panes(self) -> None:
        """Import what the first screen did not wait for, on one thread: sympy's circular imports
        are not safe side by side."""

        def work(job: Job) -> None:
            time.sleep(_SETTLING_SECONDS)
            for tab in TABS:
                self.call_later(add, tab, import_module(f"fbtool_tui.panes.{tab}"))
            import_module("fbtool_tui.export")
            import_module("textual.widgets.markdown")

        def add(tab: str, module: ModuleType) -> None:
            self._panes[tab] = getattr(module, TABS[tab].title().replace(" ", "") + "Pane")(tab)
            if tab == self.tab:
                self._enter_pane()

        self.session.jobs.start("warm-up", work, lambda _: None)

    def _enter_pane(self) -> None:
        panes, pane = self.query_one("#panes"), self._panes.get(self.tab)
        panes.loading = pane is None
        for one in self._panes.values():
            one.display = one is pane
        if pane and pane not in panes.children:
            self.call_next(panes.mount(pane))
            self.call_next(self._enter_pane)
        self._share_room()
        self.action_rest()

    @property
    def _pane(self) -> Pane | None:
        pane = self._panes.get(self.tab)
        return pane if pane and pane.is_mounted else None

    def action_rest(self) -> None:
        """Put the focus where the tab's keys work."""
        if self._pane:
            self._pane.turn_to(self._pane.part)
        else:  # Until another tab's pane is there, its keys must not edit the graph.
            self.set_focus(self.query_one(Matrix) if self.tab == "graph" else None)

    def action_stop(self) -> None:
        if isinstance(self.focused, Input):
            self.action_rest()
        self.session.stop()

    def action_solve_on(self) -> None:
        self.session.solve(None)

    async def action_help(self) -> None:
        on_matrix = isinstance(self.focused, Matrix) and self.tab not in ("whatif", "subgraphs")
        await self.run_action(f"app.help('{'graph' if on_matrix else self.tab}')")

    async def action_in_pane(self, action: str) -> None:
        """These keys of a pane work in the matrix too. A pane without the action ignores it."""
        if self._pane:
            await self._pane.run_action(action)
