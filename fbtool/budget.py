"""A time limit that long work polls, with a way to cancel it and a way to speak to the user."""

from __future__ import annotations

import copy
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from fbtool.errors import FbtoolError


class _Clock:
    """Monotonic seconds that stand still while any thread has paused them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pauses = 0
        self._paused_at = 0.0
        self._skipped = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._paused_at if self._pauses else time.monotonic()) - self._skipped

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            if not self._pauses:
                self._paused_at = time.monotonic()
            self._pauses += 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                if not self._pauses:
                    self._skipped += time.monotonic() - self._paused_at


class Budget:
    """The time that a job may still use. Any thread may poll or cancel it.

    `announce` receives notices for the user, such as that a first compilation has begun.
    """

    def __init__(
        self, seconds: float | None = None, announce: Callable[[str], None] | None = None
    ) -> None:
        if seconds is not None and not seconds >= 0:
            raise FbtoolError(f"the time limit must be 0 seconds or more, not {seconds}")
        self._clock = _Clock()
        self._deadline = math.inf if seconds is None else self._clock.now() + seconds
        self._cancellations = [threading.Event()]
        self.announce = announce or (lambda notice: None)

    @property
    def cancelled(self) -> bool:
        return any(event.is_set() for event in self._cancellations)

    @property
    def remaining(self) -> float:
        return 0.0 if self.cancelled else max(0.0, self._deadline - self._clock.now())

    @property
    def expired(self) -> bool:
        return self.remaining == 0

    def cancel(self) -> None:
        """End this budget and its shares now. The budget that it is a share of goes on."""
        self._cancellations[-1].set()

    def share(self, fraction: float = 1.0, at_most: float = math.inf) -> Budget:
        """A budget for one step: a fraction of what remains, and `at_most` seconds."""
        part = copy.copy(self)
        part._deadline = self._clock.now() + min(self.remaining * fraction, at_most)
        part._cancellations = [*self._cancellations, threading.Event()]
        return part

    def paused(self) -> AbstractContextManager[None]:
        """Stop the clock for work that the user should not pay for, such as compiling."""
        return self._clock.paused()
