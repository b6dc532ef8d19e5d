"""F1: what the focused pane shows, its keys, and the definitions behind it."""

from importlib.resources import files
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Markdown

from fbtool_tui.screens.dialogs import Dialog
from fbtool_tui.widgets.base import titled


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1,q", "answer(None)", show=False)]

    def __init__(self, topic: str) -> None:
        super().__init__()
        self._topic = topic

    def compose(self) -> ComposeResult:
        pages = (files("fbtool_tui") / "help" / f"{name}.md" for name in (self._topic, "anywhere"))
        with titled(VerticalScroll(classes="dialog"), "Help (Esc closes)"):
            yield Markdown("\n".join(page.read_text("utf-8") for page in pages), open_links=False)
