"""Runs studies side by side, on this machine's cores or on any executor.

A study is a generator: it yields a list of jobs, receives their records, and in the end returns
its finding. Which jobs it asks for depends only on earlier records, so replaying stored records
resumes it, and neither the number of workers nor their order can change a result.
"""

from __future__ import annotations

import contextlib
import functools
import queue
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, TypeVar

from fbtool.budget import Budget
from fbtool.concurrency import THREAD_LIMIT, spare_thread, usable_cores
from fbtool.errors import FbtoolError
from fbtool.limits import MAX_JOBS
from fbtool.processes import ChildEndedError
from fbtool.sim.execution.backlog import Backlog
from fbtool.sim.execution.interpreters import Interpreters
from fbtool.sim.execution.jobs import Job, order_code, run_job
from fbtool.sparse import Floats

Finding = TypeVar("Finding")
Study = Generator[list[Job], list[Floats], Finding]

_TICK_SECONDS = 0.1
_WORKER_DIED = "a worker died in a job; it may have run out of memory, or a plug-in crashed it"


class Runner:
    """`finished` holds complete records by key; `records` also gives those being filled."""

    def __init__(
        self,
        jobs: int | None,
        executor: Executor | None,
        budget: Budget | None,
        finished: dict[str, Floats],
    ) -> None:
        if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS):
            raise FbtoolError(f"the number of jobs is from 1 to {MAX_JOBS:,}, not {jobs}")
        self.finished = finished
        self._begun: dict[str, Floats] = {}
        self.findings: dict[int, Any] = {}
        self._most_threads, self._executor = jobs or usable_cores(), executor
        self._threads = 0
        self._budget = (budget or Budget()).share()
        self._interpreters = Interpreters(self._budget)
        self._waiting: dict[int, list[Job]] = {}
        self._missing: dict[int, int] = {}
        self._futures: set[Future[Floats | None]] = set()
        self._pairings: set[tuple[object, type]] = set()
        self._backlog = Backlog()
        self._arrivals: list[tuple[Job, Future[Floats | None]]] = []
        self._done: queue.SimpleQueue[tuple[int, Job, Future[Floats | None]]] = queue.SimpleQueue()

    def run(self, studies: Sequence[Study[Any]], tick: Callable[[], None]) -> bool:
        """Fill `findings`, calling `tick` now and then. Return whether every study finished."""
        try:
            for place, study in enumerate(studies):
                self._advance(place, study, None)
            next_tick = time.monotonic()
            while self._waiting and not self._budget.expired:
                self._collect(studies)
                if (now := time.monotonic()) >= next_tick:
                    tick()
                    next_tick = now + max(_TICK_SECONDS, 10 * (time.monotonic() - now))
            return not self._waiting
        finally:
            self._budget.cancel()
            self._interpreters.close()
            self._keep_arrivals()
            for future in self._futures:
                future.cancel()
            self._backlog.close()

    def records(self, jobs: list[Job]) -> list[Floats]:
        """Of those jobs that have begun."""
        found = (self.finished.get(job.key, self._begun.get(job.key)) for job in jobs)
        return [records for records in found if records is not None]

    def _collect(self, studies: Sequence[Study[Any]]) -> None:
        try:
            place, job, future = self._done.get(timeout=_TICK_SECONDS / 2)
        except queue.Empty:
            return
        self._futures.discard(future)
        if (records := _records_of(future)) is None:
            return
        self.finished[job.key] = records
        self._missing[place] -= 1
        if not self._missing[place]:
            self._advance(place, studies[place], self._waiting.pop(place))

    def _arrive(self, place: int, job: Job, future: Future[Floats | None]) -> None:
        # An interrupt can fall between taking a job off the queue and keeping it, so list it too.
        self._arrivals.append((job, future))
        self._done.put((place, job, future))

    def _keep_arrivals(self) -> None:
        """After a failure or an interrupt, keep the finished jobs that were not yet collected."""
        for job, future in self._arrivals.copy():
            if future.cancelled() or future.exception():
                continue
            if (records := future.result()) is not None:
                self.finished[job.key] = records

    def _advance(self, place: int, study: Study[Any], jobs: list[Job] | None) -> None:
        """Hand a study the records of `jobs`, until it asks for some that are not there yet."""
        missing: list[Job] = []
        try:
            while not missing:
                jobs = next(study) if jobs is None else study.send(self.records(jobs))
                missing = [job for job in jobs if job.key not in self.finished]
        except StopIteration as end:
            self.findings[place] = end.value
            return
        self._waiting[place], self._missing[place] = jobs or [], len(missing)
        for job in missing:
            self._submit(place, job)

    def _submit(self, place: int, job: Job) -> None:
        if not self._executor:
            if (pairing := (job.plan.prepare, type(job.plays[0][0]))) not in self._pairings:
                if self._pairings:  # The first job orders its own code.
                    order_code(job, self._budget)
                self._pairings.add(pairing)
            self._backlog.add(place, job)
            self._add_thread()
            return
        with _executor_blamed():
            future = self._executor.submit(run_job, job)
        self._futures.add(future)
        future.add_done_callback(functools.partial(self._arrive, place, job))

    def _add_thread(self) -> None:
        """A daemon, so that Ctrl-C need not wait for a compilation or for a plug-in that hangs."""
        if self._threads == self._most_threads:
            return
        if spare_thread(functools.partial(self._work, from_last=self._threads % 2 == 1)):
            self._threads += 1
        elif self._threads:
            self._most_threads = self._threads
            self._budget.announce(f"No more threads are allowed; going on with {self._threads}.")
        else:
            raise FbtoolError(THREAD_LIMIT)

    def _work(self, from_last: bool) -> None:
        for place, job in self._backlog.drain(from_last):
            future: Future[Floats | None] = Future()
            try:
                self._begun[job.key] = job.blank()
                run = self._interpreters.run if job.has_plugin else run_job
                future.set_result(run(job, self._budget, self._begun[job.key]))
            except BaseException as error:
                future.set_exception(error)
            self._arrive(place, job, future)


def _records_of(future: Future[Floats | None]) -> Floats | None:
    if future.cancelled():
        raise FbtoolError(
            "the executor dropped a job; a cluster does so when its scheduler is lost"
        )
    with _executor_blamed():
        return future.result()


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
