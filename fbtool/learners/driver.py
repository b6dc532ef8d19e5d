"""Calls a player one step at a time from Python, as machine code once that is ready."""

import functools
from array import array
from typing import Any

import numpy as np
from numpy.random import Generator

from fbtool.graph import FeedbackGraph
from fbtool.kernels import BoundKernel, kernel
from fbtool.kernels.views import viewed
from fbtool.learners.compilable import Counts, Nodes
from fbtool.learners.records import RecordingPlayer, most_seen, notes_length, recording
from fbtool.sparse import Floats

_LEARNS, _ROUND, _ACTION, _ROUNDS, _WATCHES, _SEEN = range(6)


@kernel
def call_player(
    player: RecordingPlayer,
    message: Counts,
    starts: Counts,
    sees: Nodes,
    sums: Floats,
    notes: Floats,
    rng: Generator,
) -> None:
    """Learn from one record or make one decision, as `message` says."""
    if not message[_LEARNS]:
        action, rounds, watches = player.act(message[_ROUND], rng)
        message[_ACTION], message[_ROUNDS], message[_WATCHES] = action, rounds, int(watches)
    seen = sees[starts[message[_ACTION]] : starts[message[_ACTION] + 1]]
    if message[_LEARNS]:
        player.learn(message[_ROUNDS], seen, sums, notes, rng)
    elif message[_WATCHES]:
        player.note(message[_ACTION], seen, notes)
    message[_SEEN] = len(seen)


class Driver:
    """Values go in and out through fixed arrays, as passing them would cost more than a round."""

    def __init__(self, player: Any, graph: FeedbackGraph, rng: Generator, compiles: bool) -> None:
        size = most_seen(graph)
        message, sums, notes = np.zeros(6, np.int64), np.zeros(size), np.zeros(notes_length(size))
        rows = graph.sees.starts, graph.sees.indices.view(np.uint32)
        arguments = (recording(player, graph), message, *rows, sums, notes, rng)
        self._call_player = (
            BoundKernel(call_player, *arguments)
            if compiles
            else functools.partial(call_player, *viewed(arguments))
        )
        self._message, self._sums, self._notes = viewed((message, sums, notes))
        self._takes_notes = hasattr(player, "note")

    def decide(self, t: int) -> tuple[int, int, "array[float] | None"]:
        """After t rounds: the action, the rounds to hold it, and notes if it wants the losses."""
        message = self._message
        message[_LEARNS], message[_ROUND] = 0, t
        self._call_player()
        length = notes_length(message[_SEEN]) * self._takes_notes
        notes = array("d", self._notes[:length].tobytes()) if message[_WATCHES] else None
        return message[_ACTION], message[_ROUNDS], notes

    def learn(self, action: int, rounds: int, sums: "array[float]", notes: "array[float]") -> None:
        message = self._message
        message[_LEARNS], message[_ACTION], message[_ROUNDS] = 1, action, rounds
        self._sums[: len(sums)], self._notes[: len(notes)] = sums, notes
        self._call_player()
