"""Small questions: a choice of buttons, a line of text, or a row of a list that typing filters."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList

from fbtool.errors import FbtoolError
from fbtool_tui import looks
from fbtool_tui.notices import explained
from fbtool_tui.session import Session
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.choices import Choices

Answer = TypeVar("Answer")
Rows = list[tuple[Any, Content]]

MOST_MATCHES = 200


class Dialog(ModalScreen[Answer | None]):
    """A frame around its `parts`. Escape answers None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "answer(None)", "Cancel"),
        Binding("ctrl+q", "app.quit", "Quit", priority=True),
    ]

    def __init__(self, title: str, *parts: Widget) -> None:
        super().__init__()
        self._heading, self._parts = title, parts

    def compose(self) -> ComposeResult:
        yield titled(VerticalGroup(*self._parts, classes="dialog"), self._heading)

    def action_answer(self, answer: Answer | None) -> None:
        if self.is_active:  # A second key may have been on its way when the first one answered.
            self.dismiss(answer)

    def remark(self, text: str, style: str = looks.MUTED) -> None:
        self.query_one("#note", Passage).update(Content.styled(text, style))

    def complain(self, error: Exception) -> None:
        self.remark(explained(error), "$error")


class Sheet(Dialog[bool]):
    """A text to scroll through. It answers True to Ctrl+E, which asks for an export."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1,q", "answer(None)"),
        Binding("ctrl+e", "answer(True)"),
    ]

    def __init__(self, title: str, keys: str, text: Widget) -> None:
        super().__init__(title, text)
        self._keys = keys

    def compose(self) -> ComposeResult:
        yield titled(VerticalScroll(*self._parts, classes="dialog"), self._heading, self._keys)


class Confirm(Dialog[str]):
    """Answers with one of `choices`. Each one's initial is its key, and Cancel has the focus."""

    AUTO_FOCUS = "#cancel"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
    ]

    def __init__(self, title: str, question: str, *choices: str) -> None:
        self._choices = (*choices, "cancel")
        buttons = (
            Button(Content(name.capitalize()).stylize("underline", 0, 1), id=name, compact=True)
            for name in self._choices
        )
        super().__init__(title, Passage(question), HorizontalGroup(*buttons, classes="buttons"))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_answer(None if event.button.id == "cancel" else event.button.id)

    def on_key(self, event: events.Key) -> None:
        for name in self._choices:
            if event.key == name[0]:
                event.stop()
                self.query_one(f"#{name}", Button).press()


class Prompt(Dialog[Answer]):
    """Answers with what `parse` makes of the text, and stays open while it refuses."""

    def __init__(self, title: str, value: str, parse: Callable[[str], Answer]) -> None:
        note = Passage(Content.styled("Enter accepts, Esc cancels", looks.MUTED), id="note")
        super().__init__(title, Input(value, compact=True), note)
        self._parse = parse

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.action_answer(self._parse(event.value))
        except FbtoolError as error:
            self.complain(error)


class Picker(Dialog[Answer]):
    """A line to type in, over a list of what `matches` it, in which the arrow keys move."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move('cursor_up')", show=False),
        Binding("down", "move('cursor_down')", show=False),
        Binding("pageup", "move('page_up')", show=False),
        Binding("pagedown", "move('page_down')", show=False),
    ]

    def __init__(self, session: Session, title: str, note: str, value: str = "") -> None:
        self.session, self._note = session, note
        self.box = Input(value, id="typed", compact=True, select_on_focus=False)
        self.choices = Choices[Any]("matches")
        self.choices.can_focus = False
        super().__init__(title, self.box, self.choices, Passage(id="note"))

    def matches(self, text: str) -> Rows:
        """The items to list, each with its row."""
        raise NotImplementedError

    def choose(self, item: Any) -> None:
        self.action_answer(item)

    @on(events.Mount)
    @on(Input.Changed, "#typed")
    def _search(self) -> None:
        try:
            self.show_matches(self.matches(self.box.value))
        except Exception as error:  # Even a bug must not cost the user's unsaved edits.
            self.show_matches([])
            self.complain(error)

    def show_matches(self, rows: Rows) -> None:
        more = Content("… and more; type to narrow the list")
        self.choices.fill(rows[:MOST_MATCHES] + [(None, more)] * (len(rows) > MOST_MATCHES))
        self.remark(self._note if rows else "Nothing matches. Esc cancels")

    async def action_move(self, action: str) -> None:
        await self.choices.run_action(action)

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _submit(self) -> None:
        if self.is_active and self.choices.item is not None:
            self.choose(self.choices.item)
