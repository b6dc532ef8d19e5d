"""Evaluate a log against the graph on screen, and show what `fbtool evaluate` prints."""

from functools import partial

from rich.console import Group
from textual.widgets import Static

from fbtool.evaluation import evaluate
from fbtool.render.documents import as_terminal
from fbtool.render.evaluation import evaluation_blocks
from fbtool.text import shown
from fbtool_tui.export import export_evaluation
from fbtool_tui.files import choose_input
from fbtool_tui.screens.dialogs import Prompt, Sheet
from fbtool_tui.session import Session
from fbtool_tui.widgets.field import range_text


async def evaluate_log(session: Session) -> None:
    if not (path := await choose_input(session, "Evaluate a log")):
        return
    graph, setting = session.graph, session.setting
    title = "The least and the greatest loss or reward that could occur"
    ends = await session.app.push_screen_wait(Prompt(title, range_text(setting), str))
    if ends is None:
        return
    work = partial(evaluate, graph, path, rewards=setting.rewards, value_range=ends)
    result = await session.jobs.result("log", work, "Evaluating")
    text = Static(Group(*as_terminal.write(evaluation_blocks(result))))
    if await session.app.push_screen_wait(
        Sheet(shown(path.name), "Ctrl+E exports, Esc closes", text)
    ):
        await export_evaluation(session, result)
