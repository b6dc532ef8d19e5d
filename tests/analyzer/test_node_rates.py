"""The learner with a rate for each node, against each step of its proof."""

import itertools

import numpy as np
import pytest
from scipy.special import xlogy

import fbtool
from fbtool.structure.node_rates import node_rates


def matrices(count, most):
    rng = np.random.default_rng(0)
    for size in rng.integers(2, most + 1, count):
        matrix = rng.choice([0, 0, 1e-4, 0.05, 0.3, 1], (size, size))
        matrix[0, ~matrix.any(axis=0)] = 0.3
        matrix[-1, 0] = 0.05
        yield matrix


def entropies(q, a):
    return (1 - q) * xlogy(a, a) + q * xlogy(1 + a, 1 + a) - xlogy(q + a, q + a)


@pytest.mark.parametrize("horizon", [10, 10**6, 10**15])
def test_the_entropy_and_the_variance_hold_for_any_distribution(horizon):
    rng = np.random.default_rng(0)
    for matrix in matrices(15, 8):
        found = node_rates(fbtool.FeedbackGraph.from_matrix(matrix), horizon)
        q = np.exp(rng.normal(size=(2000, len(matrix))) * rng.uniform(0, 12, (2000, 1)))
        q /= q.sum(axis=1, keepdims=True)
        chances = ((1 - found.explored.sum()) * q + found.explored) @ matrix
        assert (((q + found.offsets) / chances) @ found.rates).max() <= found.variance
        assert (entropies(q, found.offsets) @ (1 / found.rates)).max() <= found.entropy


@pytest.mark.parametrize("matrix", list(matrices(6, 3)))
def test_the_learners_potential_rises_by_no_more_than_the_bound_allows(matrix):
    """Exactly, over every action, set of arrivals and losses of 0 or 1."""
    horizon, size, rng = 200, len(matrix), np.random.default_rng(0)
    agent = fbtool.learner(matrix, "per-node-rates", horizon=horizon)
    player = agent._state.read(lambda state: state.epoch.player)
    rates, offsets, eta = player.rates, player.offsets, agent.tuning["eta"]
    start, found = player.log_weights.copy(), node_rates(agent.graph, horizon)
    allowed = np.exp(2 * eta / 3) * eta * found.variance / 8

    def potential(totals):
        player.log_weights[:] = start - rates * totals
        player.project()
        assert player.shares.sum() == pytest.approx(1)
        return (entropies(player.shares, offsets) / rates - player.shares * totals).sum()

    assert potential(np.zeros(size)) <= found.entropy / eta
    corners = [np.array(one) for one in itertools.product([0, 1], repeat=size)]
    for totals in rng.normal(size=(4, size)) * [[1], [10], [100], [10_000]]:
        before, q, played = potential(totals), player.shares.copy(), player.chances(0, 0)
        assert before >= -totals.min() - 1e-6
        for losses in corners:
            rise = q @ losses - before
            for arrived in corners:
                potential(totals)
                logs, seen = player.log_weights.copy(), np.flatnonzero(arrived)
                player.observe(1, seen, losses[seen], None)
                estimates = 0.5 + (logs - player.log_weights) / rates
                chance = played @ np.where(arrived, matrix, 1 - matrix).prod(axis=1)
                rise += chance * potential(totals + estimates) if chance else 0
            assert rise <= allowed + 1e-6


def test_one_faint_loop_does_not_pay_for_the_number_of_actions():
    matrix = np.eye(10)
    matrix[0, 0] = 1e-4
    analysis = fbtool.analyze(matrix, horizon=10**9)
    bounds = {
        one.theorem.learner: one.value for one in analysis.bounds.select("oblivious", "upper")
    }
    alone = np.sqrt(10**9 / 1e-4 / 2 / np.e)  # The greatest −q ln q is 1/e.
    assert alone < bounds["per-node-rates"] < 1.1 * alone < bounds["centred"] / 2
    assert fbtool.learner(analysis, "per-node-rates", horizon=10**9).guarantee == min(
        bounds.values()
    )
    assert analysis.bounds.recommended("oblivious").theorem.learner == "guarded"
    with pytest.raises(fbtool.FbtoolError, match="late feedback"):
        fbtool.learner(analysis, "per-node-rates", max_pending=2)
