"""Drives the game loop directly, and compares samples."""

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.kernels import interpreted
from fbtool.sim import loop
from fbtool.sim.environments.instances import LossTable


class Script:
    """Plays the given (action, rounds) holds, and keeps what it is shown."""

    def __init__(self, holds):
        self.holds, self.sights = iter(holds), []

    def act(self, t, rng):
        return *next(self.holds), True

    def observe(self, rounds, seen, sums, rng):
        self.sights.append(dict(zip(seen.tolist(), sums.tolist(), strict=False)))


class Recorder:
    """Notes the action of every round of another learner."""

    def __init__(self, learner):
        self.learner, self.holds = learner, []
        self.observe = learner.observe

    def act(self, t, rng):
        choice = self.learner.act(t, rng)
        self.holds.append((t, choice[0]))
        return choice

    def actions(self, horizon):
        starts, actions = zip(*self.holds, strict=True)
        return np.repeat(actions, np.diff([*starts, horizon]))


def rows(table):
    return LossTable(table).start(table.shape[1], len(table), 0)


def run(learner, adversary, matrix, stops, rng=None, allowance=10**12):
    graph = matrix if isinstance(matrix, FeedbackGraph) else FeedbackGraph.from_matrix(matrix)
    rng = rng or np.random.default_rng(0)
    state = loop.new_state(graph, np.array(stops), np.zeros((len(stops), 4)), learner)
    while not interpreted(loop.advance)(learner, adversary, state, rng, rng, allowance):
        pass
    return state.records


def largest_z(first, second):
    """The largest two-sample z-score over the columns."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    error = np.sqrt(first.var(0, ddof=1) / len(first) + second.var(0, ddof=1) / len(second))
    return float(np.max(np.abs(first.mean(0) - second.mean(0)) / (error + 1e-9)))
