"""What the app's own widgets share."""

from functools import cached_property

from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from fbtool_tui.session import Change, Session


class SessionScreen(Screen[None]):
    """A screen whose views all show one session."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session


class View(Widget):
    """A widget that shows the session, and is drawn again after the changes that it `FOLLOWS`."""

    FOLLOWS = Change.ALL

    @cached_property
    def session(self) -> Session:
        return self.query_ancestor(SessionScreen).session

    def show(self, change: Change) -> None:
        """Catch up with the session."""
        if change & self.FOLLOWS:
            self.refresh()

    def reset(self) -> None:
        """Forget all that was about the previous graph. A pane does this, and tells its parts."""


class Passage(Static):
    """Wrapped text that is never markup."""

    def __init__(self, text: Content | str = "", id: str | None = None) -> None:
        super().__init__(text, id=id, markup=False)


def titled(widget: Widget, title: str, keys: str = "") -> Widget:
    """The widget in a frame."""
    widget.add_class("framed")
    widget.border_title = Content(title)
    widget.border_subtitle = Content(keys)
    return widget


def command(key: str, action: str, title: str, footer: str = "", priority: bool = False) -> Binding:
    """A key that the command palette lists under `title`, and the footer under `footer`, if any."""
    return Binding(key, action, footer, show=bool(footer), priority=priority, tooltip=title)
