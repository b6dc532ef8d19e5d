"""Slow work on daemon threads. Each job has a name, and only the newest of a name is heard."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from textual.app import App

from fbtool.budget import Budget
from fbtool_tui.notices import complain, tell

Result = TypeVar("Result")
Call = Callable[[], object]

PATIENCE = 0.03
"""How long a key may wait for a result, so that both appear in one frame."""


@dataclass
class Job:
    label: str
    """What the title line says while the user waits for the job; empty if nothing."""
    budget: Budget
    report: Callable[[Call], object]
    """Has the interface's thread make a call, unless the job has been dropped by then."""
    when_dropped: Call = lambda: None


class Jobs:
    """Textual's thread workers are joined at exit, which a long read would hold up; not these.

    `changed` is called when a job starts or ends. Like all callbacks, it runs on the interface's
    thread.
    """

    def __init__(self, app: App[Any], changed: Call) -> None:
        self._app, self._changed = app, changed
        self._tell_once: Callable[[str], Any] = cache(partial(app.call_later, tell, app))
        self.running: dict[str, Job] = {}

    def start(
        self,
        name: str,
        work: Callable[[Job], Result],
        done: Callable[[Result], object],
        *,
        label: str = "",
        failed: Callable[[Exception], object] | None = None,
        patience: float | None = 0.0,
    ) -> None:
        """Run `work`, in place of any job of that name, and pass its result to `done`.

        Work that ends within `patience` seconds is delivered before this returns, so that quick
        results are drawn in the same frame as their cause. With None, this waits for the end.
        """
        outcome: list[Call] = []

        def call_if_current(call: Call) -> None:
            if self.running.get(name) is job:
                call()

        def finish() -> None:
            del self.running[name]
            outcome[0]()
            self._changed()

        def run() -> None:
            try:
                outcome.append(partial(done, work(job)))
            except Exception as error:  # Even a bug must not cost the user's unsaved edits.
                refuse = failed or partial(complain, self._app)
                outcome.append(partial(refuse, error))
            job.report(finish)

        self.drop(name)
        report = partial(self._app.call_later, call_if_current)
        job = self.running[name] = Job(label, Budget(announce=self._tell_once), report)
        thread = threading.Thread(target=run, name=f"fbtool {name}", daemon=True)
        thread.start()
        thread.join(patience)
        if outcome:
            finish()
        else:
            self._changed()

    async def result(self, name: str, work: Callable[[], Result], label: str = "") -> Result:
        """`start`, for a coroutine. It raises what the work raises, and is cancelled if the job
        is dropped."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self.start(
            name, lambda job: work(), future.set_result, label=label, failed=future.set_exception
        )
        if name in self.running:
            self.running[name].when_dropped = future.cancel
        return await asyncio.shield(future)

    async def finished(self, name: str) -> None:
        while name in self.running:
            await asyncio.sleep(0.02)

    def drop(self, *names: str) -> None:
        """Cancel jobs, and hear no more of them."""
        for name in names:
            if job := self.running.pop(name, None):
                job.budget.cancel()
                job.when_dropped()
                self._changed()

    @property
    def awaited(self) -> list[Job]:
        """The jobs that the user is waiting for."""
        return [job for job in self.running.values() if job.label and not job.budget.cancelled]
