"""When a simulated learner gets its feedback: at once, or a fixed number of rounds late.

Both classes are players for the game loop, which hands over the losses as soon as a hold ends.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.game import Game, Player
from fbtool.learners.records import RecordingPlayer, most_seen, notes_length, recording
from fbtool.limits import MAX_LOSSES_IN_TRANSIT, require_at_most
from fbtool.sparse import Floats


@compilable
class PromptFeedback(NamedTuple):
    player: RecordingPlayer
    action: Counts
    notes: Floats

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        action, rounds, watching = self.player.act(t, rng)
        self.action[0] = action
        return action, rounds, watching

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        self.player.note(self.action[0], seen, self.notes)
        self.player.learn(rounds, seen, sums, self.notes, rng)


@compilable
class LateFeedback(NamedTuple):
    """Keeps each record and its losses in a ring of slots, until `delay` more rounds are played."""

    player: RecordingPlayer
    delay: int
    starts: Counts
    sees: Nodes
    actions: Counts
    rounds: Counts
    began: Counts
    notes: Floats
    sums: Floats
    oldest: Counts
    free: Counts
    """The slot for the next record. The ring is empty when this is `oldest`."""
    is_noted: Counts
    """0 after a hold whose losses are not wanted. The next hold may be of the same draw, and its
    notes must have the chances of that draw, so nothing is learned in between."""

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        slot = self.oldest[0]
        while self.is_noted[0] and slot != self.free[0]:
            if t < self.began[slot] + self.rounds[slot] + self.delay:
                break
            seen = self.sees[self.starts[self.actions[slot]] : self.starts[self.actions[slot] + 1]]
            self.player.learn(self.rounds[slot], seen, self.sums[slot], self.notes[slot], rng)
            slot = self.oldest[0] = (slot + 1) % len(self.actions)
        action, rounds, watching = self.player.act(t, rng)
        self.actions[self.free[0]], self.began[self.free[0]] = action, t
        self.is_noted[0] = int(watching)
        return action, rounds, watching

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        slot = self.free[0]
        self.player.note(self.actions[slot], seen, self.notes[slot])
        for place in range(len(seen)):
            self.sums[slot, place] = sums[place]
        self.rounds[slot], self.free[0] = rounds, (slot + 1) % len(self.actions)


def with_feedback(player: Any, game: Game) -> Player:
    """The player as the game loop takes it, with its feedback `game.delay` rounds late."""
    if not game.delay and hasattr(player, "observe") and game.graph.is_sure:
        return player
    graph, size = game.graph, most_seen(game.graph)
    if not game.delay:
        return PromptFeedback(recording(player, graph), counter(), np.zeros(notes_length(size)))
    slots = min(game.delay, game.horizon) + 2
    require_at_most(slots * size, MAX_LOSSES_IN_TRANSIT, "losses that are on their way at once")
    return LateFeedback(
        recording(player, graph),
        game.delay,
        graph.sees.starts,
        graph.sees.indices.view(np.uint32),
        actions=np.zeros(slots, dtype=np.int64),
        rounds=np.zeros(slots, dtype=np.int64),
        began=np.zeros(slots, dtype=np.int64),
        notes=np.zeros((slots, notes_length(size))),
        sums=np.zeros((slots, size)),
        oldest=counter(),
        free=counter(),
        is_noted=counter(1),
    )
