"""The baselines against their papers, and their guarantees against what the proofs give."""

import itertools
import math

import numpy as np
import pytest

import fbtool
from fbtool import FbtoolError, sim
from fbtool.bounds.stationary import hindsight_excess, ucb_n
from fbtool.kernels import interpreted
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.algorithms.means import _least_cover
from fbtool.learners.choosing import learner_from
from fbtool.learners.game import Game, LearnerPlan
from fbtool.learners.problem import problem_for
from fbtool.learners.weights import softmax
from fbtool.solvers.cover.fractional import fractional_cover
from learners import papers
from sim.helpers import largest_z

LOOPS = np.eye(5, dtype=bool)
ONE_WAY = LOOPS | np.roll(LOOPS, 1, axis=1)
MATRICES = {"directed": (ONE_WAY, 4, 1 / 2), "undirected": (ONE_WAY | ONE_WAY.T, 2, 1 / 3)}
"""Each with its mas, and the one weight that solves the covering LP."""
BANDIT = fbtool.analyze(LOOPS)


def follows(agent, paper, matrix, losses):
    message = None
    for row in losses:
        action, expected = int(agent.act()), paper.send(message)
        chances = np.array(list(agent.probabilities.values()))
        assert abs(chances - expected).max() < 1e-7 and expected[action] > 0
        message = action, {i: row[i] for i in np.flatnonzero(matrix[action]).tolist()}
        agent.observe(message[1])


@pytest.mark.parametrize("graph", MATRICES)
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in papers.EXACT if name != "constant"),
        ("exp3", {"anytime": 1}),
        ("tsallis-inf", {"plain": 1}),
        ("epsilon-greedy-lp", {"c": 2, "d": 0.5}),
        ("follow-the-leader", {"g": 0.3, "passes": 2}),
        ("constant", {"action": 3}),
    ],
)
def test_every_round_has_the_papers_distribution(name, settings, graph):
    (matrix, mas, z), rng, horizon = MATRICES[graph], np.random.default_rng(0), 20_000
    means = np.repeat([[0.6, 0.5, 0.1, 0.6, 0.7], [0.6, 0.1, 0.9, 0.6, 0.7]], 150, axis=0)
    losses = rng.binomial(4, means) / 4  # Quarters add up exactly, so ties are true ties.
    known = {"exp3-set": (mas,), "q-ftrl": (mas,), "epsilon-greedy-lp": (np.full(5, z),)}
    known["follow-the-leader"] = (sorted(fbtool.analyze(matrix).gamma.members),)
    paper = papers.EXACT[name](matrix, horizon, *known.get(name, ()), **settings)
    follows(
        fbtool.learner(matrix, name, horizon=horizon, seed=1, **settings), paper, matrix, losses
    )


def test_follow_the_leader_explores_only_while_its_leader_misses_something():
    matrix = np.tril(np.ones((3, 3), dtype=bool))
    losses = np.repeat([[0.5, 0.75, 0.25], [0, 0.75, 1]], 60, axis=0)
    agent = fbtool.learner(matrix, "follow-the-leader", seed=0)
    follows(agent, papers.follow_the_leader(matrix, 120, [2]), matrix, losses)
    agent.act()
    assert list(agent.probabilities.values()) == pytest.approx([0.98, 0, 0.02])


def test_case_and_punctuation_do_not_matter_in_a_learners_name():
    typed = {"Exp3.G": "exp3g", "UCB_N": "ucb-n", "Follow the Leader": "follow-the-leader"}
    for text, name in (typed | {name.upper(): name for name in LEARNERS}).items():
        assert learner_from(text) is LEARNERS[name]
    with pytest.raises(FbtoolError, match="no learner"):
        learner_from("Exp3.H")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in ("exp3", "exp3-set", "exp3-ix", "tsallis-inf")),
        ("exp3", {"anytime": 1}),
        ("q-ftrl", {"q": 0.1}),
        ("q-ftrl", {"q": 0.99}),
    ],
)
@pytest.mark.parametrize("eta", [1e-18, 30, 1e6])
def test_extreme_rates_still_give_a_distribution(name, settings, eta):
    agent = fbtool.learner(ONE_WAY, name, seed=0, eta=eta, **settings)
    for row in np.random.default_rng(0).random((100, 5)):
        action = agent.act()
        assert sum(agent.probabilities.values()) == pytest.approx(1)
        assert agent.probabilities[action] > 0 <= min(agent.probabilities.values())
        agent.observe({label: row[int(label)] for label in agent.sees(action)})


@pytest.mark.parametrize(
    ("wins", "failures"),
    [([4, 1, 2, 0], [1, 4, 4, 7]), ([1500, 1450, 40, 3], [1500, 1550, 60, 12])],
)
def test_thompson_picks_the_largest_of_independent_beta_draws(wins, failures):
    rng, wins, failures = np.random.default_rng(0), np.array(wins), np.array(failures)
    prepare = LEARNERS["ts-n"].prepare
    player = prepare(Game(fbtool.generate("bandit", 4), 1), LearnerPlan(prepare))(rng)
    for node in range(4):
        losses = rng.permutation([0.0] * wins[node] + [1.0] * failures[node])
        player.observe(1, [node] * len(losses), losses, rng)
    act = interpreted(player.act)
    ours = [act(0, rng)[0] for _ in range(30_000)]
    theirs = rng.beta(1 + wins, 1 + failures, (300_000, 4)).argmax(axis=1)
    assert largest_z(np.eye(4)[ours], np.eye(4)[theirs]) < 4


def test_the_textbook_bound_of_a_five_armed_bandit():
    bound = BANDIT.bounds.best("oblivious", "upper", published=True)
    assert (round(bound.value), bound.theorem.learner) == (4012, "exp3")


@pytest.mark.parametrize("cliques", [1, 2, 7, 60])
def test_q_ftrls_guarantee_is_no_less_than_its_proof_gives(cliques):
    size = 60 // cliques
    agent = fbtool.learner(np.kron(np.eye(cliques), np.ones((size, size))), "q-ftrl", horizon=10**5)
    q, eta, count = agent.tuning["q"], agent.tuning["eta"], size * cliques
    proved = count ** (1 - q) / (eta * (1 - q)) + eta * 10**5 * cliques**q / (2 * q)
    assert proved <= agent.guarantee < 1.7 * proved


def test_a_switch_picks_its_own_theorem():
    def guarantee(name, **settings):
        return fbtool.learner(BANDIT, name, horizon=2000, **settings).guarantee

    assert guarantee("exp3", anytime=1) == pytest.approx(200 * math.sqrt(math.log(5)))
    assert guarantee("tsallis-inf", plain=1) == pytest.approx(401)
    assert guarantee("tsallis-inf") == pytest.approx(216 + 70 * math.log(2000))
    assert guarantee("exp3", anytime=1, eta=0.1) is None
    with pytest.raises(FbtoolError, match="from 0 to 1"):
        guarantee("exp3", anytime=2)


@pytest.mark.parametrize("name", ["exp3-set", "exp3-ix", "q-ftrl"])
def test_without_every_self_loop_they_run_with_no_guarantee(name):
    for matrix in (ONE_WAY & ~LOOPS, [[0, 0], [1, 1]]):
        assert fbtool.learner(matrix, name).guarantee is None


def test_the_constant_player_takes_a_label():
    graph = fbtool.FeedbackGraph.from_matrix(np.eye(3), ["2", "1", "cat"])
    played = [fbtool.learner(graph, "constant", action=one).act() for one in ("cat", 2, 1.0)]
    assert played == ["cat", "2", "1"]
    with pytest.raises(FbtoolError, match="no node 0"):
        fbtool.learner(graph, "constant", action=0)


def test_every_learner_that_learns_cites_its_source():
    assert {name for name, one in LEARNERS.items() if not one.source} == {"uniform", "constant"}


def test_a_stationary_learner_shows_no_guarantee_for_changing_losses():
    for name in papers.STATIONARY:
        result = sim.simulate(BANDIT, name, losses="change:0.3", horizon=10, runs=1)
        assert result.simulations[0].bound is None
    switching = problem_for(BANDIT, "switching", None)
    assert LEARNERS["ucb-n"].stationary_guarantee(switching, 10, [0, 1, 1, 1, 1]) is None


def test_ucb_ns_bound_counts_a_clique_once_and_a_one_way_edge_not_at_all():
    gaps, constant = np.array([0, 0.2, 0.2, 0.2, 0.2]), 0.8 * (1 + math.pi**2 / 3)
    for matrix, cliques in [(LOOPS, 4), (ONE_WAY, 4), (ONE_WAY | ONE_WAY.T, 3), (LOOPS | True, 1)]:
        value = ucb_n(fbtool.FeedbackGraph.from_matrix(matrix), 1000, gaps)
        assert value == pytest.approx(cliques * 40 * math.log(1000) + constant)


def test_ucb_ns_bound_charges_each_play_of_a_clique_the_largest_gap_still_in_play():
    gaps = np.array([0.1, 0.5, 0, 0.25])
    limits = 8 * math.log(10**6) / np.array([0.1, 0.5, 0.25]) ** 2
    played = sum(gaps[gaps > 0][plays < limits].max() for plays in range(math.ceil(limits.max())))
    value = ucb_n(fbtool.generate("full-information", 4), 10**6, gaps)
    assert 0 <= value - math.pi**2 / 3 * gaps.sum() - played < gaps.sum()


@pytest.mark.parametrize("gap", [0, 0.003, 0.02, 0.1])
def test_the_term_for_hindsight_covers_the_worst_dependence(gap):
    """One coin decides both losses, oppositely. Without the term, a gap of 0 would bound by 0."""
    heads = np.random.default_rng(0).binomial(10**4, (1 - gap) / 2, 10**5)
    excess = np.maximum(2 * heads - 10**4, 0).mean()
    assert excess <= hindsight_excess(10**4, np.array([gap, 0])) <= 3 * excess + 20


@pytest.mark.parametrize("means", [[0.5] * 5, [0.5, 0.5, 0.3, 0.5, 0.5], [0.9, 0.1, 0.1, 0.4, 1]])
def test_ucb_n_keeps_its_stationary_guarantee(means):
    analysis, rng, regrets = fbtool.analyze(ONE_WAY | ONE_WAY.T), np.random.default_rng(0), []
    for _ in range(2):
        losses = (rng.random((10_000, 5)) < means).astype(float)
        regrets.append(sim.simulate(analysis, "ucb-n", losses=losses, runs=1).regret.mean)
    problem = problem_for(analysis, "oblivious", None)
    value, _ = LEARNERS["ucb-n"].stationary_guarantee(problem, 10_000, means)
    assert np.mean(regrets) < value < 1600  # Which is what uniform play loses on the second.


@pytest.mark.parametrize("count", [40, 500])
def test_epsilon_greedy_explores_alike_on_a_slow_machine(count, monkeypatch):
    matrix = np.random.default_rng(0).random((count, count)) < 8 / count
    matrix |= np.eye(count, dtype=bool)
    graph = fbtool.FeedbackGraph.from_matrix(matrix)
    nodes, z = _least_cover.__wrapped__(graph)
    assert (z @ matrix[nodes]).min() > 1 - 1e-9
    assert z.sum() <= 1.01 * fractional_cover(graph.sees, fbtool.Budget()).lower
    minutes = itertools.count(step=60)
    monkeypatch.setattr("fbtool.budget._Clock.now", lambda _: next(minutes))
    assert np.array_equal(_least_cover.__wrapped__(graph), (nodes, z))


@pytest.mark.parametrize("rate", [-1.0, 1e-9, 0.3, 1e6])
def test_softmax_is_as_exact_as_the_manual_says(rate):
    losses, shares = np.append(np.geomspace(1e-6, 1e4, 200), 0), np.zeros(201)
    softmax(losses, rate, shares)
    assert abs(shares - papers.softmax(-rate * losses)).max() < 1e-12
