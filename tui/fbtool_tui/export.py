"""Write a result in the format that the file's suffix names, and evaluate a log."""

import json
from functools import partial
from pathlib import Path

from rich.console import Group
from textual.widgets import Static

from fbtool.evaluation import evaluate
from fbtool.improvement import improve
from fbtool.render.destination import DOCUMENT_SUFFIXES, FIGURE_SUFFIXES, output_suffix, write_bytes
from fbtool.render.documents import as_terminal
from fbtool.render.evaluation import evaluation_blocks
from fbtool.render.figures import save_figure
from fbtool.render.report import write_report
from fbtool.render.tables import write_csv
from fbtool.render.views import Result, view_of
from fbtool.sim import CheckResult
from fbtool.text import shown
from fbtool_tui.files import choose_input, choose_output, write
from fbtool_tui.notices import tell
from fbtool_tui.screens.dialogs import Prompt, Sheet
from fbtool_tui.session import Session
from fbtool_tui.widgets.field import range_text

_DATA_SUFFIXES = (".json", ".csv", *FIGURE_SUFFIXES)
_SUBJECTS = {"bounds": "the bounds", "whatif": "the plans"}


async def export(session: Session, tab: str) -> None:
    """A table or figure is of what the tab shows: a simulation, plans, bounds or the analysis."""
    analysis, played = session.solved(), session.version.played
    simulation = played if tab == "simulate" else None
    what = "the simulation" if simulation else _SUBJECTS.get(tab, "the analysis")
    note = (
        f"A report: {' '.join(DOCUMENT_SUFFIXES)}\n"
        f"Data or a figure of {what}: {' '.join(_DATA_SUFFIXES)}"
    )
    path = await choose_output(session, "Export", note, ".csv" if simulation else ".html")
    if path is None:
        return
    suffix = output_suffix(path, (*DOCUMENT_SUFFIXES, *_DATA_SUFFIXES), "an export")
    plans = partial(improve, analysis, **session.plan_options, time_limit=session.time_limit)

    def work() -> None:
        if suffix in DOCUMENT_SUFFIXES:
            check = played if isinstance(played, CheckResult) else None
            write_report(analysis, path, check, improvement=plans())
        elif tab == "whatif":
            _write_data(plans(), path)
        elif tab == "bounds" and suffix != ".json":
            _write_data(analysis.bounds, path)
        else:
            _write_data(simulation or analysis, path)

    await write(session, work)
    tell(session.app, f"Exported {path.name}.")


async def evaluate_log(session: Session) -> None:
    """Show what `fbtool evaluate` prints for the graph on screen, and export it on request."""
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
    sheet = Sheet(shown(path.name), "Ctrl+E exports, Esc closes", text)
    if await session.app.push_screen_wait(sheet):
        note = f"Data or a figure of the evaluation: {' '.join(_DATA_SUFFIXES)}"
        if output := await choose_output(session, "Export", note, "-evaluation.csv"):
            await write(session, lambda: _write_data(result, output))
            tell(session.app, f"Exported {output.name}.")


def _write_data(result: Result, path: Path) -> None:
    suffix = output_suffix(path, _DATA_SUFFIXES, "an export")
    if suffix in FIGURE_SUFFIXES:
        save_figure(result, path)
    elif suffix == ".csv":
        write_csv(result, path)
    else:
        text = json.dumps(view_of(result).json(result), indent=2, allow_nan=False)
        write_bytes(f"{text}\n".encode(), path)
