"""A list to choose from, whose rows stand for objects."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

Item = TypeVar("Item")


class Choices(OptionList, Generic[Item]):
    """A row whose item is None is a heading. With `double_click`, one click only highlights."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "cursor_up", show=False),
        Binding("j", "cursor_down", show=False),
        Binding("space", "select", show=False),
    ]

    items: Sequence[Item | None] = ()

    def __init__(self, id: str, double_click: bool = False) -> None:
        super().__init__(id=id, markup=False)
        self._double_click = double_click

    def fill(self, rows: Iterable[tuple[Item | None, Content]], keep_place: bool = False) -> None:
        """Replace the rows. Only the user's moves post `OptionHighlighted`, and this does not."""
        listed, place = list(rows), self.highlighted
        self.items = [item for item, _ in listed]
        with self.prevent(self.OptionHighlighted):
            self.set_options(Option(text, disabled=item is None) for item, text in listed)
            if keep_place and place is not None:
                self.highlighted = place
            else:
                self.action_first()
        self.refresh()

    @property
    def item(self) -> Item | None:
        return None if self.highlighted is None else self.items[self.highlighted]

    def on_click(self, event: events.Click) -> None:
        if self._double_click and event.chain == 1:
            event.prevent_default()
            self.highlighted = event.style.meta.get("option", self.highlighted)
