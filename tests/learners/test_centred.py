"""Centred exponential weights: its lemma, its update, its cheap round, and its bounds."""

from itertools import product
from math import ceil, exp, log, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool.examples import example_paths
from fbtool.learners.algorithms.centred import base
from sim import reference
from strategies import matrices


def psi(x):
    return np.expm1(x) - x if abs(x) > 1e-3 else x * x * (1 / 2 + x / 6 + x * x / 24)


def test_the_base_is_its_formula():
    for y in np.geomspace(0.01, 1e6, 300):
        assert base(y) == pytest.approx(reference.base(y), rel=1e-10)
    assert base(1e-300) == 0.5


@settings(max_examples=400)
@given(
    rate=st.floats(-4, 1).map(lambda power: 10**power),
    chance=st.floats(-8, 0).map(lambda power: 10**power),
    loss=st.floats(0, 1),
    centre=st.sampled_from([1 / 2, 1 / 3]),
    slack=st.sampled_from([0, 0.01]),
)
def test_the_lemma(rate, chance, loss, centre, slack):
    b = 2 * centre * base(2 * centre * rate / chance * exp(2 * slack))
    seen, unseen = (psi(-rate * (estimate - centre)) for estimate in (b + (loss - b) / chance, b))
    variance = centre**2 + (1 - 2 * centre) * loss
    bound = exp(2 * rate / 3 + slack / 10) * rate**2 * variance / (2 * chance)
    assert chance * seen + (1 - chance) * unseen <= bound * (1 + 1e-9)


@given(matrix=matrices(2, 6), seed=st.integers(0, 2**32), horizon=st.sampled_from([60, 10**4]))
def test_it_plays_exactly_the_transcribed_distribution(matrix, seed, horizon):
    analysis, matrix = fbtool.analyze(matrix), np.array(matrix, dtype=bool)
    if not analysis.graph_class.is_learnable:
        analysis, matrix = fbtool.analyze(analysis.graph.with_self_loops()), matrix.copy()
        np.fill_diagonal(matrix, True)
    agent, rng = (
        fbtool.learner(analysis, "centred", horizon=horizon, seed=seed),
        np.random.default_rng(seed),
    )
    tuning, count = agent.tuning, len(matrix)
    u = np.zeros(count)
    for node, weight in analysis.delta_star.weights.items():
        u[node] = weight / analysis.delta_star.upper
    q, means = np.full(count, 1 / count), rng.random(count)
    for _ in range(60):
        action, p = int(agent.act()), (1 - tuning["g"]) * q + tuning["g"] * u
        assert list(agent.probabilities.values()) == pytest.approx(p, rel=1e-7, abs=1e-12)
        seen = {i: float(rng.random() < means[i]) for i in np.flatnonzero(matrix[action])}
        agent.observe(seen)
        details = tuning["eta"], tuning.get("centre", 0.5), tuning.get("split")
        q = q * np.exp(-tuning["eta"] * reference.centred_estimates(matrix, q, p, seen, *details))
        q /= q.sum()


@settings(max_examples=300)
@given(
    looped=st.integers(0, 3),
    weights=st.lists(st.floats(-3, 0).map(lambda power: 10**power), min_size=2, max_size=5),
)
def test_the_variance_without_exploration_is_at_most_v(looped, weights):
    """On the strongly observable graph with the fewest edges, where it is largest."""
    q, count = np.array(weights) / sum(weights), len(weights)
    is_looped = np.arange(count) < min(looped, count - 1)
    matrix = np.where(is_looped, np.eye(count), 1 - np.eye(count))
    bounds = fbtool.analyze(matrix).bounds.select("oblivious", "upper")
    (tuning,) = (b.tuning.parameters for b in bounds if b.theorem.key == "centred-strong")
    terms, heavy = q / (q @ matrix), q.argmax()
    variance = terms.sum()
    if q[heavy] > 2 / 3 and not is_looped[heavy]:
        variance = np.delete(terms, heavy).sum() / tuning["split"] + 1 / (1 - tuning["split"])
    assert variance <= 8 * log(count) / (tuning["eta"] ** 2 * 10**6) * (1 + 1e-9)


@pytest.mark.parametrize("horizon", [10**3, 10**7])
@pytest.mark.parametrize(
    "edges", ["01 12 20", "00 01 22 20", "00 02 11 13 10", "00 01 02 03 11 12 22", "01 12 23 30"]
)
def test_with_loopless_nodes_watched_apart_no_round_adds_more_than_its_share(edges, horizon):
    """The exact mean of a round's regret plus its change in the potential, for hostile weights."""
    pairs = np.array([[int(end) for end in edge] for edge in edges.split()])
    count = pairs.max() + 1
    matrix = np.zeros((count, count))
    matrix[tuple(pairs.T)] = 1
    bounds = fbtool.analyze(matrix, horizon=horizon).bounds.select("oblivious", "upper")
    (bound,) = (one for one in bounds if one.theorem.key == "centred-apart")
    tuning, losses = bound.tuning, np.array(list(product([0, 1], repeat=count)))
    g, eta = tuning.parameters["g"], tuning.parameters["eta"]
    weights = np.random.default_rng(0).dirichlet([0.3] * count, 1500)
    p = (1 - g) * weights + g * np.bincount(tuning.exploration, tuning.exploration_weights, count)
    chances = (p @ matrix)[:, None, None]
    b = 2 / 3 * reference.base(2 / 3 * eta / chances)
    estimates = b + (losses[:, None] - b) * matrix / chances  # By weights, losses, action, node.
    changes = np.log1p((weights[:, None, None] * np.expm1(-eta * estimates)).sum(axis=3)) / eta
    added = p @ losses.T + (p[:, None] * changes).sum(axis=2)
    share = (bound.value - log(count) / eta) / horizon
    assert (0.5 if horizon > 10**6 else 0.25) * share < added.max() <= share


def test_loopless_nodes_that_one_node_sees_together_do_not_get_that_bound():
    bounds = fbtool.analyze(EXAMPLES["label-efficient"]).bounds.select("oblivious", "upper")
    assert "centred-apart" not in {bound.theorem.key for bound in bounds}


@pytest.mark.parametrize("family", ["bandit", "looped-cycle", "cycle"])
def test_the_cheap_round_keeps_what_its_proof_needs(family):
    """Unbiased estimates, weights that lag by at most the slack, and bases for about the true P."""
    graph, rng, slack = fbtool.generate(family, 40), np.random.default_rng(0), 0.2
    agent = fbtool.learner(graph, "centred", seed=0, eta=0.02, slack=slack)
    matrix, means = graph.sees.to_dense(), rng.random(40)
    centre, g = agent.tuning.get("centre", 0.5), agent.tuning["g"]
    totals, cheap_rounds = np.zeros(40), 0
    for _ in range(1500):
        action, state = int(agent.act()), agent._state.read(lambda state: state.epoch.player)
        p, bases = np.array(list(agent.probabilities.values())), np.array(state.bases)
        chances, played = p @ matrix, (p - g / 40) / (1 - g)
        lags = -0.02 * totals - np.log(np.maximum(played, 1e-300))
        assert np.ptp(lags[played > 1e-9]) <= slack + 1e-6
        y = 2 * centre * 0.02 / chances
        assert (bases <= 2 * centre * reference.base(y) + 1e-6).all()
        assert (bases >= 2 * centre * reference.base(y * exp(2 * slack)) - 1e-6).all()
        losses = (rng.random(40) < means).astype(float)
        agent.observe({i: losses[i] for i in np.flatnonzero(matrix[action])})
        totals += bases + (losses - bases) * matrix[action] / chances
        cheap_rounds += state.age[0] > 1
    assert cheap_rounds > 1200


EXAMPLES = {path.stem: path for path in example_paths()}


@pytest.mark.parametrize(
    ("graph", "uppers"),
    [
        ("spam-filter", (1179, 3464, 29613)),
        ("police-patrol", (1485, 24832, 38398)),
        ("recommendations", (1179, 21267, 26706)),
        ("reserve-prices", (1666, 6000, 26706)),  # 6000 is 2√(3 · 3T), by hand, for a chain of 4.
        ("label-efficient", (16758, 26997, 45032)),
        ("supplier-audits", (22324, 31714, 38398)),
        (("bandit", 5), (2008, 30218, 30219)),
        (("cycle", 10), (42677, 56669, 70636)),
    ],
)
def test_no_upper_bound_is_above_an_independent_implementation(graph, uppers):
    found = fbtool.analyze(EXAMPLES[graph] if isinstance(graph, str) else fbtool.generate(*graph))
    for column, upper in zip(("oblivious", "switching", "memory-1"), uppers, strict=True):
        bound = found.bounds.best(column, "upper")
        # That implementation has probing Hedge without its wrapped probes.
        least = 0.65 if column == "memory-1" and "probing" in bound.theorem.key else 0.8
        least = 0.7 if bound.theorem.key == "centred-apart" else least  # Nor has it this bound.
        assert least * upper < bound.value < upper + 1


@pytest.mark.parametrize("cost", [1e-3, 1, 50, 2000])
def test_the_batch_size_is_the_best_whole_one(cost):
    horizon = 30_011

    def bound(tau):
        batches = ceil(horizon / tau)
        eta = sqrt(8 * log(4) / (4 * batches))
        return tau * (log(4) / eta + exp(2 * eta / 3) * eta * batches / 2) + cost * (batches - 1)

    found = fbtool.analyze(fbtool.generate("bandit", 4), horizon=horizon, switching_cost=cost)
    (ours,) = (b for b in found.bounds.select("switching", "upper") if "centred" in b.theorem.key)
    assert ours.value == pytest.approx(min(map(bound, range(1, horizon + 1))), rel=1e-4)


def test_a_learner_with_a_better_rate_is_named_with_the_horizon_where_it_wins():
    found = fbtool.analyze(np.triu(np.ones((30, 30))), horizon=1000)
    now, (later, horizon) = (
        found.bounds.recommended("switching"),
        found.bounds.in_the_long_run("switching"),
    )
    assert later.theorem.learner == "comparison-probing" != now.theorem.learner
    assert found.at(horizon).bounds.best("switching", "upper").theorem is later.theorem
    earlier = found.at(int(horizon * 0.98))
    assert earlier.bounds.best("switching", "upper").theorem is not later.theorem
    assert found.at(100 * horizon).bounds.in_the_long_run("switching") is None
