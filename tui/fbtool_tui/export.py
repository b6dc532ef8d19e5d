"""Write the analysis, or a simulation's result, in the format that the file's suffix names."""

import json
from pathlib import Path

from fbtool.analysis import Analysis
from fbtool.render.destination import DOCUMENT_SUFFIXES, FIGURE_SUFFIXES, output_suffix, write_bytes
from fbtool_tui.files import Files
from fbtool_tui.jobs import load
from fbtool_tui.session import Session

_DATA_SUFFIXES = (".json", ".csv", *FIGURE_SUFFIXES)
_SUBJECTS = {"bounds": "the bounds", "whatif": "the plans"}


async def export_flow(files: Files, session: Session, tab: str) -> None:
    """A table or figure is of what the tab shows: a simulation, plans, bounds or the analysis."""
    analysis, played = session.solved(), session.version.played
    subject = played if tab == "simulate" and played else analysis
    terms = session.terms
    what = "the simulation" if subject is played else _SUBJECTS.get(tab, "the analysis")
    note = (
        f"A report: {' '.join(DOCUMENT_SUFFIXES)}\n"
        f"Data or a figure of {what}: {' '.join(_DATA_SUFFIXES)}"
    )
    path = await files.choose_output("Export", note, ".csv" if subject is played else ".html")
    if path is None:
        return
    suffix = output_suffix(path, (*DOCUMENT_SUFFIXES, *_DATA_SUFFIXES), "an export")

    plans = None
    if suffix in DOCUMENT_SUFFIXES or tab == "whatif":
        plans = await files.write(
            lambda: load("fbtool_tui.planning").planned(analysis, terms, session.time_limit, None)
        )

    def write() -> None:
        if suffix in DOCUMENT_SUFFIXES:
            check = played if hasattr(played, "checks") else None
            load("fbtool.render.report").write_report(analysis, path, check, improvement=plans)
        else:
            is_of_bounds = tab == "bounds" and suffix != ".json"
            _write_data(plans or (analysis.bounds if is_of_bounds else subject), path, suffix)

    await files.write(write)
    files.tell(f"Exported {path.name}.")


async def export_evaluation(files: Files, evaluation: object) -> None:
    note = f"Data or a figure of the evaluation: {' '.join(_DATA_SUFFIXES)}"
    if path := await files.choose_output("Export", note, "-evaluation.csv"):
        suffix = output_suffix(path, _DATA_SUFFIXES, "an export")
        await files.write(lambda: _write_data(evaluation, path, suffix))
        files.tell(f"Exported {path.name}.")


def _write_data(result: object, path: Path, suffix: str) -> None:
    if suffix in FIGURE_SUFFIXES:
        load("fbtool.render.figures").save_figure(result, path)
    elif suffix == ".csv":
        load("fbtool.render.tables").write_csv(result, path)
    else:
        text = json.dumps(_document(result), indent=2, allow_nan=False)
        write_bytes(f"{text}\n".encode(), path)


def _document(result: object) -> object:
    if isinstance(result, Analysis):
        return load("fbtool.render.as_json").analysis_document(result)
    if hasattr(result, "leader"):
        return load("fbtool.render.evaluation").evaluation_json(result)
    if hasattr(result, "plans"):
        return load("fbtool.render.improvement_data").improvement_document(result)
    if hasattr(result, "checks"):
        return load("fbtool.render.check.data").check_document(result)
    return load("fbtool.render.simulation.data").simulation_document(result)
