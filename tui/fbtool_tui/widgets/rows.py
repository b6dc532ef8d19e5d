"""A list that draws only the rows in view, so that its length costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from fbtool_tui import looks


class Rows(ScrollView, can_focus=True):
    ALLOW_SELECT = False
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
        self.count = self.place = 0
        self.empty = empty
        self._one_click = one_click
        self._row: Callable[[int], Content] = lambda place: Content()

    def fill(self, count: int, row: Callable[[int], Content], place: int | None = None) -> None:
        """Show `count` rows. The cursor stays where it is, unless given a `place`."""
        self.count, self._row = count, row
        self.virtual_size = Size(0, count)
        self.go_to(self.place if place is None else place)

    def go_to(self, place: int) -> None:
        self.place = max(0, min(place, self.count - 1))
        if self.size:
            self.scroll_to_region(Region(0, self.place, 1, 1), animate=False, immediate=True)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        place, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if place >= self.count:
            content = Content.styled("" if place else self.empty, looks.MUTED)
        else:
            content = self._row(place)
        content = (" " + content).truncate(width, ellipsis=True, pad=True)
        if place == self.place < self.count:
            if self.has_focus or not self.can_focus:
                content = Content.styled(content.plain, looks.CURSOR)
            else:
                content = content.stylize_before("on $panel")
        strips = Visual.to_strips(self, content, width, 1, self.visual_style, pad=True)
        return strips[0] if strips else Strip.blank(width, self.rich_style)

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
        if offset is not None and (place := offset.y + self.scroll_offset.y) < self.count:
            self.action_move(place - self.place)
            if self._one_click or event.chain == 2:
                self.action_choose()
