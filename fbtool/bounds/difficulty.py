"""c*, the constant of ln T in the regret on one stationary problem, after Graves and Lai.

A learner plays each worse action j about x_j ln T times, and so sees action i about n_i ln T
times, where n_i = Σ x_j w(j, i). To rule out that i is really the best, it needs

    n_i kl(μ_i, m) + n_best kl(μ_best, m) ≥ 1    for every m between the two means.

c* is the least Σ x_j Δ_j that does so, where Δ_j is the gap to the best mean. The best action
costs nothing to play, so n is infinite for whatever it sees. Once n_best is fixed, this is a
linear program, and its value is convex in n_best.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.solvers.highs import solve_weighted_cover
from fbtool.sparse import Floats
from fbtool.text import label_set

_TIE = 1e-12
"""Closer means count as equal, since rounding would spoil their divergence."""
_GOLDEN = (math.sqrt(5) - 1) / 2
_PRECISION = 1e-9


@dataclass(frozen=True)
class Difficulty:
    """How hard one problem with independent Bernoulli losses is in the long run.

    `constant` is c*, in the user's units. It is None if there is a `reason`, which is a sentence.
    `explore` has the x_j that are not 0: by label, how often to play the action per unit of ln T.
    """

    best: tuple[str, ...]
    constant: float | None = None
    explore: Mapping[str, float] = field(default_factory=dict)
    reason: str | None = None


def difficulty(graph: FeedbackGraph, means: Floats, width: float, budget: Budget) -> Difficulty:
    """For losses of 0 or 1 with these means. The user's range has this width."""
    best = graph.labels_of(np.flatnonzero(means <= means.min() + _TIE))
    if graph.node_count == 1:
        return Difficulty(best, 0.0)
    if unseen := graph.labels_of(np.flatnonzero(graph.in_degrees == 0)):
        reason = f"No action shows {label_set(unseen)}, so no learner is good on every problem."
        return Difficulty(best, reason=reason)
    if len(best) > 1:
        reason = f"{label_set(best)} tie for the best mean, and the formula needs one best action."
        return Difficulty(best, reason=reason)
    program = _Program(graph, means, budget)
    try:
        plays = program.solve()
    except TimeoutError:
        reason = "Its linear program is too large, or was not solved within the time limit."
        return Difficulty(best, reason=reason)
    explored = np.flatnonzero(plays)
    explored = explored[np.argsort(-plays[explored], kind="stable")]
    explore = dict(zip(graph.labels_of(explored), plays[explored].tolist(), strict=True))
    return Difficulty(best, width * float(plays @ program.gaps), explore)


class _Program:
    def __init__(self, graph: FeedbackGraph, means: Floats, budget: Budget) -> None:
        self._graph, self._budget = graph, budget
        self._best = int(means.argmin())
        self.gaps = means - means[self._best]
        # Actions with one mean need to be seen equally often, so each mean is worked out once.
        distinct, self._places = np.unique(means, return_inverse=True)
        self._least, self._worse = distinct[:1], distinct[1:]

    def solve(self) -> Floats:
        """The x of least cost."""
        if self._graph.looped[self._best]:
            return self._plays(0, 1 / _kl(self._worse, self._least))
        # With fewer sightings, the best action's mean could be that of the runner-up.
        fewest = 1 / _kl(self._least, self._worse[:1])
        enough = self._cost(2 * fewest + 1)
        cheapest_sighting = self._plays(1, 0 * self._worse) @ self.gaps
        return self._plays_with(_minimum(self._cost, fewest, enough / cheapest_sighting))

    def _cost(self, of_best: Floats) -> Floats:
        return np.array([self._plays_with(of_best) @ self.gaps])

    def _plays_with(self, of_best: Floats) -> Floats:
        """The x of least cost, given that n_best is this."""

        def needed(middle: Floats) -> Floats:
            if self._budget.expired:
                raise TimeoutError
            lacking = 1 - of_best * _kl(self._least, middle)
            return lacking / np.maximum(_kl(self._worse, middle), 1e-100)

        def at(share: Floats) -> Floats:
            return self._least + share * (self._worse - self._least)

        ones = np.ones_like(self._worse)
        hardest = _minimum(lambda share: -needed(at(share)), 0 * ones, ones)
        return self._plays(of_best[0], needed(at(hardest)))

    def _plays(self, of_best: float, of_worse: Floats) -> Floats:
        """The x of least cost that sees each action so often."""
        graph = self._graph
        demands = np.append(of_best, of_worse)[self._places]
        demands[graph.sees.row(self._best)] = 0
        chances = graph.seen_by_probabilities
        chances = np.ones(graph.edge_count) if chances is None else chances
        return solve_weighted_cover(graph.seen_by, chances, demands, self.gaps, self._budget)


def _kl(true: Floats, other: Floats) -> Floats:
    """The Kullback–Leibler divergence between coins of these means."""
    shift = other - true
    with np.errstate(divide="ignore", invalid="ignore"):
        # log1p keeps the digits of a small shift, whose two terms nearly cancel.
        ones = np.where(true > 0, true * np.log1p(-shift / other), 0)
        zeros = np.where(true < 1, (1 - true) * np.log1p(shift / (1 - other)), 0)
    return ones + zeros


def _minimum(function: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """By golden section, where a function with one valley is least, for each element at once."""
    left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
    at_left, at_right = function(left), function(right)
    while (high - low > _PRECISION * np.maximum(high, 1)).any():
        falls = at_right < at_left
        low, high = np.where(falls, left, low), np.where(falls, high, right)
        new = np.where(falls, low + _GOLDEN * (high - low), high - _GOLDEN * (high - low))
        at_new = function(new)
        left, right = np.where(falls, (right, new), (new, left))
        at_left, at_right = np.where(falls, (at_right, at_new), (at_new, at_left))
    return np.where(at_right < at_left, right, left)
