"""Every learner plays the same compiled as interpreted."""

from dataclasses import replace

import numpy as np
import pytest

import fbtool
from fbtool import sim
from fbtool.kernels import running
from fbtool.learners.choosing import learner_from
from fbtool.learners.problem import problem_for
from fbtool.sim import loop, relay
from fbtool.sim.environments.hard_losses import instance_from
from fbtool.sim.execution.jobs import Job, Run, play_job

FULL = fbtool.generate("full-information", 3)
DENSE = fbtool.generate("looped-random", 64, probability=0.5)
GRAPHS = [
    fbtool.analyze(fbtool.generate(family, size))
    for family, size in [
        ("cycle", 3),
        ("looped-cycle", 5),
        ("apple-tasting", 2),
        ("full-information", 3),
    ]
]


def compare_compiled(learner, graph, column, losses, **overrides):
    analysis = graph if isinstance(graph, fbtool.Analysis) else fbtool.analyze(graph, time_limit=1)
    problem = problem_for(analysis, column, "one-step")
    plan = learner_from(learner).tuned(problem, 3000, **overrides)
    runs = (Run(instance_from(losses, analysis.structure, 3000, None, print), 0),) * 2
    job = Job("job", 0, problem.game(3000), plan, runs, (7, 1000, 3000), "interpreted")
    assert play_job(replace(job, mode="compiled")) == pytest.approx(play_job(job), rel=1e-12)


@pytest.mark.parametrize("learner", sim.learner_names())
def test_compiled_code_gives_the_interpreted_numbers(learner):
    graph = next(graph for graph in GRAPHS if not sim.why_not(learner, graph))
    compare_compiled(learner, graph, "switching", "change:0.1")


@pytest.mark.parametrize(
    ("learner", "graph", "column", "overrides"),
    [
        ("batched-exp3g", FULL, "bounded-memory", {"tau": 600}),
        ("batched-exp3g", DENSE, "oblivious", {"tau": 3}),
        ("exp3-set", DENSE, "oblivious", {"eta": 1}),
        ("batched-centred", FULL, "memory-1", {}),
        ("centred", fbtool.generate("looped-cycle", 14), "oblivious", {}),
        ("probing-hedge", GRAPHS[0], "memory-1", {}),
        ("exp3", GRAPHS[1], "oblivious", {"anytime": 1, "eta": 2}),
        ("q-ftrl", GRAPHS[1], "oblivious", {"eta": 0.5}),
        ("exp3-ix", GRAPHS[1], "oblivious", {"eta": 2}),
        ("tsallis-inf", GRAPHS[1], "oblivious", {"plain": 1}),
    ],
)
def test_so_do_the_learners_other_paths(learner, graph, column, overrides):
    compare_compiled(learner, graph, column, "change:0.1", **overrides)


@pytest.mark.slow
@pytest.mark.parametrize("losses", ["gap:0.1", "mrw", np.random.default_rng(0).random((3000, 2))])
@pytest.mark.parametrize("learner", sim.learner_names())
def test_every_learner_compiles_with_every_kind_of_losses(learner, losses):
    compare_compiled(learner, np.ones((2, 2)), "memory-1", losses)


@pytest.mark.slow
def test_the_reduction_compiles():
    subgraph, follower = sim.reduced("exp3g", fbtool.generate("bandit", 3), ["0", "1"])
    compare_compiled(follower, subgraph, "switching", "gap:0.1")


class Cycling:
    def __init__(self, game, rng):
        self.action = 0

    def act(self):
        return self.action

    def observe(self, losses):
        self.action = int(self.action + sum(losses.values())) % 1000


@pytest.mark.parametrize(("learner", "horizon"), [("exp3-ix", 5000), (Cycling, 15_000)])
def test_a_short_game_that_proves_slow_changes_to_machine_code(monkeypatch, learner, horizon):
    """Exp3-IX and the losses visit every node, which a count of the edges seen does not show."""
    ring = fbtool.analyze(fbtool.generate("looped-cycle", 1000), time_limit=1)
    interpreted_rounds = []
    monkeypatch.undo()  # The tests' own setting, which keeps a short game's learner interpreted.

    def play():
        result = sim.simulate(ring, learner, horizon=horizon, runs=1, jobs=1)
        return result.simulations[0].regret.means

    def spy(kernel, arguments, usual=running._interpret):
        interpreted_rounds.append(sum(arguments[2].plays))
        return usual(kernel, arguments)

    with monkeypatch.context() as patch:
        patch.setattr("fbtool.sim.entries._FEW_STEPS", 0)
        compiled_from_the_start = play()
    monkeypatch.setattr(running, "_process", running._Process())
    monkeypatch.setattr(running, "_interpret", spy)
    monkeypatch.setattr(running, "_IMPORT_SECONDS", 0.01)  # So that it is slow on any machine.
    assert play() == compiled_from_the_start
    assert running.is_loaded(loop.advance) and 0 < max(interpreted_rounds) < horizon / 2
    assert running.is_loaded(relay.observe_and_act) == (learner is not Cycling)


def test_a_learner_and_a_kind_of_losses_are_each_compiled_once(monkeypatch):
    monkeypatch.setattr(running, "_process", running._Process())
    for learner in ("exp3g", "ucb-n"):
        for losses in ("gap:0.1", "mrw"):
            compare_compiled(learner, FULL, "oblivious", losses)
    kernels = [variant.kernel for variant in running._process.functions]
    assert (kernels.count(relay.observe_and_act), kernels.count(loop.advance)) == (2, 2)


def test_sure_and_uncertain_graphs_share_a_learners_machine_code(monkeypatch):
    monkeypatch.setattr(running, "_process", running._Process())
    for graph in (np.eye(3), np.maximum(np.eye(3), 0.5)):
        compare_compiled("centred", graph, "oblivious", "gap:0.1")
    kernels = [variant.kernel for variant in running._process.functions]
    assert kernels.count(relay.observe_and_act) == 1


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["batched-guarded", "exp3g", "robust"])
def test_uncertain_edges_are_drawn_alike(learner):
    graph = [[0, 0.3, 0], [0, 0, 0.05], [1, 0, 0.3]]
    compare_compiled(learner, graph, "switching", "change:0.1")
