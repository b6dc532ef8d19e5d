"""Short messages that appear over the screen."""

from typing import Any

from textual.app import App

from fbtool.errors import FbtoolError
from fbtool.render.flags import message_of
from fbtool.text import printable


def tell(app: App[Any], text: str) -> None:
    app.notify(printable(text), markup=False)


def complain(app: App[Any], error: Exception) -> None:
    app.notify(explained(error), severity="error", timeout=10, markup=False)


def explained(error: Exception) -> str:
    if isinstance(error, FbtoolError | OSError):
        return printable(message_of(error))
    if isinstance(error, MemoryError):
        return "there is not enough memory for that"
    return printable(f"this is a bug in fbtool: {error!r}")
