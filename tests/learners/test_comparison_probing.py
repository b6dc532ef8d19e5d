"""Comparison probing on chains: which graphs are chains, and its guarantee, computed exactly."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import given

import fbtool
from fbtool import sim
from fbtool.structure.revealing import chain_order
from strategies import matrices


def chain(count):
    return np.triu(np.ones((count, count)))


@given(matrices(max_nodes=5))
def test_a_chain_is_found_whenever_some_order_is_one(matrix):
    def is_chain(order):
        return all(matrix[node, order[place:]].all() for place, node in enumerate(order[:-1]))

    found = chain_order(fbtool.FeedbackGraph.from_matrix(matrix))
    orders = [list(order) for order in itertools.permutations(range(len(matrix)))]
    if found is None:
        assert not any(map(is_chain, orders))
    else:
        assert found.tolist() in orders and is_chain(found.tolist())


def expected_cost(losses, epsilon, cost):
    """Exactly, over every toss. A state has each probe's difference, or None while it rests."""
    last = len(losses[0]) - 1

    @functools.cache
    def from_round(t, state, previous):
        if t == len(losses):
            return 0.0
        total = 0.0
        for tosses in itertools.product((False, True), repeat=last):
            action, after = last, [None] * last
            for place in reversed(range(last)):
                if state[place] is not None or tosses[place]:
                    difference = (state[place] or 0) + losses[t][place] - losses[t][action]
                    action, after[place] = place, difference if difference < 0 else None
            chance = epsilon ** sum(tosses) * (1 - epsilon) ** (last - sum(tosses))
            paid = losses[t][action] + cost * (t > 0 and action != previous)
            total += chance * (paid + from_round(t + 1, tuple(after), action))
        return total

    return from_round(0, (None,) * last, None)


@pytest.mark.parametrize(("epsilon", "cost"), [(0.05, 1), (0.2, 0), (0.2, 0.25)])
def test_the_inequality_of_the_proof_holds_exactly(epsilon, cost):
    horizon, rng = 16, np.random.default_rng(0)
    steady = [[row] * horizon for row in itertools.product((0, 1), repeat=3)]
    changing = [(rng.integers(3, size=(4, 3)) / 2).repeat(4, axis=0).tolist() for _ in range(20)]
    for losses in (*steady, *changing):
        regret = expected_cost(losses, epsilon, cost) - np.sum(losses, axis=0).min()
        assert regret <= 1 / epsilon - 1 + (2 * cost + 1) * 2 * epsilon * horizon


@pytest.mark.parametrize("count", [3, 10, 100])
def test_on_a_chain_it_is_recommended_over_batching(count):
    bound = fbtool.analyze(chain(count)).bounds.recommended("switching")
    assert bound.theorem.learner == "comparison-probing"
    assert bound.value == pytest.approx(2 * np.sqrt(3 * (count - 1) * 10**6))


@pytest.mark.slow
@pytest.mark.parametrize("losses", ["gap:0", "gap:0.5", "gap:0.01", "lure:0.5", "tailored", "mrw"])
@pytest.mark.parametrize("cost", [0.01, 1, 100])
def test_it_keeps_its_guarantee_in_long_games(losses, cost):
    """The guarantee is for the mean, and a single run can lose several times as much."""
    game = {"adversary": "switching", "switching_cost": cost, "horizon": 10**5, "runs": 200}
    result = sim.simulate(
        chain(6), "comparison-probing", losses=losses, candidates=range(6), **game
    )
    assert result.regret.mean <= result.simulations[0].bound < 10**5 / 4
