"""The one game loop. It alone passes feedback to a learner, and only along the graph's edges.

Its step is a hold: the learner names an action and a number of rounds, and gets back the summed
losses of the nodes that the action sees. A plain round is a hold of 1.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from fbtool.graph import FeedbackGraph
from fbtool.kernels import kernel
from fbtool.learners.compilable import Counts, Nodes
from fbtool.learners.game import Player
from fbtool.sparse import Floats

REGRET, SWITCHES, SMOOTHED_LOSS, WORK = range(4)
"""The columns of a game's records. The smoothed loss is the learner's total with each coin flip
replaced by its mean, so it varies less between runs. Work is roughly the array entries visited."""
_ROUND, _ACTION, _HOLD, _LEFT, _WATCHING, _SWITCHES, _STOP, _WORK = range(8)
_STEP_WORK = 22


class Opponent(Protocol):
    def answer(
        self, action: int, t: int, most: int, seen: Nodes, sums: Floats, rng: Generator
    ) -> tuple[int, int]: ...

    def score(self, t: int, switches: int, rng: Generator) -> tuple[float, float, float]: ...


class RunState(NamedTuple):
    """A game in progress."""

    starts: Counts
    sees: Nodes
    stops: Counts
    """The rounds after which to fill a row of `records`. The last is the horizon."""
    records: Floats
    counters: Counts
    sums: Floats
    earlier_sums: Floats
    """Of the earlier pieces of a hold that a stop or the adversary has split."""
    step_work: int
    work_per_seen_node: int
    plays: Counts
    """How many rounds each action has been played."""


def new_state(graph: FeedbackGraph, stops: Counts, records: Floats, learner: Player) -> RunState:
    count = graph.node_count
    return RunState(
        graph.sees.starts,
        graph.sees.indices.view(np.uint32),
        stops,
        records,
        np.zeros(8, dtype=np.int64),
        np.zeros(count),
        np.zeros(count),
        _STEP_WORK + getattr(learner, "step_work", 0),
        5 + graph.edge_count // (8 * count),
        np.zeros(count, dtype=np.int64),
    )


def work_done(state: RunState) -> int:
    return int(state.counters[_WORK])


@kernel
def advance(
    learner: Player,
    adversary: Opponent,
    state: RunState,
    learner_rng: Generator,
    adversary_rng: Generator,
    allowance: int,
) -> bool:
    """Play on for about `allowance` units of work, and return whether the game is over."""
    counters, stops, sums, earlier = state.counters, state.stops, state.sums, state.earlier_sums
    t, action, rounds, left = counters[_ROUND], counters[_ACTION], counters[_HOLD], counters[_LEFT]
    watching, switches = counters[_WATCHING] > 0, counters[_SWITCHES]
    stop, work = counters[_STOP], counters[_WORK]
    horizon, enough = stops[len(stops) - 1], work + allowance
    while t < horizon and work < enough:
        if left == 0:
            choice, rounds, watching = learner.act(t, learner_rng)
            switches += int(t > 0) & int(choice != action)
            action = choice
            left = rounds = min(rounds, horizon - t)
        first = state.starts[action]
        seen = state.sees[first : state.starts[action + 1] if watching else first]
        most = min(left, stops[stop] - t)
        played, effort = adversary.answer(action, t, most, seen, sums, adversary_rng)
        t += played
        left -= played
        state.plays[action] += played
        work += state.step_work + effort + state.work_per_seen_node * len(seen)
        if played < rounds:
            for place in range(len(seen)):
                sums[place] += earlier[place]
                earlier[place] = sums[place] if left else 0.0
        if watching and left == 0:
            learner.observe(rounds, seen, sums, learner_rng)
        if t == stops[stop]:
            paid, smoothed, least = adversary.score(t, switches, adversary_rng)
            work += 40 * len(sums)
            state.records[stop, SWITCHES] = switches
            state.records[stop, SMOOTHED_LOSS] = smoothed
            state.records[stop, WORK] = work
            state.records[stop, REGRET] = paid - least
            stop += 1
    counters[_ROUND], counters[_ACTION], counters[_HOLD], counters[_LEFT] = t, action, rounds, left
    counters[_WATCHING], counters[_SWITCHES] = watching, switches
    counters[_STOP], counters[_WORK] = stop, work
    return bool(t == horizon)
