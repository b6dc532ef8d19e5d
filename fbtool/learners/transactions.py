"""Makes each change to an agent happen whole or not at all, whatever thread or signal comes.

Python can raise `KeyboardInterrupt`, or run a signal handler, between any two steps of a change.
So its `AgentState` is only a working copy. What counts is a snapshot and the list of the changes
made since, and a change is committed by one `append` to that list. A working copy that is ahead of
the list is built again from the two. A snapshot for every change would be simpler, but would make
each round cost as much as the whole graph.
"""

import contextlib
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from fbtool.errors import FbtoolError
from fbtool.learners.agent_state import AgentState

_FEWEST_CHANGES, _NUMBERS_PER_CHANGE = 256, 200
"""A snapshot is renewed after this many changes, or after one for every so many of its numbers."""

Result = TypeVar("Result")
Change = tuple[Callable[..., Any], tuple[Any, ...]]


class Transactions:
    """The only way to a state that threads and signal handlers share.

    A plug-in has no snapshots, so a change that is cut short leaves it as it was at that moment.
    """

    def __init__(self, state: AgentState) -> None:
        self._lock = threading.RLock()
        self._user: int | None = None  # The thread in mid-call. If it calls again, a handler does.
        self._state, self._can_restore = state, state.epoch.plan.compilable
        self._is_ahead = False  # Whether the working copy holds something that is not committed.
        self._take_snapshot()

    def change(
        self, method: Callable[..., Result], check: Callable[..., tuple[Any, ...]], *given: Any
    ) -> Result:
        """Call `method(state, *check(state, *given))`. If this raises, nothing has changed.

        `check` may refuse the call, and must leave the state alone. `method` must do the same
        again if it is repeated on the same state.
        """
        thread, change = threading.get_ident(), None
        if self._user == thread:
            raise FbtoolError(
                "a signal handler may save or read the agent, but cannot change it while another "
                "call is under way"
            )
        try:
            with self._lock:
                self._user = thread
                if self._is_ahead or len(self._committed[1]) >= self._most_changes:
                    self._repair()
                    self._take_snapshot()
                arguments = check(self._state, *given)
                change, self._is_ahead = (method, arguments), True
                result = method(self._state, *arguments)
                self._committed[1].append(change)
                self._is_ahead = False
                self._user = None
                return result
        except BaseException as error:
            self._abandon(change, error)
            raise

    def read(self, reader: Callable[[AgentState], Result]) -> Result:
        """Call `reader` on the state as of the last commit."""
        thread, state = threading.get_ident(), self._state
        if self._user == thread:
            with self._lock:
                return reader(self._rebuilt(state.twin()) if self._can_restore else state)
        try:
            with self._lock:
                self._user = thread
                self._repair()
                result = reader(state)
                self._user = None
                return result
        except BaseException as error:
            self._abandon(None, error)
            raise

    def _abandon(self, change: Change | None, error: BaseException) -> None:
        with self._lock:
            changes = self._committed[1]
            if changes and changes[-1] is change:  # It was committed, but the caller has no result.
                self._is_ahead = True
                changes.pop()
            self._user = None
        # Python 3.14 can take an interrupt between taking a lock and entering its `with` block.
        with contextlib.suppress(RuntimeError):  # Raised once this thread no longer has the lock.
            while not isinstance(error, FbtoolError):
                self._lock.release()

    def _repair(self) -> None:
        if self._is_ahead and self._can_restore:
            self._rebuilt(self._state)
        self._is_ahead = False

    def _rebuilt(self, state: AgentState) -> AgentState:
        snapshot, changes = self._committed
        state.restore(snapshot)
        for method, arguments in changes:
            method(state, *arguments)
        return state

    def _take_snapshot(self) -> None:
        self._most_changes = _FEWEST_CHANGES + self._state.size() // _NUMBERS_PER_CHANGE
        snapshot = self._state.snapshot() if self._can_restore else None
        self._committed: tuple[Any, list[Change]] = snapshot, []
