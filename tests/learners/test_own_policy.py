"""What users bring to the guarded learner: proposals, plug-ins, side losses and a history."""

import io

import numpy as np
import pytest

import fbtool
from fbtool import FbtoolError, sim

BANDIT, CYCLE = (fbtool.analyze(fbtool.generate(family, 3)) for family in ("bandit", "cycle"))
MEANS = np.array([0.6, 0.6, 0.4])


def coins(rounds, means=MEANS, seed=0):
    return (np.random.default_rng(seed).random((rounds, len(means))) < means).astype(float)


def regret_of(agent, table, propose=lambda t: None, told=None):
    """`told` names the nodes whose losses it is given, if not just those that it sees."""
    paid = 0.0
    for t, row in enumerate(table):
        decision = agent.decide(propose(t))
        agent.observe({node: row[int(node)] for node in told or decision.sees})
        paid += row[int(decision.action)]
    return paid - table.sum(axis=0).min()


def share_of(agent, action, table):
    played = []
    for row in table:
        played.append(agent.act())
        agent.observe({node: row[int(node)] for node in agent.sees(played[-1])})
    return played.count(action) / len(played)


def test_a_model_that_uses_context_is_followed_and_beats_every_single_action():
    context = np.random.default_rng(0).integers(3, size=2000)
    table = 1.0 - np.eye(3)[context]
    agent = fbtool.learner(BANDIT, horizon=2000, seed=0)
    assert regret_of(agent, table, lambda t: context[t]) < -1000
    assert agent.overruled < 0.1


def test_a_good_model_is_soon_followed_although_no_single_action_beats_another():
    rng = np.random.default_rng(0)
    context = rng.integers(2, size=3000)
    table = 1.0 * (rng.random((3000, 2)) < 0.6 - 0.4 * np.eye(2)[context])
    agent = fbtool.learner(np.eye(2), seed=0)
    regret_of(agent, table, lambda t: context[t])
    assert agent.overruled < 0.1


def test_a_proposal_in_the_middle_of_a_batch_is_not_counted_as_overruled():
    game = {"adversary": "memory-1", "horizon": 10_000, "seed": 0}
    agent = fbtool.learner(BANDIT, "batched-guarded", **game)
    batch, played = agent.tuning["tau"], []
    for t, row in enumerate(coins(20 * batch)):
        played.append(agent.decide("1" if t % batch else "0").action)
        agent.observe({played[-1]: row[int(played[-1])]})
    assert agent.overruled == pytest.approx(1 - played.count("0") / len(played))


@pytest.mark.parametrize("analysis", [BANDIT, CYCLE])
@pytest.mark.parametrize("proposal", ["0", {"0": 0.5, "1": 0.5}])
def test_a_bad_model_is_overruled_and_the_guarantee_holds(analysis, proposal):
    agent = fbtool.learner(analysis, horizon=3000, seed=0)
    regret = regret_of(agent, coins(3000, np.array([0.9, 0.9, 0.1])), lambda t: proposal)
    assert regret < agent.guarantee < 1000 and agent.overruled > 0.6


def test_a_proposed_distribution_is_played_once_the_model_has_done_well():
    agent, context = fbtool.learner(BANDIT, seed=0), np.arange(3000) % 3
    regret_of(agent, 1.0 - np.eye(3)[context], lambda t: context[t])
    decision = agent.decide({0: np.float32(0.25), "1": 0.3, "2": 0.45})
    assert [*agent.probabilities.values()] == pytest.approx([0.25, 0.3, 0.45])
    assert decision.probability == agent.probabilities[decision.action]


@pytest.mark.parametrize(
    ("name", "proposal", "message"),
    [
        (None, "x", "no node x"),
        (None, {"0": 0.5}, "sum to 0.5"),
        (None, {"0": 1.5, "1": -0.5}, "from 0 to 1"),
        (None, {"0": float("nan")}, "from 0 to 1"),
        (None, [0.2, 0.3, 0.5], "is no list"),
        ("centred", "0", "centred takes no `proposal`"),
    ],
)
def test_a_bad_proposal_is_refused_and_opens_no_decision(name, proposal, message):
    agent = fbtool.learner(BANDIT, name)
    with pytest.raises(FbtoolError, match=message):
        agent.decide(proposal)
    assert agent.pending == ()


class Stubborn:
    def __init__(self, game, rng, action=0):
        self.action = action

    def act(self):
        return self.action

    def observe(self, losses):
        assert losses and all(0 <= loss <= 1 for loss in losses.values())


@pytest.mark.parametrize("adversary", ["oblivious", "memory-1"])
def test_a_plug_in_behind_the_guard_gets_its_guarantee(adversary):
    behind = sim.guarded(Stubborn)
    learners = [Stubborn, behind, sim.Variant(behind, {"action": 2}), None]
    game = {"means": [0.9, 0.9, 0.1], "horizon": 3000, "runs": 1, "adversary": adversary}
    alone, wrong, right = sim.simulate(BANDIT, learners[:3], **game).simulations
    (default,) = sim.simulate(BANDIT, **game).simulations
    assert wrong.bound == right.bound == default.bound and alone.bound is None
    regrets = [one.regret.final.mean for one in (right, wrong, alone)]
    assert regrets[0] < regrets[1] < wrong.bound < regrets[2]


def test_a_guarded_plug_in_outlives_the_horizon_and_its_agent_counts_overruled_rounds():
    class Counting(Stubborn):
        needs_horizon, rounds = False, 0

        def observe(self, losses):
            self.rounds += 1
            heard.append(self.rounds)

    heard, table = [], coins(200, np.array([0.9, 0.9, 0.1]))
    agent = fbtool.learner(BANDIT, sim.guarded(Counting), horizon=50, seed=0)
    followed = share_of(agent, "0", table)
    assert agent.overruled == pytest.approx(1 - followed) and agent.horizon == 350
    assert max(heard) > 190


def test_a_plug_in_can_be_guarded_on_uncertain_edges():
    graph = fbtool.generate("bandit", 3, loop_probability=0.5)
    guarantees = [fbtool.learner(graph, name).guarantee for name in (sim.guarded(Stubborn), None)]
    assert guarantees[0] == guarantees[1] > fbtool.learner(BANDIT).guarantee


def test_losses_beyond_the_edges_spare_the_policy_its_exploration():
    means = np.array([0.5, 0.5, 0.3])
    own, told = (
        sum(
            regret_of(fbtool.learner(CYCLE, horizon=400, seed=run), coins(400, means, run), told=by)
            for run in range(4)
        )
        for by in (None, "012")
    )
    assert told < own
    agent = fbtool.learner(CYCLE, "centred")
    agent.act()
    with pytest.raises(FbtoolError, match="one too many"):
        agent.observe(dict.fromkeys("012", 0))


@pytest.mark.parametrize("kind", ["table", "csv", "log", "agent"])
def test_a_history_starts_the_policy_on_the_best_action(kind, tmp_path):
    log, own = tmp_path / "log.csv", {"rewards": True, "value_range": (0, 10), "seed": 0}
    table = 10 - 10 * coins(600)
    earlier = fbtool.learner(BANDIT, horizon=600, log=log, **own)
    share_of(earlier, "2", table)
    np.savetxt(tmp_path / "table.csv", table, "%d", ",", header="0,1,2")
    history = {"table": table, "csv": tmp_path / "table.csv", "log": log, "agent": earlier}[kind]
    informed, fresh = (fbtool.learner(BANDIT, history=one, **own) for one in (history, None))
    informed.act(), fresh.act()
    assert informed.probabilities["2"] > 0.8 > fresh.probabilities["2"]
    assert (informed.guarantee, informed.rounds) == (fresh.guarantee, 0)


def test_a_log_from_other_actions_and_edges_is_matched_by_label(tmp_path):
    log = tmp_path / "log.csv"
    earlier = fbtool.learner(np.ones((3, 3)), log=log, seed=0)
    share_of(earlier, "0", coins(200, np.array([0.1, 0.9, 0.3])))
    agent = fbtool.learner(fbtool.FeedbackGraph.from_edges([(1, 1), (2, 2)]), history=log)
    agent.act()
    assert agent.probabilities["2"] > 0.9
    with pytest.raises(FbtoolError, match="none of this graph's actions"):
        fbtool.learner(fbtool.FeedbackGraph.from_edges([(7, 7), (8, 8)]), history=log)


def test_a_false_history_cannot_hurt_the_guarantee():
    agent = fbtool.learner(BANDIT, horizon=3000, history=[[0, 1, 1]] * 20_000, seed=0)
    assert regret_of(agent, coins(3000, np.array([0.9, 0.9, 0.1]))) < agent.guarantee < 200


def test_an_agent_as_history_adds_and_removes_actions():
    earlier = fbtool.learner(BANDIT, seed=0)
    share_of(earlier, "2", coins(500, np.array([0.1, 0.9, 0.3])))
    graph = fbtool.FeedbackGraph.from_edges([(label, label) for label in "321"])
    agent = fbtool.learner(graph, history=earlier, seed=0)
    later = coins(300, np.array([0, 0.9, 0.3, 0.7]))
    assert share_of(agent, "1", later) < 0.05 and share_of(agent, "2", later) > 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "centred", "history": [[0, 0, 0]]}, "centred takes no `history`"),
        ({"history": [[0, 2, 0]]}, "from 0 to 1, not 2"),
        ({"history": fbtool.learner(BANDIT, "centred")}, "give its log"),
        ({"history": fbtool.learner(BANDIT, rewards=True)}, "has rewards"),
        ({"history": fbtool.learner(BANDIT, value_range=(0, 2))}, "same `value_range`"),
    ],
)
def test_a_history_that_does_not_fit_is_refused(arguments, message):
    with pytest.raises(FbtoolError, match=message):
        fbtool.learner(BANDIT, **arguments)


def test_past_the_horizon_the_policy_keeps_what_it_learned():
    agent = fbtool.learner(BANDIT, horizon=500, seed=0)
    share_of(agent, "2", coins(500, np.array([0.8, 0.8, 0.2])))
    agent.save(file := io.StringIO())
    agent, first = fbtool.load_learner(io.StringIO(file.getvalue())), agent.guarantee
    agent.act()
    assert (agent.horizon, agent.guarantee > 2 * first) == (1500, True)
    assert agent.probabilities["2"] > 0.85
