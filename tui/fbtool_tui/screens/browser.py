"""Choose a file to open or to write: type its path, or walk through the folders."""

import os
from pathlib import Path

from textual import on
from textual.content import Content
from textual.widgets import Input

from fbtool_tui import looks
from fbtool_tui.screens.dialogs import Picker
from fbtool_tui.widgets.base import Passage
from fbtool_tui.widgets.rows import Rows

_UP = f"..{os.sep}"


class FileBrowser(Picker[Path]):
    """The list shows the entries of the typed folder that hold the typed name.

    With a `name` to suggest, the file need not exist, and the first row is the name as typed.
    """

    def __init__(self, title: str, note: str, folder: Path, name: str | None = None) -> None:
        super().__init__(title, note, _shortened(folder) + (name or ""))
        self._for_writing = name is not None
        self._names: list[str] = []

    def on_mount(self) -> None:
        self._list()

    def _typed(self) -> tuple[Path, str]:
        folder, name = os.path.split(os.path.expanduser(self.query_one(Input).value))  # noqa: PTH111
        return Path(folder), name

    @on(Input.Changed)
    def _list(self) -> None:
        folder, typed = self._typed()
        self.query_one("#note", Passage).say(self.note)
        try:
            with os.scandir(folder) as entries:
                names = [entry.name + os.sep * entry.is_dir() for entry in entries]
        except (OSError, ValueError) as error:
            names = []
            self.complain(f"cannot list {folder}: {getattr(error, 'strerror', error)}")
        names = [
            name
            for name in names
            if typed.casefold() in name.casefold() and (typed or not name.startswith("."))
        ]
        names.sort(
            key=lambda name: (name.rstrip(os.sep) != typed, name[-1] != os.sep, name.casefold())
        )
        if typed in ("", ".."):
            names.insert(0, _UP)
        elif self._for_writing and (not names or names[0].rstrip(os.sep) != typed):
            names.insert(0, typed)
        self._names = names
        self.query_one(Rows).fill(len(names), lambda place: _row(names[place]), 0)

    @on(Input.Submitted)
    @on(Rows.Chosen)
    def _choose(self) -> None:
        folder, typed = self._typed()
        name = self._names[self.query_one(Rows).place] if self._names else typed
        if name.endswith(os.sep):
            box = self.query_one(Input)
            box.value = _shortened(folder / name)
            box.cursor_position = len(box.value)
        elif name:
            self.action_answer((folder / name).absolute())


def _row(name: str) -> Content:
    return Content.styled(looks.cut(name, 200), "bold $primary" if name.endswith(os.sep) else "")


def _shortened(folder: Path) -> str:
    """A folder as the start of a path: nothing for the working folder, and relative below it."""
    folder, here = folder.resolve(), Path.cwd()
    if folder == here:
        return ""
    text = str(folder.relative_to(here) if folder.is_relative_to(here) else folder)
    return text.removesuffix(os.sep) + os.sep
