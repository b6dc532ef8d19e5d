"""The jobs that wait for a thread, by the place of the study that asked for them."""

import threading
from collections import defaultdict, deque
from collections.abc import Iterator

from fbtool.sim.execution.jobs import Job


class Backlog:
    """A thread keeps to the first study or to the last, so findings come in one by one.

    Short runs hold the GIL for most of their time, and long ones hardly at all. Two threads on one
    study would meet its short runs together, and wait for each other.
    """

    def __init__(self) -> None:
        self._jobs: defaultdict[int, deque[Job]] = defaultdict(deque)
        self._changed = threading.Condition()
        self._closed = False

    def add(self, place: int, job: Job) -> None:
        with self._changed:
            self._jobs[place].append(job)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def drain(self, from_last: bool) -> Iterator[tuple[int, Job]]:
        """Take job after job, waiting for more until the backlog is closed."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._closed)
                if self._closed:
                    return
                place = max(self._jobs) if from_last else min(self._jobs)
                job = self._jobs[place].popleft()
                if not self._jobs[place]:
                    del self._jobs[place]
            yield place, job
