"""Gives each job with a plug-in a Python interpreter: threads cannot run Python side by side."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from functools import partial

from fbtool.budget import Budget
from fbtool.concurrency import spare_thread
from fbtool.processes import CannotSendError, Child
from fbtool.sim.execution.jobs import Job, run_job
from fbtool.sparse import Floats

_PATIENCE_SECONDS = 0.3
"""Work that ends sooner than a process would start gets none."""
_POLL_SECONDS = 0.05
_REPORT_SECONDS = 0.2


class Interpreters:
    """This process's interpreter, and workers as jobs queue for it. Any thread may call `run`."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._lock = budget, threading.Lock()
        self._idle: queue.SimpleQueue[Child | None] = queue.SimpleQueue()
        self._idle.put(None)
        self._workers: list[Child] = []
        self._patience: Budget | None = None
        self._jobs = 0
        self._may_grow = True

    def run(self, job: Job, budget: Budget, records: Floats) -> Floats | None:
        """As `run_job`, on the first interpreter that is free."""
        with self._lock:
            self._jobs += 1
            # The budget's clock stands still while numba loads, which a worker would do again.
            self._patience = self._patience or self._budget.share(at_most=_PATIENCE_SECONDS)
        try:
            while not budget.expired:
                try:
                    worker = self._idle.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    self._grow()
                    continue
                try:
                    found = (partial(_run_in, worker) if worker else run_job)(job, budget, records)
                except CannotSendError as error:
                    self._do_without(error)
                    continue
                self._idle.put(worker)
                return found
            return None
        finally:
            with self._lock:
                self._jobs -= 1

    def close(self) -> None:
        with self._lock:
            self._may_grow = False
        for worker in self._workers:
            worker.close()

    def _grow(self) -> None:
        with self._lock:
            overdue = self._patience and self._patience.expired
            if not (self._may_grow and overdue and len(self._workers) + 1 < self._jobs):
                return
            try:
                self._workers.append(worker := Child())
            except (OSError, RuntimeError) as error:  # No more processes, or no more threads.
                self._do_without(error)
                return
        # It counts as free once it has imported the simulator. Until then, a job had better wait
        # for whichever interpreter is free first.
        started = worker.submit(_import_simulator)
        started.add_done_callback(lambda done: None if done.exception() else self._idle.put(worker))

    def _do_without(self, error: Exception) -> None:
        if self._may_grow:
            self._may_grow = False
            self._budget.announce(f"A plug-in cannot move to other cores: {error}")


def _import_simulator() -> None:
    """Unpickling this function in a worker imports this module, and so the simulator."""


def _run_in(worker: Child, job: Job, budget: Budget, records: Floats) -> Floats | None:
    report = {"report": partial(records.__setitem__, slice(None))}
    # The jobs of one learner have the same game and losses, which may be large.
    found = worker.call(partial(_run_and_report, job), budget, report, [job.game, job.plays[0][0]])
    if found is not None:
        records[:] = found
    return found


def _run_and_report(job: Job, budget: Budget, report: Callable[[Floats], None]) -> Floats | None:
    records, ended = job.blank(), threading.Event()

    def keep_reporting() -> None:
        while not ended.wait(_REPORT_SECONDS):
            report(records)

    spare_thread(keep_reporting)
    try:
        return run_job(job, budget, records)
    finally:
        ended.set()
