"""The app: it owns the session, the themes, and the commands that span screens."""

from collections.abc import Iterator
from functools import partial
from importlib import resources
from pkgutil import resolve_name
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from fbtool.analysis import DEFAULT_TIME_LIMIT
from fbtool.bounds.setting import Setting
from fbtool_tui import files, looks
from fbtool_tui.document import Origin
from fbtool_tui.screens.dialogs import Sheet
from fbtool_tui.screens.gallery import Gallery, examples
from fbtool_tui.screens.workspace import Workspace
from fbtool_tui.session import Session
from fbtool_tui.widgets.base import command
from fbtool_tui.widgets.matrix import Matrix


class FbtoolApp(App[None]):
    TITLE = "fbtool"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        command("ctrl+q", "app.quit", "Quit", footer="Quit", priority=True)
    ]

    def __init__(
        self,
        origin: Origin | None = None,
        setting: Setting | None = None,
        time_limit: float = DEFAULT_TIME_LIMIT,
    ) -> None:
        """With no `origin`, the app opens on the gallery."""
        super().__init__()
        self.animation_level = "none"
        self.register_theme(looks.DARK)
        self.register_theme(looks.LIGHT)
        self.theme = looks.DARK.name
        self._opens_on_gallery, self._quitting = origin is None, False
        first = origin or examples()[0].build()
        self.session = Session(self, first, setting or Setting(), time_limit)
        self.workspace = Workspace(self.session)

    def get_default_screen(self) -> Workspace:
        return self.workspace

    async def on_mount(self) -> None:
        self.session.solve(self.session.time_limit)
        if self._opens_on_gallery:
            await self.action_gallery()  # Before the first paint, which it is to be in.
        else:
            files.remark_on_reading(self.session)

    def on_ready(self) -> None:
        self.workspace.load_panes()

    def on_unmount(self) -> None:
        self.session.close()

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        """The palette lists each key that was made by `command`, if it can act now."""
        keys = (*Workspace.BINDINGS, *Matrix.BINDINGS, *self.BINDINGS)
        for key in keys if screen is self.workspace else ():
            assert isinstance(key, Binding)
            if key.tooltip and screen.check_action(key.action.removeprefix("screen."), ()):
                name = self.get_key_display(key.with_key(key.key.split(",")[0]))
                run = partial(screen.call_later, screen.run_action, key.action)
                yield SystemCommand(key.tooltip, f"Key: {name}", run)

    async def action_gallery(self) -> None:
        await self.push_screen(Gallery(self.session))

    def action_open(self) -> None:
        self.session.run(files.browse(self.session))

    def action_save(self) -> None:
        self.session.run(files.save(self.session))

    def action_save_as(self) -> None:
        self.session.run(files.save_as(self.session))

    def action_export(self) -> None:
        self.session.run(self._once_loaded("fbtool_tui.export:export", self.workspace.tab))

    def action_evaluate(self) -> None:
        self.session.run(self._once_loaded("fbtool_tui.export:evaluate_log"))

    async def _once_loaded(self, function: str, *arguments: object) -> None:
        """Run a function whose module is too slow to import before the first screen."""
        await self.session.jobs.finished("warm-up")
        await resolve_name(function)(self.session, *arguments)

    def action_help(self, topic: str) -> None:
        from textual.widgets import Markdown  # Its parser would delay the first screen.

        pages = (resources.files("fbtool_tui") / f"help/{name}.md" for name in (topic, "anywhere"))
        text = "\n".join(page.read_text("utf-8") for page in pages)
        self.push_screen(Sheet("Help", "Esc closes", Markdown(text, open_links=False)))

    def action_switch_theme(self) -> None:
        self.theme = (looks.LIGHT if self.current_theme.dark else looks.DARK).name

    async def action_quit(self) -> None:
        if not self._quitting:
            self._quitting = True
            self.session.run(self._quit())

    async def _quit(self) -> None:
        try:
            await self.session.jobs.finished("write")
            if await files.may_leave_graph(self.session):
                self.exit()
        finally:
            self._quitting = False
