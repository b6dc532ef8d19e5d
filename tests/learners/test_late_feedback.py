"""Decisions that overlap: feedback that comes late, in any order, or never."""

import io
import math

import numpy as np
import pytest

import fbtool
from fbtool import FbtoolError, sim
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.algorithms.centred import base
from fbtool.learners.records import CHANCE
from fbtool.sim.delay import with_feedback

FAMILIES = [("bandit", 3), ("cycle", 3), ("apple-tasting", 2), ("looped-cycle", 40)]
GRAPHS = {family: fbtool.analyze(fbtool.generate(family, size)) for family, size in FAMILIES}
PATIENT = [name for name, learner in LEARNERS.items() if learner.late_feedback]


def answer(agent, decision, row):
    agent.observe({label: row[int(label)] for label in decision.sees}, decision=decision.id)


def play_shuffled(agent, table, rng, dropping=0.0, after_each=lambda agent, t: agent):
    """Keeps as many decisions open as it may, and answers them in a random order."""
    decisions, waiting = [], []
    for t in range(len(table)):
        decisions.append(agent.decide())
        waiting.append(t)
        agent = after_each(agent, t)
        while len(waiting) == agent.max_pending or (waiting and t == len(table) - 1):
            earlier = waiting.pop(rng.integers(len(waiting)))
            if rng.random() < dropping:
                agent.drop(decisions[earlier].id)
            else:
                answer(agent, decisions[earlier], table[earlier])
    return agent, decisions


@pytest.mark.parametrize("family", ["bandit", "cycle"])
@pytest.mark.parametrize("name", ["centred", "exp3g"])
def test_each_answer_is_weighed_with_the_chances_of_its_own_decision(name, family):
    """Against the estimate as written, which is unbiased because P is the true chance."""
    analysis, rng = GRAPHS[family], np.random.default_rng(0)
    agent = fbtool.learner(analysis, name, horizon=400, max_pending=20, seed=0)
    matrix, tuning = analysis.graph.sees.to_dense(), agent.tuning
    eta, g, z = tuning["eta"], tuning["g"], tuning.get("centre", 0.5)
    totals, waiting = np.zeros(3), []
    for _ in range(400):
        decision = agent.decide()
        p, q = np.array([*agent.probabilities.values()]), np.exp(-eta * (totals - totals.min()))
        assert p == pytest.approx((1 - g) * q / q.sum() + g / 3)
        assert decision.probability == pytest.approx(p[int(decision.action)])
        chances = p @ matrix
        bases = np.array([2 * z * base(2 * z * eta / one) for one in chances]) * (name == "centred")
        totals += bases
        waiting.append((decision, chances, bases))
        while len(waiting) > rng.integers(20):
            (decision, chances, bases), losses = (
                waiting.pop(rng.integers(len(waiting))),
                rng.random(3),
            )
            if rng.random() < 0.1:
                agent.drop(decision)
            else:
                answer(agent, decision, losses)
                totals += (losses - bases) * matrix[int(decision.action)] / chances


@pytest.mark.parametrize("family", ["bandit", "looped-cycle"])
def test_the_estimates_are_unbiased_under_shuffled_feedback(family):
    count = GRAPHS[family].graph.node_count
    table = np.random.default_rng(1).random((60, count)) * np.linspace(0.1, 1, count)
    agent = fbtool.learner(GRAPHS[family], "centred", horizon=61, max_pending=15, eta=0.05, seed=0)
    start, estimates = agent._state.read(lambda state: state.snapshot()), []
    for run in range(150):
        rng = np.random.default_rng(run)
        agent._state.change(type(agent._state._state).restore, lambda _: (start,))
        agent._state._state.rng.random(100 * run)
        play_shuffled(agent, table, rng)
        agent.decide()
        player = agent._state._state.epoch.player
        total = np.array(player.exponents) / 0.05 + (player.age[0] - 1) * np.array(player.bases)
        estimates.append(total - total.mean())
    errors = np.mean(estimates, 0) - (table.sum(0) - table.sum(0).mean())
    assert (abs(errors) < 4 * np.std(estimates, 0) / math.sqrt(150)).all()


def hostile_table(count, rounds, period):
    """The best action changes every `period` rounds, so that late feedback always misleads."""
    table = np.ones((rounds, count))
    table[np.arange(rounds), np.arange(rounds) // period % 2] = 0
    table[::10, 0] = 0
    return table


@pytest.mark.parametrize("delay", [0, 20, 200])
@pytest.mark.parametrize("family", ["bandit", "apple-tasting", "cycle"])
def test_regret_stays_under_the_guarantee_with_shuffled_and_dropped_feedback(family, delay):
    analysis, rounds = GRAPHS[family], 6000 + 100 * delay
    table = hostile_table(analysis.graph.node_count, rounds, 2 * delay + 1)
    table[:, 1:] = np.maximum(table[:, 1:], np.arange(rounds)[:, None] % 3 == 0)
    agent = fbtool.learner(analysis, "centred", horizon=rounds, max_pending=delay + 1, seed=0)
    promised = agent.guarantee
    _, decisions = play_shuffled(agent, table, np.random.default_rng(0), dropping=0.005)
    regret = table[np.arange(rounds), [int(one.action) for one in decisions]].sum()
    assert agent.guarantee == promised + agent.dropped and agent.dropped + agent.rounds == rounds
    uniform_play = table.mean(1).sum() - table.sum(0).min()
    assert regret - table.sum(0).min() < agent.guarantee < max(uniform_play, rounds / 5)


@pytest.mark.parametrize("name", PATIENT)
def test_a_save_with_open_decisions_changes_no_later_decision(name):
    def reloaded(agent, t):
        if t % 41:
            return agent
        agent.save(file := io.StringIO())
        loaded = fbtool.load_learner(io.StringIO(file.getvalue()))
        assert loaded.pending == agent.pending and len(agent.pending) == min(t + 1, 9)
        return loaded

    analysis = GRAPHS["looped-cycle" if "centred" in name else "bandit"]
    table = np.random.default_rng(0).random((200, analysis.graph.node_count))
    adversary = "memory-1" if name.startswith("batched") else None
    steady, saved = (
        play_shuffled(
            fbtool.learner(analysis, name, horizon=60, max_pending=9, adversary=adversary, seed=1),
            table,
            np.random.default_rng(0),
            0.1,
            *step,
        )
        for step in ((), (reloaded,))
    )
    assert saved[1] == steady[1] and saved[0].guarantee == steady[0].guarantee


@pytest.mark.parametrize("name", PATIENT)
def test_the_simulators_delay_is_the_agents(name):
    analysis, delay = GRAPHS["bandit"], 7
    table = np.random.default_rng(0).random((150, 3)) * [0.3, 1, 1]
    game = {"adversary": "switching", "seed": 2}
    result = sim.simulate(analysis, name, losses=table, delay=delay, runs=1, **game)
    agent = fbtool.learner(analysis, name, horizon=150, max_pending=delay + 1, **game)
    decisions = []
    for t in range(150):
        decisions.append(agent.decide())
        if t >= delay:
            answer(agent, decisions[t - delay], table[t - delay])
    actions = [int(one.action) for one in decisions]
    paid = table[np.arange(150), actions].sum() + np.count_nonzero(np.diff(actions))
    assert paid - table.sum(0).min() == pytest.approx(result.regret.mean)
    assert result.simulations[0].bound == agent.guarantee


@pytest.mark.parametrize("family", ["bandit", "apple-tasting", "cycle", "looped-cycle"])
@pytest.mark.slow
def test_over_long_horizons_the_mean_stays_under_the_guarantee_at_every_delay(family):
    analysis, rounds = GRAPHS[family], 200_000
    for delay in (1, 10, 50, 200):
        tables = [hostile_table(analysis.graph.node_count, rounds, k * delay) for k in (1, 2, 50)]
        for losses in (*tables, "hardest", "gap:0.05", "change:0.2"):
            game = {"losses": losses, "horizon": rounds, "delay": delay, "runs": 8}
            (one,) = sim.simulate(analysis, "centred", **game).simulations
            assert one.regret.final.mean < one.bound < rounds / 10


def test_a_sweep_of_the_delay_raises_regret_and_the_guarantee():
    result = sim.simulate(
        GRAPHS["bandit"], "centred", means=[0, 1, 1], horizon=2000, runs=2, sweep={"delay": [0, 99]}
    )
    prompt, late = result.simulations
    assert prompt.regret.final.mean < prompt.bound < late.regret.final.mean < late.bound
    assert [row["delay"] for row in result.to_records("final")] == [0, 99]


def test_a_learner_that_cannot_wait_says_so_when_it_is_made():
    with pytest.raises(FbtoolError, match="tsallis-inf cannot take late feedback"):
        fbtool.learner(GRAPHS["bandit"], "tsallis-inf", max_pending=2)
    with pytest.raises(FbtoolError, match="tsallis-inf cannot take late feedback"):
        sim.simulate(GRAPHS["bandit"], "tsallis-inf", delay=1)
    assert fbtool.learner(GRAPHS["bandit"], "exp3g", max_pending=2).guarantee is None


@pytest.mark.parametrize("column", ["oblivious", "switching", "memory-1"])
def test_the_default_learner_takes_late_feedback_with_a_guarantee(column):
    graph = fbtool.generate("full-information", 3)
    assert fbtool.learner(graph, max_pending=5, adversary=column).guarantee < 10**6 / 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda agent: agent.decide(), "2 decisions already await feedback"),
        (lambda agent: agent.observe({}), "give the id of one"),
        (lambda agent: agent.observe({}, 1), "decision 1 was already observed or dropped"),
        (lambda agent: agent.observe({}, 2), "decision 2 was already observed or dropped"),
        (lambda agent: agent.drop(2), "decision 2 was already observed or dropped"),
        (lambda agent: agent.drop(5), "no decision with the id 5"),
        (lambda agent: agent.drop("3"), "id is a whole number"),
        (lambda agent: agent.drop([3]), "id is a whole number"),
        (lambda agent: agent.observe({}, 3), "is missing"),
    ],
)
def test_a_wrong_id_gets_one_line_and_changes_nothing(call, message):
    agent, files = fbtool.learner(GRAPHS["bandit"], max_pending=2), (io.BytesIO(), io.BytesIO())
    answer(agent, agent.decide(), [0, 0, 0])
    agent.drop(agent.decide())
    assert (agent.decide(), agent.decide()) == agent.pending
    agent.save(files[0])
    with pytest.raises(FbtoolError, match=message) as refusal:
        call(agent)
    agent.save(files[1])
    assert files[0].getvalue() == files[1].getvalue() and "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["ucb-n", "ts-n", "tsallis-inf", "exp3-ix", "follow-the-leader"])
def test_a_learner_that_is_not_tuned_to_its_horizon_goes_straight_past_it(name):
    table = np.random.default_rng(0).random((300, 3))
    short, long = (fbtool.learner(GRAPHS["bandit"], name, horizon=n, seed=0) for n in (20, 300))
    played = [play_shuffled(one, table, np.random.default_rng(0))[1] for one in (short, long)]
    assert played[0] == played[1] and (short.horizon, short.guarantee) == (300, long.guarantee)


def test_rewards_in_a_range_play_as_the_same_losses_and_scale_the_guarantee():
    game = {"horizon": 200, "adversary": "switching", "seed": 0}
    table = np.random.default_rng(0).integers(9, size=(200, 3)) / 8
    plain = fbtool.learner(GRAPHS["cycle"], switching_cost=0.5, **game)
    own = fbtool.learner(
        GRAPHS["cycle"], rewards=True, value_range=(-8, 56), switching_cost=32, **game
    )
    assert own.guarantee == 64 * plain.guarantee
    played = [
        play_shuffled(agent, values, np.random.default_rng(0))[1]
        for agent, values in ((plain, table), (own, 56 - 64 * table))
    ]
    assert played[0] == played[1]
    with pytest.raises(FbtoolError, match=r"reward of . is a number from -8 to 56, not 57"):
        answer(own, own.decide(), [57] * 3)


@pytest.mark.parametrize("driver", ["agent", "simulator"])
def test_feedback_that_comes_early_in_a_batch_does_not_change_the_chance_of_its_draw(driver):
    """Against memory, a batch is drawn in its first round and noted only `memory` rounds later."""
    tuning, rng = {"tau": 4, "eta": 0.2}, np.random.default_rng(0)
    game = {"horizon": 80, "adversary": "memory-1", "max_pending": 2, "seed": 0}
    agent = fbtool.learner(GRAPHS["bandit"], "batched-centred", **game, **tuning)
    state, drawn, noted = agent._state.read(lambda state: state), [], []
    late = with_feedback(state.epoch.player, state.problem.game(80))
    for t in range(0, 80, 4):
        if driver == "simulator":
            action = late.act(t, rng)[0]
            drawn.append(late.player.chances(action, 0)[action])
            late.act(t + 1, rng)
            slot = late.free[0]
            late.observe(3, np.array([action]), 3 * rng.random(1), rng)
            noted.append(late.notes[slot, CHANCE])
            continue
        for elapsed in range(4):
            decision = agent.decide()
            if elapsed == 0:
                drawn.append(decision.probability)
            if len(agent.pending) == 2:
                answer(agent, agent.pending[0], rng.random(3))
        noted.append(state.progress.holds[state.progress.latest_hold_id].notes[CHANCE])
    assert noted == pytest.approx(drawn) and len(set(drawn)) > 10
