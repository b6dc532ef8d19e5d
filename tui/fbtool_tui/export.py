"""Write the analysis, or a simulation's result, in the format that the file's suffix names."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from fbtool.analysis import Analysis
from fbtool.errors import FbtoolError
from fbtool.io import atomic_write
from fbtool_tui.jobs import load

if TYPE_CHECKING:
    from fbtool_tui.app import FbtoolApp

ANALYSIS_SUFFIXES = (".html", ".md", ".tex", ".json")
SIMULATION_SUFFIXES = (".csv", ".png", ".svg", ".pdf")


async def export_flow(app: FbtoolApp) -> None:
    session = app.session
    note = f"Analysis: {' '.join(ANALYSIS_SUFFIXES)}   Simulation: {' '.join(SIMULATION_SUFFIXES)}"
    if session.analysis is None:
        raise FbtoolError("the numbers are not in yet; wait, or press Esc to stop at intervals")
    analysis, played = session.analysis, session.version.played
    if path := await app.files.choose_output("Export results", note, ".html"):
        await session.jobs.result("write", lambda job: export(path, analysis, played), "Exporting")
        app.tell(f"Exported {path.name}.")


def export(path: Path, analysis: Analysis, played: object) -> None:
    """`played` is the latest simulation or regime check on this graph, if there is one."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        document = load("fbtool.render.as_json").analysis_document(analysis)
        with atomic_write(path) as file:
            file.write(f"{json.dumps(document, indent=2, allow_nan=False)}\n".encode())
    elif suffix in ANALYSIS_SUFFIXES:
        check = played if hasattr(played, "checks") else None
        load("fbtool.render.report").write_report(analysis, path, check)
    elif suffix not in SIMULATION_SUFFIXES:
        known = " ".join(ANALYSIS_SUFFIXES + SIMULATION_SUFFIXES)
        raise FbtoolError(f"the name of an export ends in one of {known}")
    elif played is None:
        raise FbtoolError(f"{suffix} is for a simulation's result, and there is none yet")
    elif suffix == ".csv":
        load("fbtool.render.tables").write_csv(played, path)
    else:
        load("fbtool.render.figures").save_figure(played, path)
