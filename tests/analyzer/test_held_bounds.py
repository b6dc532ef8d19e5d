"""Worlds whose draws are held, against the best learner in the game as it is really played."""

import functools
import math

import numpy as np
import pytest

import fbtool
from fbtool.bounds.computed import schedules
from fbtool.bounds.computed.certificate import to_document
from fbtool.bounds.computed.game import CertifiedGame
from fbtool.bounds.computed.worlds import Visibility
from fbtool.examples import example_paths

BANDIT, FULL = np.eye(3, dtype=bool), np.ones((3, 3), dtype=bool)
OVERSEEN = np.eye(4, dtype=bool) | (np.arange(4) == 3)[:, None]


def bayes_regret(sees, c):
    """Try every course of play. Nodes 0 to 2 are the candidates, and any other loses 1."""
    memory, cost, hold = c["game"]["memory"], c["game"]["switching_cost"], c["hold"]
    ends = [stage["end"] for stage in c["stages"]]

    def means(t, node):
        stage = c["stages"][sum(end <= t for end in ends)]
        return np.where(np.arange(3) == node, stage["low"], stage["high"] if node < 3 else 1)

    def counts(t, past, node):
        """Whether the node's loss is its draw, and not the 1 that a recent switch costs."""
        recent = past[len(past) - (t % hold if hold > memory else memory) :]
        return not memory or set(recent) <= {node}

    @functools.cache
    def regret(t, past, seen):
        if t == ends[-1]:
            return 0.0
        belief = math.prod((abs(1 - x - means(s, i)) for s, i, x in seen), start=np.ones(3) / 3)
        start = t - t % hold
        known, values = {i: x for s, i, x in seen if s == start}, []
        for play in range(len(sees)):
            loss = known.get(play, means(t, play)) if counts(t, past, play) else 1
            loss = loss + cost * (t > 0 and play != past[-1]) - means(t, 0)[0]
            futures = [seen]
            for i in range(3):
                if sees[play, i] and i not in known and counts(t, past, i):
                    futures = [one | {(start, i, x)} for one in futures for x in (0, 1)]
            later = sum(regret(t + 1, (*past[1:], play), future) for future in futures)
            values.append((belief * loss).sum() + later)
        return min(values)

    return min(regret(0, (first,) * (memory or 1), frozenset()) for first in range(3))


def certificate(sees, game, scored):
    graph = fbtool.FeedbackGraph.from_matrix(sees)
    return to_document(scored.certificate, graph, game) | {"candidates": ["0", "1", "2"]}


@pytest.mark.parametrize(
    ("sees", "most_seen", "memory", "hold"),
    [(FULL, 1, 2, 2), (BANDIT, 1, 1, 2), (BANDIT, 1, 2, 3), (OVERSEEN, 3, 1, 2)],
)
def test_with_memory_the_best_learner_is_not_under_the_bound(sees, most_seen, memory, hold):
    game = CertifiedGame(memory + 3 * hold, memory=memory)
    c = certificate(sees, game, schedules.held_worlds(Visibility(3, True, most_seen), game, hold))
    assert 0.5 < fbtool.check_certificate(sees, c) / bayes_regret(sees, c) <= 1


@pytest.mark.parametrize(
    ("sees", "most_seen", "cost", "horizon"),
    [(BANDIT, 1, 1.0, 6), (BANDIT, 1, 2.5, 7), (OVERSEEN, 3, 2.5, 6)],
)
def test_nor_is_it_with_a_switching_cost(sees, most_seen, cost, horizon):
    game = CertifiedGame(horizon, cost)
    c = certificate(sees, game, schedules.high_held_worlds(Visibility(3, True, most_seen), game))
    assert c["hold"] > 1
    assert 0.3 < fbtool.check_certificate(sees, c) / bayes_regret(sees, c) <= 1


@pytest.mark.parametrize(
    ("graph", "column", "setting", "floor"),
    [
        (np.eye(100), "bounded-memory", {"memory": 100}, 2.1 * 22_023),
        (np.eye(2), "bounded-memory", {"memory": 100, "horizon": 10**9}, 1.3 * 257_474),
        (np.eye(100), "switching", {"switching_cost": 100}, 1.66 * 39_442),
        ("label-efficient", "memory-1", {}, 1.25 * 7991),
    ],
)
def test_the_gains_over_losses_that_are_not_held(graph, column, setting, floor):
    if isinstance(graph, str):
        (graph,) = (path for path in example_paths() if path.stem == graph)
    best = fbtool.analyze(graph, **setting).bounds.best(column, "lower")
    assert fbtool.check_certificate(graph, best.certificate) == best.value >= floor


@pytest.mark.parametrize(
    ("sees", "game", "change", "complaint"),
    [
        (FULL, {"memory": 1}, {}, "sees another"),
        (BANDIT, {"memory": 1}, {"hold": 4}, "a switch pays"),
        (BANDIT, {}, {}, "a switch pays"),
        (BANDIT, {"switching_cost": 0.1}, {}, "a switch pays"),
        (OVERSEEN, {"switching_cost": 0.9}, {}, "a switch pays"),
        (BANDIT, {"memory": 2}, {"hold": 0.5}, "whole number"),
        (BANDIT, {"memory": 2}, {"exclusive": True}, "independent"),
        (BANDIT, {"memory": 2}, {"outside_looks": True}, "no hold"),
        (BANDIT, {"memory": 2}, {"outside_looks": True, "hold": 1}, "sees itself"),
        (~BANDIT, {"memory": 2}, {"outside_looks": True, "hold": 1}, "sees another"),
    ],
)
def test_a_hold_that_the_game_does_not_allow_is_refused(sees, game, change, complaint):
    stages = [{"end": 8, "low": 0.4, "base": 0.5, "high": 0.6}]
    c = {"kind": "worlds", "form": "backward", "candidates": ["0", "1", "2"], "hold": 2}
    with pytest.raises(fbtool.FbtoolError, match=complaint):
        fbtool.check_certificate(
            sees, c | {"stages": stages, "game": game | {"horizon": 10}} | change
        )
