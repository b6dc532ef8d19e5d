"""Results go to standard output; progress and notes go to standard error."""

import json
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from fbtool.concurrency import spare_thread
from fbtool.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from fbtool.render.document import Block
    from fbtool.render.views import Result

_QUIET_SECONDS = 0.7
_LOG_EVERY_SECONDS = 10.0


def show(blocks: Iterable["Block"], marks: bool = False) -> None:
    """Print a document. With `marks`, each result that is not peer-reviewed has its sign."""
    from rich.console import Console

    from fbtool.render.documents import as_terminal

    console = Console()
    for renderable in as_terminal.write(list(blocks), marks):
        console.print(renderable, crop=False)


def show_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2, allow_nan=False))


def show_result(result: "Result", as_json: bool) -> None:
    from fbtool.render.views import view_of

    if as_json:
        show_json(view_of(result).json(result))
    else:
        show(view_of(result).blocks(result))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


class Activity:
    """The state of long work, which any thread may update."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.fraction: float | None = None
        self._notices: set[str] = set()
        self._bar: Progress | None = None

    def advance(self, fraction: float, *_: object) -> None:
        self.fraction = fraction

    def announce(self, notice: str) -> None:
        """Print a notice that stays, once."""
        if notice in self._notices:
            return
        self._notices.add(notice)
        if self._bar:
            self._bar.console.print(printable(notice), markup=False, highlight=False)
        else:
            note(notice)

    def _draw(self, done: threading.Event) -> None:
        if done.wait(_QUIET_SECONDS):
            return
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.BarColumn(16),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        task = self._bar.add_task(printable(self.text), total=None)
        with self._bar as bar:
            while not done.wait(0.1):
                total = None if self.fraction is None else 1
                bar.update(task, total=total, completed=self.fraction, refresh=True)

    def _log(self, done: threading.Event) -> None:
        """A line for each change, where progress counts in steps of 10%."""
        while not done.wait(_LOG_EVERY_SECONDS):
            tenths = int(10 * (self.fraction or 0))
            self.announce(f"{self.text}: {tenths}0% done" if tenths else f"{self.text}…")


@contextmanager
def activity(text: str) -> Iterator[Activity]:
    """Show progress while the body runs, if it runs long: a bar on a terminal, else a few lines."""
    state, done = Activity(text), threading.Event()
    painter = state._draw if sys.stderr.isatty() else state._log
    thread = spare_thread(lambda: painter(done))
    try:
        yield state
    finally:
        done.set()
        if thread:
            thread.join()
