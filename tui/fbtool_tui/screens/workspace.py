"""The main screen: the verdict on top, the matrix on the left, and one pane beside it."""

from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar, cast

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical, VerticalGroup
from textual.widgets import Footer, Input, Tab, Tabs

from fbtool_tui.jobs import load
from fbtool_tui.messages import HelpWanted
from fbtool_tui.panes.base import Pane
from fbtool_tui.panes.graph import GraphPane
from fbtool_tui.screens.editing import Editing
from fbtool_tui.session import PATIENCE, Change, Highlight, Session
from fbtool_tui.widgets.base import titled
from fbtool_tui.widgets.drawing import MOST_DRAWN_NODES, Drawing
from fbtool_tui.widgets.matrix import Matrix
from fbtool_tui.widgets.summary import Advice, Hint, Title, Verdict

if TYPE_CHECKING:
    from fbtool_tui.panes.subgraphs import SubgraphsPane

TABS = {
    "graph": "Graph",
    "structure": "Structure",
    "whatif": "What if",
    "bounds": "Bounds",
    "subgraphs": "Subgraphs",
    "simulate": "Simulate",
}
"""Each is a module of `panes`, with a class named for its title."""

_WIDE, _TALL = 124, 42
_WIDE_ENOUGH_FOR_BOTH = 180
"""In fewer columns, the tabs that plot results hide the graph."""


class Workspace(Editing):
    AUTO_FOCUS = "Matrix"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(key), f"show('{tab}')", show=False) for key, tab in enumerate(TABS, 1)),
        Binding("escape,ctrl+c", "stop", show=False),
        Binding("escape", "rest", show=False),
        Binding("u,ctrl+z", "step(-1)", "Undo"),
        Binding("U,ctrl+y", "step(1)", "Redo", show=False),
        Binding("p", "pick", show=False),
        Binding("c", "unpick", show=False),
        Binding("o", "open_subgraph", show=False),
        Binding("L", "solve_on", show=False),
        Binding("slash", "find_node", "Find", show=False),
        Binding("g", "app.gallery", "Gallery", show=False),
        Binding("E", "app.evaluate", show=False),
        Binding("t", "app.switch_theme", "Theme", show=False),
        Binding("ctrl+o", "app.open", "Open"),
        Binding("ctrl+s", "app.save", "Save"),
        Binding("ctrl+e", "app.export", "Export", show=False, priority=True),
        Binding("f1,question_mark", "help", "Help"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tab = "graph"
        self._panes: dict[str, Pane] = {"graph": GraphPane(id="graph")}

    def compose(self) -> ComposeResult:
        self._fit(*self.app.size)
        with VerticalGroup(id="summary"):
            yield Title()
            yield Verdict()
        tabs = Tabs(*(Tab(f"{key} {TABS[tab]}", id=f"to-{tab}") for key, tab in enumerate(TABS, 1)))
        tabs.can_focus = False
        yield tabs
        yield Advice()
        with Horizontal(id="body"):
            with Vertical(id="left"):
                yield Matrix().add_class("framed")
                yield titled(Drawing(id="side-drawing"), "Drawing")
            yield Container(self._panes["graph"], id="panes")
        yield Hint()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.session.listener = self.show
        self.show(Change.ALL)

    def on_resize(self, event: events.Resize) -> None:
        self._fit(*event.size)
        self._share_width()

    def _fit(self, width: int, height: int) -> None:
        """Set the classes that the stylesheet lays the screen out by."""
        count = self.session.graph.node_count
        self.update_classes(
            {
                "-wide": width >= _WIDE,
                "-tall": height >= _TALL,
                "-drawn": count <= MOST_DRAWN_NODES,
                "-tiny": count <= 5,
            }
        )

    def _share_width(self) -> None:
        """Give results the room. A class for this would restyle every widget."""
        is_greedy = self.tab in ("bounds", "simulate")
        shares = self.app.size.width >= _WIDE_ENOUGH_FOR_BOTH or not is_greedy
        self.query_one(Advice).display = self.tab == "graph"
        self.query_one("#left").display = self.query_one(Hint).display = shares
        self.query_one("#panes").styles.width = ("75%" if shares else "100%") if is_greedy else None

    def show(self, change: Change) -> None:
        if not self.is_attached:
            return
        if Change.GRAPH in change:
            self._fit(*self.app.size)
        for view in (Title, Verdict, Advice, Hint, Matrix):
            self.query_one(view).show(change)
        self.query_one("#side-drawing", Drawing).show(change)
        if self._pane:
            self._pane.show(change)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("pick", "unpick", "open_subgraph"):
            return self.tab == "subgraphs" and self._pane is not None
        return action != "stop" or bool(self.session.jobs.labels)

    @on(Tabs.TabActivated)
    def _follow_tabs(self, event: Tabs.TabActivated) -> None:
        tab = str(event.tab.id).removeprefix("to-")
        if tab != self.tab and event.tabs.active == event.tab.id:
            self.action_show(tab)

    def action_show(self, tab: str) -> None:
        self.tab = tab
        self._share_width()
        self.query_one(Tabs).active = f"to-{tab}"
        self.query_one(Matrix).lettered = tab == "whatif"
        self.session.highlight = Highlight()
        self._enter_pane()
        if tab not in self._panes:
            self.session.jobs.start(
                "pane",
                lambda job: load(f"fbtool_tui.panes.{tab}"),
                partial(self._add_pane, tab),
                patience=PATIENCE,
            )

    def _add_pane(self, tab: str, module: ModuleType) -> None:
        pane = self._panes[tab] = getattr(module, TABS[tab].title().replace(" ", "") + "Pane")(
            id=tab
        )
        pane.display = False
        self.call_next(self.query_one("#panes").mount(pane))
        self.call_next(self._enter_pane)

    def _enter_pane(self) -> None:
        for name, pane in self._panes.items():
            pane.display = name == self.tab
        self.show(Change.ALL)
        self.action_rest()

    @property
    def _pane(self) -> Pane | None:
        pane = self._panes.get(self.tab)
        return pane if pane and pane.is_mounted else None

    def action_rest(self) -> None:
        """Put the focus where the tab's keys work."""
        # Until the pane is there, keys meant for it must not edit the graph.
        self.set_focus(self.query_one(self._pane.home) if self._pane else None)

    def action_stop(self) -> None:
        if isinstance(self.focused, Input):
            self.action_rest()
        self.session.stop()

    def action_help(self) -> None:
        on_matrix = isinstance(self.focused, Matrix) and self.tab not in ("whatif", "subgraphs")
        self.post_message(HelpWanted("graph" if on_matrix else self.tab))

    def action_pick(self) -> None:
        """Add the cursor's row to the subgraph, or take it out."""
        cast("SubgraphsPane", self._pane).toggle(self.session.cursor[0])
        self.set_focus(self.query_one(Matrix))

    def action_unpick(self) -> None:
        cast("SubgraphsPane", self._pane).clear()
