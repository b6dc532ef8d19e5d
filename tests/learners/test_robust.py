"""Robust exponential weights, its proof step by step, and the adversary that reacts."""

import io
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool import sim
from fbtool.bounds.symbols import V
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.problem import problem_for
from fbtool.render import advice
from fbtool.render.as_json import analysis_document
from fbtool.sim.environments.adversary import adversary_over
from fbtool.sim.environments.instances import Reacting
from sim import reference
from sim.helpers import Script, run

BANDIT, CHAIN = np.eye(2), np.triu(np.ones((30, 30)))
MATRICES = {
    "bandit": np.eye(3),
    "chain": CHAIN,
    "apple tasting": [[1, 1], [0, 0]],
    "loopless clique": 1 - np.eye(3),
    "loopy star": [[0, 1, 1], [1, 1, 0], [1, 0, 1]],
    "revealing action": [[1, 1, 1], [0, 0, 0], [0, 0, 0]],
    "cycle": np.roll(np.eye(3), 1, axis=1),
    "chain and a weak node": np.pad(CHAIN, (0, 1)) + np.eye(31, k=30),
}
ANALYSES = {name: fbtool.analyze(matrix) for name, matrix in MATRICES.items()}


def one_round(analysis, horizon, log_weights, losses, action):
    """The learner's chances, and how its log weights change if it plays `action`."""
    problem = problem_for(analysis, "reacting", None)
    plan = LEARNERS["robust"].tuned(problem, horizon)
    player = plan.prepare(problem.game(horizon), plan)(None)
    player.log_weights[:] = log_weights
    chances, seen = player.chances(action, 0), analysis.graph.sees.row(action)
    player.observe(1, seen, losses[seen], None)
    return plan, chances, player.log_weights - log_weights


@st.composite
def rounds(draw):
    name = draw(st.sampled_from(list(MATRICES)))
    rng, count = np.random.default_rng(draw(st.integers(0, 10**6))), len(MATRICES[name])
    spread = draw(st.sampled_from([0.3, 2, 8, 30]))
    # Weights that grow along a chain make its variance largest.
    log_weights = spread * np.sort(rng.random(count))[:: draw(st.sampled_from([1, -1]))]
    losses = rng.random(count) if draw(st.booleans()) else rng.integers(2, size=count) * 1.0
    return name, draw(st.sampled_from([10, 1000, 10**6])), log_weights, losses


@settings(max_examples=40)
@given(rounds())
def test_a_round_is_as_the_manual_states_it(case):
    name, horizon, log_weights, losses = case
    matrix, q = np.array(MATRICES[name], bool), np.exp(log_weights) / np.exp(log_weights).sum()
    for action in (0, len(q) - 1):
        plan, p, change = one_round(ANALYSES[name], horizon, log_weights, losses, action)
        seen = {i: losses[i] for i in np.flatnonzero(matrix[action])}
        eta, split = plan.parameters["eta"], plan.parameters.get("split")
        if (p @ matrix).min() > 1e-5:  # Below that the literal formula loses its digits.
            divisors = reference.robust_divisors(matrix, q, p, seen, eta, split)
            assert np.ptp(change + np.log(divisors)) < 1e-5


@settings(max_examples=40)
@given(rounds())
def test_the_two_inequalities_of_a_round_hold_for_the_learner_itself(case):
    name, horizon, log_weights, losses = case
    analysis, q = ANALYSES[name], np.exp(log_weights) / np.exp(log_weights).sum()
    plans, chances, changes = zip(
        *(one_round(analysis, horizon, log_weights, losses, i) for i in range(len(q))), strict=True
    )
    plan, p, changes, shift = plans[0], chances[0], np.array(changes), 0.5
    eta, heavy = plan.parameters["eta"], q.argmax()
    if "split" in plan.parameters and q[heavy] > 2 / 3 and not analysis.graph.looped[heavy]:
        changes, shift = changes - changes[:, [heavy]], losses[heavy]
    assert np.all(p @ np.exp(-changes) <= np.exp(eta * (losses - shift)) + 1e-12)
    # The guarantee is gT + 2 ln K / η + vT/η, where v bounds the variance term of one round.
    rest = plan.guarantee - plan.parameters["g"] * horizon - 2 * math.log(len(q)) / eta
    assert p @ np.exp(changes) @ q <= 1 - eta * (q @ losses - shift) + rest * eta / horizon


@pytest.mark.parametrize("horizon", [100, 10**4, 10**6, 10**12])
def test_its_guarantee_is_at_most_2_7_times_that_of_centred(horizon):
    for analysis in ANALYSES.values():
        ours, theirs = (
            LEARNERS[name].tuned(problem_for(analysis, "oblivious", None), horizon)
            for name in ("robust", "centred")
        )
        assert theirs.guarantee < ours.guarantee <= 2.7 * theirs.guarantee


def test_the_bounds_by_hand():
    bound = fbtool.analyze(BANDIT, horizon=10**4).bounds.reacting
    eta = math.sqrt(4 * math.log(2) / 10**4)
    mean = 2 * math.log(2) / eta + math.exp(0.75 * eta) * eta * 10**4 / 2
    excess = 2 * math.log(20) / eta + math.sqrt(10**4 * math.log(20) / 2)
    assert (bound.value, bound.likely_value) == pytest.approx((mean, mean + excess))
    on_a_chain = ANALYSES["chain"].bounds.reacting
    assert on_a_chain.theorem.parameters_at(on_a_chain.inputs)[V] < 30 / 3


def test_the_adversary_is_its_definition_even_within_holds():
    rng, matrix, horizon = np.random.default_rng(0), np.ones((3, 3)), 400
    holds = [(rng.choice(3, p=[0.2, 0.6, 0.2]), rng.integers(1, 20)) for _ in range(horizon)]
    actions = np.repeat(*zip(*holds, strict=True))[:horizon]
    guarded = np.array([0 in actions[max(t - 30, 0) : t] for t in range(horizon)], float)
    losses = np.stack([guarded, 1 - guarded, np.ones(horizon)], axis=1)
    script, source = Script(holds), Reacting(np.arange(2)).start(3, horizon, 0)
    records = run(script, adversary_over(source), matrix, [77, horizon])
    paid = losses[np.arange(horizon), actions]
    assert records[:, 0].tolist() == [paid[:t].sum() - losses[:t].sum(0).min() for t in (77, 400)]
    starts = np.cumsum([0, *(rounds for _, rounds in holds)])[: len(script.sights)]
    assert [list(one.values()) for one in script.sights] == np.add.reduceat(losses, starts).tolist()


CHANGE = np.where(np.arange(10**4)[:, None] < 3000, [0.0, 1.0], [1.0, 0.0])
GAMES = {
    "reacting": {"adversary": "reacting"},
    "change": {"losses": CHANGE},
    "hardest": {"losses": "hardest"},
}


def keeps_both_guarantees(one):
    final = one.regret.final
    return final.mean <= one.bound and final.quantiles["0.95"] <= one.likely_bound < 10**4 / 2


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_it_keeps_both_guarantees_where_centred_has_bad_runs(game):
    both = sim.simulate(BANDIT, ["robust", "centred"], horizon=10**4, runs=400, **GAMES[game])
    robust, centred = both.simulations
    assert keeps_both_guarantees(robust)
    if game == "reacting":
        promised = fbtool.learner(BANDIT, "centred", horizon=10**4).guarantee
        assert centred.bound is None and centred.regret.final.mean > 2 * promised
    if game == "change":
        assert max(centred.regret.final.values) > 2 * robust.likely_bound


@pytest.mark.parametrize("name", MATRICES)
def test_it_keeps_both_guarantees_against_reacting_losses_on_any_graph(name):
    result = sim.simulate(ANALYSES[name], adversary="reacting", horizon=10**4, runs=20)
    assert (result.simulations[0].learner, result.measure) == ("robust", "regret in hindsight")
    assert keeps_both_guarantees(result.simulations[0])


def test_only_guarantees_that_cover_reacting_losses_are_shown():
    game = {"adversary": "reacting", "horizon": 100, "runs": 1, "budget": fbtool.Budget(0)}
    simulations = sim.simulate(np.ones((2, 2)), "all", **game).simulations
    assert {one.learner for one in simulations if one.bound is not None} == {"robust", "hedge"}
    with pytest.raises(fbtool.FbtoolError, match="makes its own losses"):
        sim.simulate(BANDIT, losses="mrw", **game)
    with pytest.raises(fbtool.FbtoolError, match="use simulate"):
        sim.check(BANDIT, adversary="reacting")


def test_an_agent_adds_up_its_guarantees_when_it_starts_again():
    agent = fbtool.learner(BANDIT, "robust", horizon=10, value_range=(0, 5))
    for _ in range(31):
        agent.observe({agent.act(): 1})
    agent.save(file := io.BytesIO())
    agent = fbtool.load_learner(io.BytesIO(file.getvalue()))
    runs = [fbtool.analyze(BANDIT, horizon=horizon).bounds.reacting for horizon in (10, 20, 40)]
    assert agent.guarantee == pytest.approx(5 * sum(one.value for one in runs))
    agent.drop(agent.decide())
    assert agent.guarantee is None


def test_analyze_names_the_learner_and_both_numbers():
    analysis = fbtool.analyze(BANDIT, horizon=10**4)
    assert all(part in advice.if_losses_react(analysis) for part in ("robust", "167.6", "649.8"))
    document = analysis_document(analysis.in_units((0, 10), False))["reacting"]
    assert document["likely_guarantee"] == pytest.approx(10 * analysis.bounds.reacting.likely_value)
    assert "hedge" in advice.if_losses_react(fbtool.analyze(np.ones((3, 3))))
    assert not advice.if_losses_react(fbtool.analyze([[1, 0], [0, 0]]))
