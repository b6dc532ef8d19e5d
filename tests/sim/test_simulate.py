"""`simulate` as a caller uses it, and the contract that every learner keeps."""

import tracemalloc

import numpy as np
import pytest

import fbtool
from fbtool import Budget, FbtoolError, sim
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.problem import problem_for
from fbtool.sim import loop
from fbtool.sim.environments.hard_losses import instance_from
from fbtool.sim.execution.jobs import Job, Run, play_job

GRAPHS = {
    "full": fbtool.generate("full-information", 3),
    "bandit": fbtool.generate("bandit", 3),
    "apple": fbtool.generate("apple-tasting", 2),
    "revealing": fbtool.generate("revealing-action", 3),
    "cycle": fbtool.generate("cycle", 3),
    "unobservable": fbtool.FeedbackGraph.from_matrix([[1, 0], [1, 0]]),
    "trivial": fbtool.generate("bandit", 1),
}
ANALYSES = {name: fbtool.analyze(graph) for name, graph in GRAPHS.items()}
COLUMNS = ("oblivious", "switching", "memory-1", "bounded-memory")


@pytest.mark.parametrize("learner", sim.learner_names())
def test_contract(learner):
    """A learner says why it cannot run, or else is repeatable and keeps its guarantee."""
    ran = 0
    for analysis in ANALYSES.values():
        if reason := sim.why_not(learner, analysis):
            with pytest.raises(FbtoolError, match="cannot run") as refusal:
                sim.simulate(analysis, learner)
            assert reason in str(refusal.value)
            continue
        for column in COLUMNS:
            first, second = (
                sim.simulate(analysis, learner, adversary=column, horizon=40, runs=2, jobs=jobs)
                for jobs in (1, 2)
            )
            (one,) = first.simulations
            assert first == second
            assert first.complete
            assert (one.runs, one.regret.rounds[-1]) == (2, 40)
            assert all(s < t for s, t in zip(one.switches.means, one.switches.rounds, strict=True))
            assert all(
                abs(r) <= 2 * t for r, t in zip(one.regret.means, one.regret.rounds, strict=True)
            )
            assert one.feedback == ("counterfactual" if "memory" in column else "oblivious")
            assert one.bound is None or first.regret.mean < one.bound + 3 * first.regret.stderr
            ran += 1
    assert ran


@pytest.mark.parametrize("learner", sorted(set(sim.learner_names()) - {"uniform", "constant"}))
def test_contract_no_learner_ignores_a_much_better_action(learner):
    analysis = ANALYSES["apple" if learner == "comparison-probing" else "full"]
    losses = np.ones((1500, analysis.graph.node_count))
    losses[:, -1] = 0
    tau = {"batch": 3} if learner == "batched-exp3g" else {}
    curve = sim.simulate(analysis, learner, losses=losses, runs=4, **tau).simulations[0].regret
    late = (curve.means[-1] - curve.means[curve.rounds.index(750)]) / 750
    if learner in BLIND:
        assert late == pytest.approx(BLIND[learner], abs=0.03)
    else:
        assert late < 1 / 4


BLIND = {"uniform": 2 / 3, "constant": 1}


def test_correction_1_one_step_feedback_teaches_mini_batches_nothing():
    def regret(learner, feedback):
        game = {"adversary": "memory-1", "losses": "gap:0.5", "horizon": 10**7, "runs": 4}
        result = sim.simulate(ANALYSES["full"], learner, feedback=feedback, **game)
        assert result.simulations[0].feedback == feedback
        return result.regret.mean / 10**7

    assert regret("batched-exp3g", "one-step") > 0.2
    assert regret("batched-exp3g", "counterfactual") < 0.02
    assert regret("probing-hedge", "one-step") < 0.02


def test_correction_3_exploration_sees_the_node_that_delta_misses():
    # Only 0 sees the weak nodes 1 and 2, and it does not see itself.
    analysis = fbtool.analyze([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    problem = problem_for(analysis, "oblivious", None)
    plan = LEARNERS["exp3g"].tuned(problem, 1000)
    learner = plan.prepare(problem.game(1000), plan)(None)
    assert analysis.delta.witness == ("0",)
    assert learner.exploration.shown.min() >= plan.parameters["g"] / 2


def test_correction_4_a_query_costs_two_switches():
    losses, chance = np.tile([1.0, 0.0, 0.0], (2000, 1)), 0.05
    result = sim.simulate(
        ANALYSES["revealing"], "lazy-revealing", losses=losses, exploration=chance, rate=5, runs=12
    )
    assert result.switches.mean == pytest.approx(2 * chance * (1 - chance) * 2000, rel=0.12)


@pytest.mark.parametrize(
    ("graph", "learner", "column"),
    [
        ("cycle", LEARNERS["lazy-exploration"], "switching"),
        ("full", LEARNERS["dartboard"], "switching"),
        ("revealing", LEARNERS["lazy-revealing"], "switching"),
        ("full", LEARNERS["batched-exp3g"], "bounded-memory"),
    ],
)
def test_the_smoothed_regret_has_the_true_mean(graph, learner, column):
    problem = problem_for(ANALYSES[graph], column, None)
    runs = (Run(instance_from("change:0.3", problem.structure, 2000, None, print), 0),) * 1500
    plan = learner.tuned(problem, 2000)
    true, smoothed = (
        play_job(Job(f"{on}", 0, problem.game(2000), plan, runs, (2000,), "compiled", on))[
            :, 0, loop.REGRET
        ]
        for on in (False, True)
    )
    assert abs(true.mean() - smoothed.mean()) < 4 * np.sqrt((true.var() + smoothed.var()) / 1500)
    assert smoothed.var() < true.var()


def test_a_learners_numbers_do_not_depend_on_its_company():
    game = {"horizon": 100, "runs": 3}
    together = sim.simulate(ANALYSES["full"], ["hedge", "exp3g"], **game)
    assert together.simulations[1] == sim.simulate(ANALYSES["full"], "exp3g", **game).simulations[0]
    assert together.regret != sim.simulate(ANALYSES["full"], "hedge", seed=1, **game).regret


def test_an_override_applies_where_it_can_and_drops_the_guarantee():
    result = sim.simulate(ANALYSES["full"], ["hedge", "batched-exp3g"], batch=7, horizon=70, runs=2)
    hedge, batched = result.simulations
    assert hedge.bound == pytest.approx(np.sqrt(70 * np.log(3) / 2))
    assert (batched.bound, batched.tuning["tau"]) == (None, 7)
    assert batched.tuning["g"] == pytest.approx(1 / np.sqrt(10))


def test_candidates_lift_a_table():
    losses = np.tile([0.0, 0.5, 0.75], (64, 1))
    game = {"rate": 1e-9, "runs": 60, "losses": losses}
    result = sim.simulate(ANALYSES["full"], "hedge", candidates=["1", "2"], **game)
    assert result.regret.mean == pytest.approx(64 * (0.5 + 0 + 0.25) / 3, rel=0.06)
    assert losses[0, 0] == 0


def test_memory_does_not_grow_with_the_horizon():
    def peak(horizon):
        tracemalloc.start()
        sim.simulate(ANALYSES["bandit"], horizon=horizon, runs=1)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    sim.simulate(ANALYSES["bandit"], horizon=10**5, runs=1)
    assert peak(10**7) < peak(10**5) + 100_000


def test_cancelling_returns_the_curve_so_far():
    budget = Budget()

    def progress(fraction, partial):
        if partial.simulations[0].regret.rounds:
            budget.cancel()

    result = sim.simulate(ANALYSES["bandit"], horizon=10**15, budget=budget, progress=progress)
    assert not result.complete
    assert 0 < result.simulations[0].regret.rounds[-1] < 10**15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": "exp4"}, "no learner exp4"),
        ({"learner": ["hedge", "hedge"]}, "no name twice"),
        ({"learner": object()}, "a learner is a name"),
        ({"adversary": "nasty"}, "no adversary nasty"),
        ({"feedback": "full"}, "one-step or counterfactual"),
        ({"losses": "gap:0.7"}, "from 0 to 0.5"),
        ({"losses": "gap:nan"}, "from 0 to 0.5"),
        ({"losses": "gaps"}, "no file gaps"),
        ({"losses": [[0, 1]]}, "3 columns"),
        ({"losses": [[0, 1, np.nan]]}, "loss of 2 is missing"),
        ({"losses": [[0, 1, 1]], "horizon": 2}, "ends at round 1"),
        ({"candidates": ["0", "0"]}, "different nodes"),
        ({"batch": 4}, "no batch size to set in guarded"),
        ({"learner": "batched-exp3g", "batch": 11, "horizon": 10}, "from 1 to 10"),
        ({"learner": "probing-hedge", "batch": 2, "adversary": "memory-1"}, "at least 6"),
        ({"rate": -1}, "learning rate"),
        ({"exploration": 2}, "exploration rate"),
        ({"runs": 0}, "number of runs"),
        ({"seed": -1}, "seed"),
        ({"jobs": 0}, "number of jobs"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(FbtoolError, match=message):
        sim.simulate(ANALYSES["full"], **options)
