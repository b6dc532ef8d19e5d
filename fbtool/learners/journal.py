"""Takes back a turn that Ctrl-C cut short. Copying the state before every turn would cost O(K)."""

from collections.abc import Callable, Collection

import numpy as np
from numpy.random import Generator

from fbtool.learners.compilable import Nodes
from fbtool.sparse import Floats

Turn = tuple[int, Nodes, Floats, int]
"""The rounds watched in the last hold, the nodes seen, their summed losses, and the round t."""

_TURN_SIZE, _LEAST_ROOM = 64, 2**14


class Journal:
    """A copy of a player's arrays and random stream, and the turns that were begun since.

    A new copy is taken when the turns outweigh it, so a turn pays in proportion to what it sees.
    Any method may itself be interrupted, and called again.
    """

    def __init__(
        self, arrays: Collection[np.ndarray], rng: Generator, play: Callable[..., object]
    ) -> None:
        self._arrays, self._rng, self._play = arrays, rng, play
        self._turns: list[Turn] = []
        self._room = 0

    def begin(self, turn: Turn) -> None:
        """Call this before a turn is played, also if it is played again."""
        if self._turns and self._turns[-1][3] == turn[3]:
            self.take_back(turn[3])
        if self._room <= 0:
            room = _LEAST_ROOM + sum(array.size for array in self._arrays)
            copy = [array.copy() for array in self._arrays], self._rng.bit_generator.state
            self._copy, self._turns, self._room = copy, [], room
        self._room -= _TURN_SIZE + len(turn[2])
        self._turns.append(turn)

    def take_back(self, t: int) -> None:
        """Undo the turn of round t, if it was begun, by playing the earlier ones again."""
        if self._turns and self._turns[-1][3] == t:
            copies, self._rng.bit_generator.state = self._copy
            for array, values in zip(self._arrays, copies, strict=True):
                array[...] = values
            for turn in self._turns[:-1]:
                self._play(*turn, self._rng)
            self._turns.pop()
