"""Choose a file to open or to write: type its path, or walk through the folders."""

import contextlib
import os
from pathlib import Path

from textual.content import Content

from fbtool_tui import looks
from fbtool_tui.screens.dialogs import Picker, Rows
from fbtool_tui.session import Session


class FileBrowser(Picker[Path]):
    """The list shows the entries of the typed folder that hold the typed name.

    With a `name` to suggest, the file need not exist, and the first row is the name as typed.
    """

    def __init__(self, session: Session, title: str, note: str, name: str | None = None) -> None:
        super().__init__(session, title, note, _shortened(session.folder) + (name or ""))
        self._for_writing = name is not None

    def matches(self, text: str) -> Rows:
        # A whole path that is typed after the suggested folder starts afresh.
        text = text[text.rfind(os.sep * 2, 1) + 1 :]
        folder, typed = os.path.split(os.path.expanduser(text))  # noqa: PTH111
        names = []
        # Reading or writing the name as typed says what is wrong with its folder.
        with contextlib.suppress(OSError, ValueError), os.scandir(Path(folder)) as entries:
            names = [
                entry.name + os.sep * entry.is_dir()
                for entry in entries
                if typed.casefold() in entry.name.casefold() and (typed or entry.name[0] != ".")
            ]
        names.sort(
            key=lambda name: (name.rstrip(os.sep) != typed, name[-1] != os.sep, name.casefold())
        )
        if typed in ("", ".."):
            names.insert(0, f"..{os.sep}")
        elif not names or (self._for_writing and names[0].rstrip(os.sep) != typed):
            names.insert(0, typed)
        return [(Path(folder, name), _row(name)) for name in names]

    def choose(self, item: Path) -> None:
        if os.path.isdir(item):  # noqa: PTH112 - Path's raises for a name that is too long.
            self.box.value = _shortened(item)
            self.box.action_end()
            return
        if os.path.isdir(item.parent):  # noqa: PTH112
            self.session.folder = item.parent.absolute()
        self.action_answer(item.absolute())


def _row(name: str) -> Content:
    return Content.styled(looks.cut(name, 200), "bold $primary" if name.endswith(os.sep) else "")


def _shortened(folder: Path) -> str:
    """A folder as the start of a path: nothing for the working folder, and relative below it."""
    folder, here = folder.resolve(), Path.cwd()
    if folder == here:
        return ""
    text = str(folder.relative_to(here) if folder.is_relative_to(here) else folder)
    return text.removesuffix(os.sep) + os.sep
