"""Carries out several procedures side by side, on this machine's cores or on any executor.

A *procedure* is a generator: it yields a list of jobs, receives their records, and in the end
returns its finding. Which jobs it asks for depends only on earlier records. So giving it stored
records resumes it, and neither the number of workers nor their order can change a result.
"""

from __future__ import annotations

import contextlib
import functools
import queue
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from typing import Any, TypeVar

from fbtool.budget import Budget
from fbtool.concurrency import run_together
from fbtool.errors import FbtoolError
from fbtool.processes import ChildEndedError
from fbtool.sim.execution.jobs import Job, play_job
from fbtool.sim.execution.workers import LocalWorkers, Outcome
from fbtool.sparse import Floats

Finding = TypeVar("Finding")
Procedure = Generator[list[Job], list[Floats], Finding]

_TICK_SECONDS = 0.1
_WORKER_DIED = "a worker died in a job; it may have run out of memory, or a plug-in crashed it"
_DROPPED = "the executor dropped a job; a cluster does so when its scheduler is lost"


class Dispatcher:
    """`findings` has what each procedure returned, by its place in the list.

    `finished` has the records of complete jobs, by key. Other threads add to it.
    """

    def __init__(
        self,
        jobs: int | None = None,
        executor: Executor | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.finished: dict[str, Floats] = {}
        self.findings: dict[int, Any] = {}
        self._budget = (budget or Budget()).share()
        self._executor, self._workers = executor, LocalWorkers(jobs, self._budget)
        self._asked: dict[int, list[Job]] = {}
        self._pending: dict[int, set[Outcome]] = {}
        self._ended: queue.SimpleQueue[tuple[int, Outcome]] = queue.SimpleQueue()

    def execute(self, procedures: Sequence[Procedure[Any]], tick: Callable[[], None]) -> None:
        """Fill `findings`, or as many as the budget allows, and call `tick` now and then."""
        try:
            for place, procedure in enumerate(procedures):
                self._advance(place, procedure)
            next_tick = time.monotonic()
            while len(self.findings) < len(procedures) and not self._budget.expired:
                self._collect(procedures)
                if (now := time.monotonic()) >= next_tick:
                    tick()
                    next_tick = now + max(_TICK_SECONDS, 10 * (time.monotonic() - now))
        finally:
            self._budget.cancel()
            self._workers.close()
            for outcome in set().union(*self._pending.values()):
                outcome.cancel()

    def records(self, job: Job) -> Floats | None:
        """As far as they are filled; None if the job has not begun."""
        return self.finished.get(job.key, self._workers.begun.get(job.key))

    def _advance(self, place: int, procedure: Procedure[Any]) -> None:
        """Hand a procedure the records that it asks for, until some of them are missing."""
        pending = self._pending.setdefault(place, set())
        while not pending:
            asked = self._asked.get(place)
            answer: Any = None if asked is None else [self.finished[job.key] for job in asked]
            try:
                self._asked[place] = procedure.send(answer)
            except StopIteration as end:
                self.findings[place] = end.value
                return
            for job in self._asked[place]:
                if job.key not in self.finished:
                    pending.add(outcome := self._submit(place, job))
                    outcome.add_done_callback(functools.partial(self._keep, place, job))

    def _submit(self, place: int, job: Job) -> Outcome:
        if not self._executor:
            return self._workers.submit(place, job)
        with _executor_blamed():
            return self._executor.submit(_play_off_main_thread, job)

    def _keep(self, place: int, job: Job, outcome: Outcome) -> None:
        """Called as the job ends, so its records are saved even if `execute` is interrupted."""
        succeeded = not (outcome.cancelled() or outcome.exception())
        if succeeded and (records := outcome.result()) is not None:
            self.finished[job.key] = records
        self._ended.put((place, outcome))

    def _collect(self, procedures: Sequence[Procedure[Any]]) -> None:
        try:
            place, outcome = self._ended.get(timeout=_TICK_SECONDS / 2)
        except queue.Empty:
            return
        if outcome.cancelled():
            raise FbtoolError(_DROPPED)
        with _executor_blamed():
            if outcome.result() is None:
                return
        self._pending[place].remove(outcome)
        self._advance(place, procedures[place])


def _play_off_main_thread(job: Job) -> Floats | None:
    """A process pool calls this on its main thread, where Ctrl-C could crash compiled code."""
    return run_together(Budget(), functools.partial(play_job, job))[0]


@contextlib.contextmanager
def _executor_blamed() -> Iterator[None]:
    """One line for a failure of the executor itself. Dask's errors are known by their package."""
    try:
        yield
    except Exception as error:
        kind = type(error)
        if isinstance(error, BrokenExecutor | ChildEndedError) or kind.__name__ == "KilledWorker":
            raise FbtoolError(_WORKER_DIED) from error
        if kind.__module__.startswith("distributed."):
            raise FbtoolError(f"the cluster failed with {kind.__name__}: {error}") from error
        raise
