"""Oblivious losses that alternate, lure, or are tailored to a learner, and what they refute."""

import itertools

import numpy as np
import pytest

import fbtool
from fbtool import sim
from fbtool.sim.environments import instances
from fbtool.sim.environments.instances import Alternating, Tailored

FULL, BANDIT = (fbtool.analyze(fbtool.generate(name, 2)) for name in ("full-information", "bandit"))


def summed(source, start, rounds, played=0):
    """Each of three actions' loss over some rounds, in as many pieces as the source needs."""
    total, sums, end = np.zeros(3), np.zeros(3), start + rounds
    while start < end:
        start += source.reveal(start, end - start, played, range(3), sums, None)[0]
        total += sums
    return total.tolist()


def test_alternating_losses_sum_as_their_table_does():
    table = np.array([[1, t % 2, 1 - t % 2] for t in range(30)], dtype=float)
    table[0] = 1, 0.25, 0.75
    source, ends = Alternating(np.array([2, 1])).start(3, 30, 0), [0, 1, 2, 5, 9, 10, 17, 30]
    for start, end in itertools.pairwise(ends):
        assert summed(source, start, end - start) == table[start:end].sum(axis=0).tolist()
    assert source.settle(30, None)[::2] == (30, table.sum(axis=0).min())


@pytest.mark.parametrize("room", [2, 100])
def test_tailored_losses_are_replayed_whatever_is_played(room, monkeypatch):
    monkeypatch.setattr(instances, "MOST_RECORDED_SWITCHES", room)
    plays, recorder = [1, 1, 0, 2, 1, 0, 0, 0, 1], Tailored(np.arange(2)).recorder(9)
    source = recorder.start(3, 9, 0)
    table = [summed(source, t, 1, played) for t, played in enumerate(plays)]
    assert all(row[played] == 1 for row, played in zip(table, plays, strict=True)) == (room > 2)
    replay = Alternating(recorder.candidates, recorder.ends).start(3, 9, 0)
    assert [summed(replay, t, 1) for t in range(3)] == table[:3]
    assert summed(replay, 3, 6) == np.sum(table[3:], axis=0).tolist()


@pytest.mark.parametrize("learner", ["ucb-n", "follow-the-leader"])
def test_alternating_losses_cost_a_leader_half_of_the_rounds(learner):
    result = sim.simulate(FULL, learner, losses="alternate", horizon=1000, runs=2)
    assert result.simulations[0].regret.values == pytest.approx((500, 500), abs=1)


class Rota:
    """Deterministic, and safe from alternating losses."""

    def __init__(self, game, rng):
        self.round = 0

    def act(self):
        self.round += 1
        return self.round // 7 % 2

    def observe(self, losses):
        pass


@pytest.mark.parametrize("learner", ["ucb-n", Rota])
def test_tailored_losses_cost_a_deterministic_learner_half_of_the_rounds(learner):
    result = sim.simulate(BANDIT, learner, losses="tailored", horizon=500, runs=2)
    assert min(result.simulations[0].regret.values) >= 250


def test_tailored_losses_do_not_know_a_learners_random_numbers():
    regret = sim.simulate(BANDIT, "uniform", losses="tailored", horizon=1000, runs=8).regret
    assert regret.mean < 50  # About √(T/2π) = 13; with the same numbers it would be over 500.


def test_a_lure_holds_a_learner_that_never_explores_again():
    game = {"losses": "lure:0.5", "horizon": 2000, "runs": 4, "tuning": {"g": 0}}
    regret = sim.simulate(BANDIT, "follow-the-leader", **game).regret
    assert regret.mean == pytest.approx(1800 / 2 - 200, abs=50)


@pytest.mark.parametrize("losses", ["alternate", "lure", "tailored"])
@pytest.mark.parametrize("adversary", ["oblivious", "switching", "bounded-memory"])
def test_they_can_be_played_on_graphs_of_every_kind(losses, adversary):
    for matrix in (np.roll(np.eye(3), 1, 1), [[1, 0], [1, 0]], 1 - np.eye(3), np.eye(4)):
        game = {"losses": losses, "adversary": adversary, "horizon": 60, "runs": 2}
        assert abs(sim.simulate(matrix, "exp3g", **game).regret.mean) <= 120


@pytest.mark.parametrize("learner", ["ucb-n", "follow-the-leader"])
@pytest.mark.parametrize("graph", [FULL, BANDIT], ids=["full-information", "bandit"])
def test_check_refutes_learners_for_stationary_losses(graph, learner):
    result = sim.check(graph, learner=learner, adversary="oblivious", effort=0.2)
    assert result.refuted
