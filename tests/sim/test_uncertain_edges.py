"""Learning and simulating where edges are present only sometimes."""

import csv

import numpy as np
import pytest

import fbtool
from fbtool.bounds.computed.theorems import hardest_bound
from fbtool.sim import check, simulate

FAINT_LOOP = np.array([[1, 0.2, 0.5], [0, 0.01, 0], [0, 0.05, 1]])
WEAK = np.array([[0, 0.3, 0], [0, 0, 0.05], [1, 0, 0.3]])
APPLES = np.array([[0.3, 0.3], [0, 1e-6]])
LOOPED = np.maximum(np.roll(np.eye(12), 1, axis=1) * 0.6, np.eye(12) * 0.3)


class Recorder:
    """A plug-in that holds action 0 for `hold` rounds at a time."""

    shown = []  # noqa: RUF012

    def __init__(self, game, rng, hold):
        self.hold = int(hold)

    def act(self):
        return 0, self.hold

    def observe(self, losses):
        self.shown.append(losses)


@pytest.mark.parametrize("hold", [1, 4])
def test_a_hold_sees_an_edge_with_its_chance_and_the_mean_of_the_rounds_seen(hold):
    Recorder.shown.clear()
    table = np.tile([[0.0], [0.2], [0.4], [1.0]], (1000, 3))
    simulate(FAINT_LOOP, Recorder, losses=table, tuning={"hold": hold}, runs=1, jobs=1)
    shown = Recorder.shown
    assert len(shown) == 4000 // hold
    for node, chance in enumerate(1 - (1 - FAINT_LOOP[0]) ** hold):
        values = [one[node] for one in shown if node in one]
        assert len(values) / len(shown) == pytest.approx(chance, abs=2 / len(shown) ** 0.5)
        assert np.mean(values) == pytest.approx(0.4, abs=1.6 / len(values) ** 0.5)


def test_the_edges_do_not_disturb_the_learners_or_the_losses_stream():
    def regrets(matrix):
        (one,) = simulate(matrix, "exp3", horizon=300, runs=3, seed=1).simulations
        return one.regret

    assert regrets(np.maximum(np.eye(3), 0.3)) == regrets(np.maximum(np.eye(3), 0.7))


def play(agent, matrix, means, rounds, rng):
    for _ in range(rounds):
        action = int(agent.act())
        arrived = np.flatnonzero(rng.random(len(matrix)) < matrix[action])
        agent.observe({node: float(rng.random() < means[node]) for node in arrived.tolist()})


@pytest.mark.parametrize("name", ["centred", "guarded", "exp3g", "batched-centred"])
@pytest.mark.parametrize("matrix", [WEAK, LOOPED], ids=["weak", "looped"])
def test_the_chances_that_a_learner_divides_by_count_the_probabilities(name, matrix):
    from fbtool.learners.records import CHANCE

    batch = 3 if name.startswith("batched") else 1
    agent = fbtool.learner(matrix, name, horizon=3000, **({"tau": batch} if batch > 1 else {}))
    rng = np.random.default_rng(0)
    for _ in range(20):
        play(agent, matrix, np.linspace(0.2, 0.8, len(matrix)), 2 * batch, rng)
        decision = agent.decide()
        played = np.array([agent.probabilities.get(label, 0) for label in agent.graph.labels])
        notes = agent._state.read(lambda state: next(iter(state.progress.holds.values())).notes)
        seen = [*map(int, decision.sees)]
        expected = (played @ (1 - (1 - matrix) ** batch))[seen]
        assert list(notes[CHANCE : CHANCE + 2 * len(seen) : 2]) == pytest.approx(expected)
        agent.drop()
        play(agent, matrix, np.zeros(len(matrix)), batch - 1, rng)


def test_the_agent_takes_what_arrived_logs_its_chance_and_is_saved(tmp_path):
    log, means = tmp_path / "log.csv", [0.7, 0.2, 0.5]
    agent = fbtool.learner(FAINT_LOOP, horizon=3000, log=log, seed=0)
    rng, expected = np.random.default_rng(0), []
    for _ in range(3000):
        action = int(agent.act())
        played = np.array([agent.probabilities.get(label, 0) for label in agent.graph.labels])
        arrived = np.flatnonzero(rng.random(3) < FAINT_LOOP[action]).tolist()
        agent.observe({node: float(rng.random() < means[node]) for node in arrived})
        expected += [(node, played @ FAINT_LOOP[:, node]) for node in arrived]
    rows = [row for row in csv.DictReader(log.read_text().splitlines()) if row["node"]]
    logged = [(int(row["node"]), float(row["chance"])) for row in rows]
    assert np.array(logged) == pytest.approx(np.array(expected), rel=1e-9)
    for node, mean in enumerate(means):
        value = fbtool.evaluate(FAINT_LOOP, log).actions[str(node)]
        assert value.low < mean < value.high
    agent = fbtool.learner(FAINT_LOOP, "constant")
    assert agent.act() == "0"
    with pytest.raises(fbtool.FbtoolError, match="loss of 0 is missing"):
        agent.observe({1: 0.5})
    agent = fbtool.learner(FAINT_LOOP, horizon=3000)
    play(agent, FAINT_LOOP, means, 50, np.random.default_rng(0))
    agent.save(tmp_path / "agent.json")
    twin = fbtool.load_learner(tmp_path / "agent.json")
    for one in (agent, twin):
        play(one, FAINT_LOOP, means, 50, np.random.default_rng(1))
    assert twin.probabilities == agent.probabilities
    assert twin.guarantee == agent.guarantee


def test_baselines_say_why_they_cannot_run_and_claim_no_theorem_for_sure_edges():
    result = simulate(np.maximum(np.eye(2), 0.5), "all", horizon=60, runs=1)
    assert "uncertain" in result.skipped["hedge"]
    bounded = {one.learner for one in result.simulations if one.bound is not None}
    derived = {"centred", "guarded", "batched-centred", "batched-guarded", "robust"}
    assert bounded == derived | {"per-node-rates", "exp3", "tsallis-inf"}
    assert "only sometimes" in fbtool.sim.why_not("exp3", np.eye(2) / 2)


@pytest.mark.parametrize("name", ["tsallis-inf", "exp3-ix", "robust", "ts-n"])
def test_a_decision_can_be_dropped(name):
    agent = fbtool.learner(np.maximum(np.eye(3), 0.5), name, horizon=100)
    agent.act()
    agent.drop()
    assert agent.act() in agent.graph.labels


def random_matrices(count):
    rng = np.random.default_rng(0)
    for size in rng.integers(2, 7, count):
        matrix = rng.choice([0, 0.01, 0.05, 0.3, 1], (size, size))
        matrix[0, ~matrix.any(axis=0)] = 0.05
        yield matrix


GRAPHS = [FAINT_LOOP, WEAK, APPLES, LOOPED, *random_matrices(6)]


@pytest.mark.slow
@pytest.mark.parametrize("matrix", GRAPHS)
def test_no_learner_is_under_the_lower_bound_on_the_hardest_losses(matrix):
    least = hardest_bound(fbtool.analyze(matrix).structure, 20_000).value
    learners = ["centred", "guarded", "ts-n", "follow-the-leader", "exp3g", "constant"]
    result = simulate(matrix, learners, horizon=20_000, losses="hardest", runs=120)
    for one in result.simulations:
        assert one.regret.final.mean + 3 * one.regret.final.stderr >= least, one.label


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learners", "game"),
    [
        (["centred", "guarded", "robust", "per-node-rates"], {}),
        (["centred", "guarded"], {"delay": 20}),
        (["batched-centred", "batched-guarded"], {"adversary": "switching"}),
        (["batched-centred", "batched-guarded"], {"adversary": "bounded-memory"}),
        (["probing-hedge"], {"adversary": "memory-1", "feedback": "one-step"}),
    ],
)
def test_no_learner_is_above_its_guarantee(learners, game):
    for matrix in GRAPHS:
        for losses in ("hardest", "gap:0.03", "change:0.3", "lure:0.3"):
            result = simulate(matrix, learners, horizon=50_000, losses=losses, runs=8, **game)
            for one in result.simulations:
                assert one.regret.final.mean - 3 * one.regret.final.stderr <= one.bound, one.label


@pytest.mark.slow
@pytest.mark.parametrize("matrix", [WEAK, np.eye(5) / 4])
def test_a_check_tests_the_bounds_that_count_the_probabilities(matrix):
    result = check(matrix, effort=0.3)
    assert not result.refuted
    assert "table1" not in {one.claim for one in result.checks}
