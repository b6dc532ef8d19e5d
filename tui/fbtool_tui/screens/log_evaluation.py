"""Evaluate a log against the graph on screen, and show what `fbtool evaluate` prints."""

from typing import Any

from rich.console import Group
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from fbtool.text import shown
from fbtool_tui.files import Files
from fbtool_tui.jobs import Job, load
from fbtool_tui.screens.dialogs import Dialog, Prompt
from fbtool_tui.session import Session
from fbtool_tui.widgets.base import titled


class LogDialog(Dialog[None]):
    def __init__(self, name: str, view: Group) -> None:
        super().__init__()
        self._heading, self._view = f"{shown(name)} (Esc closes)", view

    def compose(self) -> ComposeResult:
        with titled(VerticalScroll(classes="dialog"), self._heading):
            yield Static(self._view)


async def evaluate_flow(app: App[Any], files: Files, session: Session) -> None:
    if not (path := await files.choose_input("Evaluate a log")):
        return
    question = Prompt("The least and the greatest loss or reward that could occur", "0,1", str)
    if (value_range := await app.push_screen_wait(question)) is None:
        return
    graph = session.graph

    def work(job: Job) -> Group:
        result = load("fbtool.evaluation").evaluate(graph, path, value_range=value_range)
        blocks = load("fbtool.render.evaluation").evaluation_blocks(result)
        document = load("fbtool.render.document").Document(list(blocks))
        return Group(*load("fbtool.render.documents.as_terminal").write(document))

    view = await session.jobs.result("log", work, "Evaluating")
    await app.push_screen(LogDialog(path.name, view))
