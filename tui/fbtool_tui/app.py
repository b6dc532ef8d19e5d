"""The app: it owns the session, the themes, and the flows that span screens."""

from collections.abc import Awaitable, Coroutine, Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from fbtool.analysis import DEFAULT_TIME_LIMIT
from fbtool.bounds.setting import Setting
from fbtool.errors import FbtoolError
from fbtool.text import printable
from fbtool_tui import looks
from fbtool_tui.commands import commands
from fbtool_tui.document import Origin
from fbtool_tui.export import export_flow
from fbtool_tui.failures import explained
from fbtool_tui.files import Files
from fbtool_tui.jobs import Jobs, load
from fbtool_tui.messages import Complaint, FileWanted, GraphWanted, HelpWanted, Remark
from fbtool_tui.screens.gallery import Gallery, example, examples
from fbtool_tui.screens.log_evaluation import evaluate_flow
from fbtool_tui.screens.workspace import TABS, Workspace
from fbtool_tui.session import PATIENCE, Change, Session


class FbtoolApp(App[None]):
    TITLE = "fbtool"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "quit", "Quit", priority=True)]

    def __init__(
        self,
        origin: Origin | None = None,
        setting: Setting | None = None,
        time_limit: float = DEFAULT_TIME_LIMIT,
        reading_options: Mapping[str, Any] | None = None,
    ) -> None:
        """With no `origin`, the app opens on the gallery. `reading_options` are `origin`'s."""
        super().__init__()
        self.animation_level = "none"
        self.register_theme(looks.DARK)
        self.register_theme(looks.LIGHT)
        self.theme = looks.DARK.name
        jobs = Jobs(
            self.call_later, self.tell, self.complain, lambda: self.session.listener(Change.STATUS)
        )
        self._opens_on_gallery = origin is None
        self.session = Session(
            origin or example(examples()[0]), setting or Setting(), time_limit, jobs
        )
        self.files = Files(self, self.session, reading_options or {})
        self._quitting = False

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.session)

    def get_default_screen(self) -> Workspace:
        return self.workspace

    async def on_mount(self) -> None:
        self.session.solve(self.session.time_limit)
        if self._opens_on_gallery:
            await self._show_gallery()  # Before the first paint, which it is to be in.
        else:
            self.files.remark_on_reading()

    def on_ready(self) -> None:
        modules = [*(f"fbtool_tui.panes.{tab}" for tab in TABS), "fbtool_tui.screens.help"]
        self.session.warm_up(modules, self._preview_again)

    def _preview_again(self) -> None:
        if isinstance(self.screen, Gallery) and self.screen.is_mounted:
            self.screen.preview()

    def on_unmount(self) -> None:
        self.session.close()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        return commands(screen) if isinstance(screen, Workspace) else ()

    def tell(self, message: str) -> None:
        self.notify(printable(message), markup=False)

    def complain(self, message: str) -> None:
        self.notify(printable(message), severity="error", timeout=10, markup=False)

    def on_remark(self, remark: Remark) -> None:
        self.tell(remark.text)

    def on_complaint(self, complaint: Complaint) -> None:
        self.complain(complaint.text)

    def on_graph_wanted(self, wish: GraphWanted) -> None:
        self.run_flow(self.files.open(wish.make))

    def on_file_wanted(self, wish: FileWanted) -> None:
        async def choose() -> None:
            if path := await self.files.choose_input(wish.title):
                wish.use(path)

        self.run_flow(choose())

    def on_help_wanted(self, wish: HelpWanted) -> None:
        self.action_help(wish.topic)

    def run_flow(self, flow: Coroutine[Any, Any, object]) -> None:
        """Run steps that wait for answers and jobs. A refusal ends them with a message."""

        async def guarded() -> None:
            try:
                await flow
            except (FbtoolError, OSError) as error:
                self.complain(explained(error))

        self.run_worker(guarded())

    def action_gallery(self) -> None:
        self._show_gallery()

    def _show_gallery(self) -> Awaitable[None]:
        return self.push_screen(
            Gallery(self.session, self.action_open),
            lambda make: self.run_flow(self.files.open(make)) if make else None,
        )

    def action_open(self) -> None:
        self.run_flow(self.files.browse())

    def action_save(self) -> None:
        self.run_flow(self.files.save())

    def action_save_as(self) -> None:
        self.run_flow(self.files.save_as())

    def action_export(self) -> None:
        self.run_flow(export_flow(self.files, self.session, self.workspace.tab))

    def action_evaluate(self) -> None:
        self.run_flow(evaluate_flow(self, self.files, self.session))

    def action_help(self, topic: str) -> None:
        self.session.jobs.start(
            "help",
            lambda job: load("fbtool_tui.screens.help"),  # It loads a Markdown parser.
            lambda module: self.push_screen(module.Help(topic)),
            patience=PATIENCE,
        )

    def action_switch_theme(self) -> None:
        self.theme = (looks.LIGHT if self.current_theme.dark else looks.DARK).name

    async def action_quit(self) -> None:
        if not self._quitting:
            self._quitting = True
            self.run_flow(self._quit())

    async def _quit(self) -> None:
        try:
            await self.session.jobs.finished("write")
            if await self.files.may_leave_graph():
                self.exit()
        finally:
            self._quitting = False
