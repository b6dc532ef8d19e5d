"""Plays jobs on this machine's cores.

Compiled games release the GIL, so each core gets a thread. Plug-ins are plain Python, so every
thread but the first passes their jobs on to a child process of its own.
"""

from __future__ import annotations

import bisect
import threading
import time
from collections import deque
from concurrent.futures import Future
from functools import partial
from operator import itemgetter

from fbtool.budget import Budget
from fbtool.concurrency import POLL_SECONDS, THREAD_LIMIT, spare_thread, usable_cores
from fbtool.errors import FbtoolError
from fbtool.limits import MAX_JOBS
from fbtool.processes import CannotSendError, Child
from fbtool.sim.execution.jobs import Job, play_job
from fbtool.sparse import Floats

Outcome = Future[Floats | None]
"""Gives a job's records, or None if the budget ended first."""

_PATIENCE_SECONDS = 0.3
"""Work that ends sooner than a process would start gets none."""


class LocalWorkers:
    """`begun` has the records of this process's jobs, by key, as they are being filled."""

    def __init__(self, count: int | None, budget: Budget) -> None:
        if count is not None and not (isinstance(count, int) and 1 <= count <= MAX_JOBS):
            raise FbtoolError(f"the number of jobs is from 1 to {MAX_JOBS:,}, not {count}")
        self.begun: dict[str, Floats] = {}
        self._threads, self._most_threads, self._budget = 0, count or usable_cores(), budget
        self._queue: deque[tuple[int, Job, Outcome]] = deque()
        self._unfinished: set[Outcome] = set()
        self._changed = threading.Condition()
        self._children: list[Child] = []
        self._first_failure = threading.Lock()
        """Never released, so that only one thread tells the user."""

    def submit(self, place: int, job: Job) -> Outcome:
        """Queue a job of the procedure at `place`."""
        outcome = Outcome()
        outcome.set_running_or_notify_cancel()  # The budget is what stops it.
        self._unfinished.add(outcome)
        outcome.add_done_callback(self._unfinished.discard)
        self._put(place, job, outcome)
        # A spare thread might start a process too, so there are never more than could be busy.
        if self._threads < min(self._most_threads, len(self._unfinished)):
            self._add_thread()
        return outcome

    def close(self) -> None:
        """Once the budget has ended, let the threads go and end the child processes."""
        with self._changed:
            self._changed.notify_all()
            for child in self._children:
                child.close()

    def _add_thread(self) -> None:
        """A daemon, so that Ctrl-C need not wait for a compilation or for a plug-in that hangs."""
        if spare_thread(partial(self._work, self._threads)):
            self._threads += 1
        elif self._threads:
            self._most_threads = self._threads
            self._budget.announce(f"No more threads are allowed; going on with {self._threads}.")
        else:
            raise FbtoolError(THREAD_LIMIT)

    def _put(self, place: int, job: Job, outcome: Outcome) -> None:
        with self._changed:
            bisect.insort(self._queue, (place, job, outcome), key=itemgetter(0))
            self._changed.notify_all()

    def _take(self, from_last: bool) -> tuple[int, Job, Outcome] | None:
        """A thread keeps to the first procedure or to the last, so findings come in one by one.

        Short runs hold the GIL for most of their time, and long ones hardly at all. Two threads on
        one procedure would meet its short runs together, and wait for each other.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._budget.expired)
            if self._budget.expired:
                return None
            return self._queue.pop() if from_last else self._queue.popleft()

    def _work(self, number: int) -> None:
        child = None
        while task := self._take(from_last=number % 2 == 1):
            _, job, outcome = task
            needs_child = job.has_plugin and number > 0
            if needs_child and not child:
                self._put(*task)  # Another thread may be free before the child is ready.
                if not (child := self._start_child()):
                    return
                continue
            try:
                if child and needs_child:
                    outcome.set_result(child.submit(play_job, job).result())
                else:
                    records = self.begun[job.key] = job.blank()
                    outcome.set_result(play_job(job, self._budget, records))
            except CannotSendError as error:
                self._announce_failure(error)
                self._put(*task)
                return
            except BaseException as error:
                outcome.set_exception(error)

    def _start_child(self) -> Child | None:
        # The budget's clock stands still while numba loads, which a child would do again.
        patience = self._budget.share(at_most=_PATIENCE_SECONDS)
        while not patience.expired:
            time.sleep(POLL_SECONDS)
        try:
            with self._changed:
                if self._budget.expired:
                    return None
                self._children.append(child := Child())
        except (OSError, RuntimeError) as error:  # No more processes, or no more threads.
            self._announce_failure(error)
            return None
        return None if child.submit(_import_simulator).exception() else child

    def _announce_failure(self, error: Exception) -> None:
        if self._first_failure.acquire(blocking=False):
            self._budget.announce(f"A plug-in cannot move to other cores: {error}")


def _import_simulator() -> None:
    """Unpickling this function in a child imports this module, and so the simulator."""
