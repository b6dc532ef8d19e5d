"""Small questions: a choice of buttons, or a line of text."""

from collections.abc import Callable, Mapping
from typing import ClassVar, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input

from fbtool.errors import FbtoolError
from fbtool.text import printable
from fbtool_tui import looks
from fbtool_tui.widgets.base import Passage, titled
from fbtool_tui.widgets.rows import Rows

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    """Escape answers None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "answer(None)", "Cancel"),
        Binding("ctrl+q", "app.quit", "Quit", priority=True),
    ]

    def action_answer(self, answer: Answer | None) -> None:
        if self.is_active:  # A second key may have been on its way when the first one answered.
            self.dismiss(answer)

    def complain(self, problem: str) -> None:
        self.query_one("#note", Passage).say(Content.styled(printable(problem), "$error"))


class Confirm(Dialog[str]):
    """Answers with one of `choices`. Each one's initial is its key, and Cancel has the focus."""

    AUTO_FOCUS = "#cancel"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
    ]

    def __init__(self, title: str, question: str, *choices: str) -> None:
        super().__init__()
        self._heading, self._question = title, question
        self._answers: Mapping[str, str | None] = {
            **{choice: choice for choice in choices},
            "cancel": None,
        }

    def compose(self) -> ComposeResult:
        with titled(VerticalGroup(classes="dialog"), self._heading):
            yield Passage(self._question)
            with HorizontalGroup(classes="buttons"):
                for name in self._answers:
                    label = Content(name.capitalize()).stylize("underline", 0, 1)
                    yield Button(label, id=name, compact=True)

    @on(Button.Pressed)
    def _press(self, event: Button.Pressed) -> None:
        self.action_answer(self._answers[str(event.button.id)])

    def on_key(self, event: events.Key) -> None:
        for name, answer in self._answers.items():
            if event.key == name[0]:
                event.stop()
                self.action_answer(answer)


class Prompt(Dialog[Answer]):
    """Answers with what `parse` makes of the text, and stays open while it refuses."""

    def __init__(self, title: str, value: str, parse: Callable[[str], Answer]) -> None:
        super().__init__()
        self._heading, self._value, self._parse = title, value, parse

    def compose(self) -> ComposeResult:
        with titled(VerticalGroup(classes="dialog"), self._heading):
            yield Input(self._value, compact=True)
            yield Passage(Content.styled("Enter accepts, Esc cancels", looks.MUTED), id="note")

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        try:
            self.action_answer(self._parse(event.value))
        except FbtoolError as error:
            self.complain(str(error))


class Picker(Dialog[Answer]):
    """A line to type in, over a list that the arrow keys move in."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
        Binding("pageup", "step(-10)", show=False),
        Binding("pagedown", "step(10)", show=False),
    ]

    def __init__(self, title: str, note: str, value: str = "") -> None:
        super().__init__()
        self._heading, self._value = title, value
        self.note = Content.styled(note, looks.MUTED)

    def compose(self) -> ComposeResult:
        with titled(VerticalGroup(classes="dialog"), self._heading):
            yield Input(self._value, compact=True, select_on_focus=False)
            rows = Rows("matches", "nothing matches", one_click=True)
            rows.can_focus = False
            yield rows
            yield Passage(self.note, id="note")

    def action_step(self, steps: int) -> None:
        self.query_one(Rows).action_move(steps)
