"""Run jobs side by side on threads, leaving the calling thread free to notice Ctrl-C."""

import queue
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from fbtool.budget import Budget

Result = TypeVar("Result")

THREAD_LIMIT = "the system allows no more threads; see `ulimit -u` and `ulimit -v`"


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
    finished: queue.SimpleQueue[tuple[int, Any, BaseException | None]] = queue.SimpleQueue()

    def work(place: int) -> None:
        try:
            finished.put((place, jobs[place](budget), None))
        except BaseException as error:
            finished.put((place, None, error))

    results = [None] * len(jobs)
    try:
        for place in range(len(jobs)):
            threading.Thread(target=work, args=(place,), daemon=True).start()
        for _ in jobs:
            place, results[place], error = finished.get()
            if error:
                raise error
    except BaseException:
        budget.cancel()
        raise
    return results
