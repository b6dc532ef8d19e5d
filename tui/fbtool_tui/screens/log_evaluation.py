"""Evaluate a log against the graph on screen, and show what `fbtool evaluate` prints."""

from typing import Any, ClassVar

from rich.console import Group
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from fbtool.text import shown
from fbtool_tui.export import export_evaluation
from fbtool_tui.files import Files
from fbtool_tui.jobs import Job, load
from fbtool_tui.screens.dialogs import Dialog, Prompt
from fbtool_tui.session import Session
from fbtool_tui.widgets.base import titled
from fbtool_tui.widgets.field import range_text


class LogDialog(Dialog[bool]):
    """Answers True if the user wants to export the evaluation."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+e", "answer(True)")]

    def __init__(self, name: str, view: Group) -> None:
        super().__init__()
        self._heading, self._view = shown(name), view

    def compose(self) -> ComposeResult:
        with titled(VerticalScroll(classes="dialog"), self._heading, "Ctrl+E exports, Esc closes"):
            yield Static(self._view)


async def evaluate_flow(app: App[Any], files: Files, session: Session) -> None:
    if not (path := await files.choose_input("Evaluate a log")):
        return
    graph, setting = session.graph, session.setting
    title = "The least and the greatest loss or reward that could occur"
    if (ends := await app.push_screen_wait(Prompt(title, range_text(setting), str))) is None:
        return

    def work(job: Job) -> tuple[object, Group]:
        evaluate = load("fbtool.evaluation").evaluate
        result = evaluate(graph, path, rewards=setting.rewards, value_range=ends)
        blocks = load("fbtool.render.evaluation").evaluation_blocks(result)
        document = load("fbtool.render.document").Document(list(blocks))
        return result, Group(*load("fbtool.render.documents.as_terminal").write(document))

    result, view = await session.jobs.result("log", work, "Evaluating")
    if await app.push_screen_wait(LogDialog(path.name, view)):
        await export_evaluation(files, result)
