"""Opening and saving, with the questions that keep edits and files from being lost.

Each coroutine is for `Session.run`, and may raise `FbtoolError`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fbtool.errors import FbtoolError
from fbtool.io import read_graph, write_graph
from fbtool.text import printable
from fbtool_tui.document import Origin, Version
from fbtool_tui.jobs import Result
from fbtool_tui.notices import tell
from fbtool_tui.screens.browser import FileBrowser
from fbtool_tui.screens.dialogs import Confirm
from fbtool_tui.session import Change, Session

_ADDING_EDGES = {"undirected": "--undirected", "self_loops": "--self-loops"}


async def browse(session: Session) -> None:
    if path := await choose_input(session, "Open a graph"):
        await open_graph(session, lambda: Origin.of(read_graph(path), path))


async def choose_input(session: Session, title: str) -> Path | None:
    note = "Type to filter. Enter opens, Esc cancels"
    return await session.app.push_screen_wait(FileBrowser(session, title, note))


async def choose_output(session: Session, title: str, note: str, suffix: str) -> Path | None:
    """A path to write to, which the user has agreed to replace if it exists."""
    name = session.version.origin.stem + suffix
    path = await session.app.push_screen_wait(FileBrowser(session, title, note, name))
    if path and path.exists():
        question = f"{printable(path.name)} exists. All that it holds will be lost."
        if not await _ask(session, "Replace the file?", question, "replace"):
            return None
    return path


async def open_graph(session: Session, make: Callable[[], Origin]) -> None:
    """Build the graph first: if that fails, the current one stays, and nothing is asked."""
    version = await session.jobs.result("open", lambda: Version(make()), "Opening")
    if await may_leave_graph(session):
        session.app.clear_notifications()  # They were about another graph.
        session.open(version)
        remark_on_reading(session)


def remark_on_reading(session: Session) -> None:
    reading = session.version.origin.reading
    remarks = list(reading.notes) if reading else []
    if reading and reading.may_assume_self_loops:
        remarks.append("No node has a self-loop. Press A to add them all.")
    if remarks:
        tell(session.app, " ".join(remarks))


async def may_leave_graph(session: Session) -> bool:
    if not session.version.unsaved:
        return True
    question = f"{printable(session.version.origin.name)} has edits that are not saved."
    answer = await _ask(session, "Unsaved edits", question, "save", "discard")
    return answer == "discard" or (answer == "save" and await save(session))


async def save(session: Session) -> bool:
    version = session.version
    if (path := version.origin.path) is None:
        return await save_as(session)
    if loss := await write(session, lambda: _loss(version.origin, path)):
        question = f"{printable(path.name)} {loss}"
        answer = await _ask(session, "Replace the file?", question, "replace", "elsewhere")
        if answer != "replace":
            return answer == "elsewhere" and await save_as(session)
    await _write_graph(session, version, path)
    return True


async def save_as(session: Session) -> bool:
    version, note = session.version, "An edge list, or by suffix .csv .tsv .graphml .gml .json"
    if path := await choose_output(session, "Save the graph", note, ".txt"):
        await _write_graph(session, version, path)
    return path is not None


async def write(session: Session, work: Callable[[], Result]) -> Result:
    """Run a step of writing. These wait their turn, Esc spares them, and quitting waits."""
    await session.jobs.finished("write")
    return await session.jobs.result("write", work, "Writing")


async def _ask(session: Session, title: str, question: str, *choices: str) -> str | None:
    return await session.app.push_screen_wait(Confirm(title, question, *choices))


async def _write_graph(session: Session, version: Version, path: Path) -> None:
    graph, origin = version.graph, version.origin
    await write(session, lambda: write_graph(graph, path))
    origin.name, origin.graph, origin.path = path.name, graph, path
    origin.reading = None  # It described the file as it was.
    session.listener(Change.STATUS)
    tell(session.app, f"Saved {path.name}.")


def _loss(origin: Origin, path: Path) -> str | None:
    """What writing over the graph's own file would lose, judged by the file as it is now."""
    if not path.exists():
        return None
    options: dict[str, Any] = dict(origin.reading.arguments if origin.reading else {})
    options["source"] = path
    try:
        reading = read_graph(**options)
    except FbtoolError:
        reading = None
    if reading is None or reading.graph != origin.graph:
        return "has changed since it was read. Those changes will be lost."
    losses = []
    if reading.extras:
        lost = ", ".join(reading.extras)
        losses.append(f"holds more than fbtool writes. This will be lost: {lost}.")
    if flags := [flag for name, flag in _ADDING_EDGES.items() if options.get(name)]:
        losses.append(f"will also keep the edges added by {' and '.join(flags)}.")
    return " It ".join(losses) or None
