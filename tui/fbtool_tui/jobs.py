"""Slow work on daemon threads. Each job has a name, and only the newest of a name is heard."""

from __future__ import annotations

import asyncio
import functools
import importlib
import threading
from collections.abc import Callable
from types import ModuleType
from typing import TypeVar

from fbtool.budget import Budget
from fbtool.errors import FbtoolError
from fbtool_tui.failures import explained

Result = TypeVar("Result")
Call = Callable[[], object]

_import_lock = threading.Lock()


def load(module: str) -> ModuleType:
    """Import from a job, one at a time: sympy's circular imports are not safe side by side."""
    with _import_lock:
        return importlib.import_module(module)


class Job:
    """What the work holds: its budget, and a way to show progress."""

    def __init__(self, jobs: Jobs, name: str, label: str) -> None:
        self.name, self.label = name, label
        self.budget = Budget(announce=self._announce)
        self.dropped: Call = lambda: None
        self._jobs = jobs
        self._unshown: dict[str, Call] = {}

    def report(self, show: Call) -> None:
        """Have the interface call `show`, unless a newer report overtakes it."""
        self._unshown["latest"] = show
        self._jobs.post(self._show_latest)

    def _announce(self, notice: str) -> None:
        self._jobs.post(lambda: self._jobs.announce(notice))

    def _show_latest(self) -> None:
        show = self._unshown.pop("latest", None)
        if show and self._jobs.current(self.name) is self:
            show()


class Jobs:
    """Textual's thread workers are joined at exit, which a long read would hold up; not these.

    `post` runs a call on the interface's thread, where all the other callbacks run too.
    """

    def __init__(
        self,
        post: Callable[[Call], object],
        announce: Callable[[str], object],
        complain: Callable[[str], object],
        changed: Call,
    ) -> None:
        self.post, self.announce = post, functools.cache(announce)  # Each notice comes once.
        self._complain, self._changed = complain, changed
        self._running: dict[str, Job] = {}

    def start(
        self,
        name: str,
        work: Callable[[Job], Result],
        done: Callable[[Result], object],
        *,
        label: str = "",
        failed: Callable[[str], object] | None = None,
        patience: float = 0.0,
    ) -> None:
        """Run `work`, in place of any job of that name, and pass its result to `done`.

        Work that ends within `patience` seconds is delivered before this returns, so that quick
        results are drawn in the same frame as their cause.
        """
        self.drop(name)
        job = self._running[name] = Job(self, name, label)
        outcome: list[Call] = []

        def deliver() -> None:
            if self._running.get(name) is job:
                del self._running[name]
                outcome[0]()
                self._changed()

        def run() -> None:
            try:
                result = work(job)
                outcome.append(lambda: done(result))
            except Exception as error:  # Even a bug must not cost the user's unsaved edits.
                message = explained(error)
                outcome.append(lambda: (failed or self._complain)(message))
            self.post(deliver)

        thread = threading.Thread(target=run, name=f"fbtool {name}", daemon=True)
        thread.start()
        thread.join(patience)
        if outcome:
            deliver()
        else:
            self._changed()

    async def result(self, name: str, work: Callable[[Job], Result], label: str) -> Result:
        """`start`, for a flow in a worker. It raises `FbtoolError` if the work fails, and is
        cancelled if the job is dropped."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()

        def failed(message: str) -> None:
            future.set_exception(FbtoolError(message))

        self.start(name, work, future.set_result, label=label, failed=failed)
        if job := self.current(name):
            job.dropped = future.cancel
        return await asyncio.shield(future)

    async def finished(self, name: str) -> None:
        while self.current(name):
            await asyncio.sleep(0.02)

    def current(self, name: str) -> Job | None:
        return self._running.get(name)

    def stop(self, *names: str) -> None:
        """Ask running jobs to end now with what they have."""
        for name in names:
            self._running[name].budget.cancel()
        self._changed()

    def drop(self, *names: str) -> None:
        """Cancel jobs, and hear no more of them."""
        for name in names:
            if job := self._running.pop(name, None):
                job.budget.cancel()
                job.dropped()
                self._changed()

    @property
    def names(self) -> list[str]:
        return list(self._running)

    @property
    def labels(self) -> list[str]:
        """What the user is waiting for."""
        jobs = self._running.values()
        return [job.label for job in jobs if job.label and not job.budget.cancelled]
