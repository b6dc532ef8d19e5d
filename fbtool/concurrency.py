"""Run jobs side by side on threads, leaving the calling thread free to notice Ctrl-C."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from typing import Any, TypeVar, cast

from fbtool.budget import Budget

Result = TypeVar("Result")

THREAD_LIMIT = "the system allows no more threads; see `ulimit -u` and `ulimit -v`"

POLL_SECONDS = 0.02
"""The longest single wait. On Windows, Ctrl-C cannot interrupt a wait for a lock or a queue."""


def usable_cores() -> int:
    """The cores that this process may use; a batch system may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def result_of(future: Future[Result]) -> Result:
    """As `future.result()`, but Ctrl-C ends the wait on every system."""
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()


def is_thread_limit(error: BaseException) -> bool:
    """Whether the system refused a thread. Python has no type of error for that."""
    return isinstance(error, RuntimeError) and "can't start new thread" in str(error)


def spare_thread(work: Callable[[], Any]) -> threading.Thread | None:
    """Start a daemon thread that the caller can do without; None if the system refuses it."""
    thread = threading.Thread(target=work, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        return None
    return thread


def shielded(work: Callable[[], Result]) -> Result:
    """Call `work` on another thread, so that Ctrl-C ends the wait for it but not the work."""
    if threading.current_thread() is threading.main_thread():
        try:
            return cast(Result, run_together(Budget(), lambda _: work())[0])
        except RuntimeError as error:
            if not is_thread_limit(error):
                raise
    return work()


def run_together(budget: Budget, *jobs: Callable[[Budget], Any]) -> list[Any]:
    """Call each job with `budget`, and return their results in order.

    An error in one job, or Ctrl-C, cancels `budget` and is raised at once. The threads are
    daemons, and are not waited for then, because one may be deep in a compilation.
    """
    futures: list[Future[Any]] = [Future() for _ in jobs]

    def work(job: Callable[[Budget], Any], future: Future[Any]) -> None:
        try:
            future.set_result(job(budget))
        except BaseException as error:
            future.set_exception(error)

    try:
        for pair in zip(jobs, futures, strict=True):
            threading.Thread(target=work, args=pair, daemon=True).start()
        waiting = set(futures)
        while waiting:
            done, waiting = wait(waiting, POLL_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
    except BaseException as error:
        budget.cancel()
        if isinstance(error, RuntimeError) and isinstance(error.__context__, KeyboardInterrupt):
            raise error.__context__ from None  # Ctrl-C came while `threading` was retaking a lock.
        raise
    return [future.result() for future in futures]
