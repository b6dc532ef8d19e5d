"""Lets the compiled loop play a learner that is plain Python, by calling back for each hold.

The losses and the bookkeeping then cost machine code's time, and the game is still written once.
"""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.graph import FeedbackGraph
from fbtool.kernels.views import viewed
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.learners.draws import FOREVER
from fbtool.learners.game import Player
from fbtool.sparse import Floats

_ACTION, _ROUNDS, _WATCHING, _CALL_OPEN = range(4)


class Callback(ctypes.CFUNCTYPE(None, ctypes.c_int64)):  # type: ignore[misc]
    """A Python function that numba can call. The class has a name, so that it can be pickled."""

    _flags_, _argtypes_, _restype_ = ctypes.CFUNCTYPE(None)._flags_, (ctypes.c_int64,), None


@compilable
class Relay(NamedTuple):
    """The player that the compiled loop sees.

    No exception can pass through machine code. A call that fails stays open in `mail`, and the
    relay then calls no more and sits the game out.
    """

    call_act: Callback
    call_observe: Callback
    mail: Counts
    sums: Floats

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        if not self.mail[_CALL_OPEN]:
            self.mail[_CALL_OPEN] = 1
            self.call_act(t)
        if self.mail[_CALL_OPEN]:
            return 0, FOREVER, False
        return self.mail[_ACTION], self.mail[_ROUNDS], self.mail[_WATCHING] > 0

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            self.sums[place] = sums[place]
        self.mail[_CALL_OPEN] = 1
        self.call_observe(rounds)


class Callbacks:
    """The Python end of `relay`, which stands in for `player`."""

    def __init__(self, player: Player, graph: FeedbackGraph, rng: Generator) -> None:
        mail_array, sums_array = np.zeros(4, dtype=np.int64), np.zeros(graph.node_count)
        # Closures over memoryviews, because every look-up here is paid in every round.
        views: list[Any] = [mail_array, sums_array, graph.sees.starts, graph.sees.indices]
        mail, sums, starts, sees = (array.data for array in views)
        player = viewed(player)
        player_act, player_observe = player.act, player.observe
        errors: list[BaseException] = []

        def act(t: int) -> None:
            try:
                mail[_ACTION], mail[_ROUNDS], mail[_WATCHING] = player_act(t, rng)
                mail[_CALL_OPEN] = 0
            except BaseException as error:
                errors.append(error)

        def observe(rounds: int) -> None:
            try:
                action = mail[_ACTION]
                player_observe(rounds, sees[starts[action] : starts[action + 1]], sums, rng)
                mail[_CALL_OPEN] = 0
            except BaseException as error:
                errors.append(error)

        self._errors = errors
        self.relay = Relay(Callback(act), Callback(observe), mail_array, sums_array)

    @property
    def failure(self) -> BaseException | None:
        """What stopped the player, if anything did. The game's records are then void."""
        if not self.relay.mail[_CALL_OPEN]:
            return None
        return self._errors[0] if self._errors else KeyboardInterrupt()  # It came before the `try`.
