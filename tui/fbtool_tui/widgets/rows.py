"""A list that draws only the rows in view, so that its length costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.strip import Strip

from fbtool_tui import looks
from fbtool_tui.widgets.base import Inked


class Rows(Inked, can_focus=True):
    """It scrolls by itself: a `ScrollView` lays the screen out again for each new length."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-1_000_000_000)", show=False),
        Binding("end", "move(1_000_000_000)", show=False),
        Binding("enter,space", "choose", show=False),
    ]

    @dataclass
    class Event(Message):
        rows: "Rows"
        place: int

        @property
        def control(self) -> "Rows":
            return self.rows

    class Moved(Event):
        """The user moved to a row."""

    class Chosen(Event):
        """The user pressed Enter on a row, or clicked it again."""

    def __init__(self, id: str, empty: str = "", one_click: bool = False) -> None:
        super().__init__(id=id)
        self.count = self.place = self._top = 0
        self.empty = empty
        self._one_click = one_click
        self._row: Callable[[int], Content] = lambda place: Content()

    def fill(self, count: int, row: Callable[[int], Content], place: int | None = None) -> None:
        """Show `count` rows. The cursor stays where it is, unless given a `place`."""
        self.count, self._row = count, row
        self.go_to(self.place if place is None else place)

    def on_resize(self) -> None:
        self.go_to(self.place)

    def go_to(self, place: int) -> None:
        self.place = max(0, min(place, self.count - 1))
        self._scroll(min(self.place, max(self._top, self.place - self.size.height + 1)))

    def _scroll(self, top: int) -> None:
        self._top = max(0, min(top, self.count - self.size.height))
        self.refresh()

    def on_mouse_scroll_down(self) -> None:
        self._scroll(self._top + 2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(self._top - 2)

    def _scrollbar(self, y: int) -> list[Segment]:
        height = self.size.height
        if self.count <= height:
            return []
        length = max(1, height * height // self.count)
        start = round((height - length) * self._top / (self.count - height))
        return [Segment("▐" if start <= y < start + length else " ", self.ink(looks.MUTED))]

    def render_line(self, y: int) -> Strip:
        place, bar = y + self._top, self._scrollbar(y)
        width = self.size.width - len(bar)
        if place >= max(self.count, 1):
            return Strip.blank(width, self.ink())
        content = self._row(place) if self.count else Content.styled(self.empty, looks.MUTED)
        content = (" " + content).truncate(width, ellipsis=True, pad=True)
        if place == self.place < self.count:
            if self.has_focus or not self.can_focus:
                content = Content.styled(content.plain, looks.CURSOR)
            elif not self.has_class("-unmarked"):
                content = content.stylize_before("on $panel")
        return Strip([*content.render_segments(self.visual_style), *bar])

    def action_move(self, steps: int) -> None:
        if self.count:
            self.go_to(self.place + steps)
            self.post_message(self.Moved(self, self.place))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.size.height)

    def action_choose(self) -> None:
        if self.count:
            self.post_message(self.Chosen(self, self.place))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (place := offset.y + self._top) < self.count:
            self.action_move(place - self.place)
            if self._one_click or event.chain == 2:
                self.action_choose()
