"""The learners against their round-by-round definitions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool.graph import FeedbackGraph
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.game import Game, LearnerPlan
from fbtool.learners.problem import problem_for
from fbtool.learners.weights import equal_weights
from fbtool.sim import loop, reduced
from fbtool.sim.delay import with_feedback
from fbtool.sim.environments.adversary import adversary_over
from fbtool.structure.node_rates import node_rates
from learners import papers
from sim import reference
from sim.helpers import Recorder, largest_z, rows, run
from strategies import matrices

T = 26
FULL = np.ones((3, 3), bool)
WEAK = np.array([[0, 1, 1], [1, 0, 0], [0, 1, 0]], bool)
REVEALING = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]], bool)
ONE_WAY = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 1]], bool)
APPLE = np.array([[0, 0], [1, 1]], bool)
# Each action is best for a while, so that the timing of every update shows.
LOSSES = np.random.default_rng(0).random((T, 3)) * 0.4 + 0.6 * (
    np.arange(T)[:, None] // 9 != [0, 1, 2]
)


def started(learner, matrix, parameters, exploration=(), memory=0, horizon=T):
    graph = FeedbackGraph.from_matrix(matrix)
    game = Game(graph, horizon, memory, dominating_set=tuple(exploration))
    start = learner.prepare(
        game, LearnerPlan(learner.prepare, parameters, np.array(exploration, int))
    )
    return lambda rng: with_feedback(start(rng), game)


CASES = {
    "exp3g": (
        WEAK,
        {"eta": 0.3, "g": 0.3},
        [0, 1],
        lambda r: reference.exp3g(WEAK, r, 0.3, 0.3, [0, 1]),
    ),
    "batched-exp3g": (
        WEAK,
        {"eta": 0.8, "g": 0.2, "tau": 4},
        [0, 1],
        lambda r: reference.batched(reference.exp3g(WEAK, r, 0.8, 0.2, [0, 1]), T, 4),
    ),
    "lazy-revealing": (
        REVEALING,
        {"eta": 0.5, "epsilon": 0.3},
        [1],
        lambda r: reference.lazy_forecaster(3, r, 0.5, 0.3, 1),
    ),
    "label-efficient": (
        FULL,
        {"eta": 0.5, "epsilon": 0.3},
        [],
        lambda r: reference.lazy_forecaster(3, r, 0.5, 0.3),
    ),
    "hedge": (FULL, {"eta": 0.5}, [], lambda r: reference.hedge(3, r, 0.5)),
    "dartboard": (FULL, {"eta": 0.5}, [], lambda r: reference.dartboard(3, r, 0.5)),
    "coupled-hedge": (FULL, {"eta": 0.5}, [], lambda r: reference.coupled_hedge(3, r, 0.5)),
    "probing-hedge sticky": (
        WEAK,
        {"eta": 1.0, "tau": 6, "sticky": 1},
        [0, 1],
        lambda r: reference.sticky_probes(WEAK, r, 1.0, 6, [0, 1], T),
    ),
    "probing-hedge wrapped with memory": (
        WEAK,
        {"eta": 2.0, "tau": 9, "wrap": 1},
        [],
        lambda r: reference.wrapped_probes(WEAK, r, 2.0, 9, 1, T),
    ),
    "lazy-leader": (FULL, {"epsilon": 0.3}, [], lambda r: reference.lazy_leader(3, r, 0.3)),
    "lazy-exploration": (
        WEAK,
        {"eta": 0.3, "kappa": 0.4},
        [0, 1, 2],
        lambda r: reference.lazy_exploration(WEAK, r, 0.3, 0.4, [0, 1, 2]),
    ),
    "comparison-probing": (
        APPLE,
        {"epsilon": 0.15},
        [1],
        lambda r: reference.comparison_probing(r, 0.15, [1, 0]),
    ),
    "comparison-probing on a chain": (
        np.array([[1, 1, 0], [0, 0, 0], [1, 1, 1]], bool),
        {"epsilon": 0.15},
        [],
        lambda r: reference.comparison_probing(r, 0.15, [2, 0, 1]),
    ),
    "per-node-rates": (
        WEAK,
        {"eta": 0.8, "g": 0.3},
        [0, 1],
        lambda r: reference.per_node_rates(
            WEAK, r, 0.8, 0.3, [0.5, 0.5, 0], node_rates(FeedbackGraph.from_matrix(WEAK), T)
        ),
    ),
    "robust": (
        WEAK,
        {"eta": 0.4, "g": 0.3},
        [0, 1],
        lambda r: reference.robust(WEAK, r, 0.4, 0.3, [0.5, 0.5, 0]),
    ),
    "centred": (
        WEAK,
        {"eta": 0.4, "g": 0.3},
        [0, 1],
        lambda r: reference.centred(WEAK, r, 0.4, 0.3, [0.5, 0.5, 0]),
    ),
    "batched-centred": (
        WEAK,
        {"eta": 0.8, "g": 0.2, "tau": 4},
        [0, 1],
        lambda r: reference.batched(reference.centred(WEAK, r, 0.8, 0.2, [0.5, 0.5, 0]), T, 4),
    ),
    "batched-centred with memory": (
        FULL,
        {"eta": 0.8, "g": 0, "tau": 4},
        [],
        lambda r: reference.on_own_loss(reference.centred(np.eye(3), r, 0.8), 4, 1),
    ),
    "probing-hedge": (
        WEAK,
        {"eta": 2.0, "tau": 6},
        [0, 1],
        lambda r: reference.dominating_probes(WEAK, r, 2.0, 6, [0, 1], T),
    ),
    "ts-n": (ONE_WAY, {}, [], lambda r: papers.thompson(ONE_WAY, r)),
    "ts-maxn": (ONE_WAY, {}, [], lambda r: papers.thompson(ONE_WAY, r, maxn=True)),
    "probing-hedge with memory": (
        WEAK,
        {"eta": 2.0, "tau": 8},
        [],
        lambda r: reference.probing_hedge(WEAK, r, 2.0, 8, 1, T),
    ),
}


def features(actions, count):
    """Which action each round plays, and whether it is a switch."""
    return np.concatenate((np.eye(count)[actions].ravel(), np.diff(actions) != 0))


@pytest.mark.parametrize("name", CASES)
def test_plays_as_its_definition_does_in_distribution(name):
    matrix, parameters, exploration, transcription = CASES[name]
    count, memory = len(matrix), int(name.endswith("with memory"))
    graph, losses = FeedbackGraph.from_matrix(matrix), LOSSES[:, :count].copy()
    start = started(LEARNERS[name.split()[0]], matrix, parameters, exploration, memory)
    f = reference.theorem_3(losses) if memory else reference.oblivious(losses)
    feedback = "one-step" if memory else "oblivious"
    rng, ours, theirs = np.random.default_rng(7), [], []
    for _ in range(800):
        recorder = Recorder(start(rng))
        run(recorder, adversary_over(rows(losses), 0, memory, True), graph, [T], rng)
        ours.append(features(recorder.actions(T), count))
        theirs.append(
            features(reference.play(transcription(rng), matrix, f, T, feedback)[0], count)
        )
    assert largest_z(ours, theirs) < 4.5


def test_every_built_in_learner_has_a_transcription():
    guarded = {"guarded", "batched-guarded"}  # Their account is in learners/test_guarded.py.
    assert {name.split()[0] for name in CASES} | set(papers.EXACT) | guarded == set(LEARNERS)


@pytest.mark.parametrize(("size", "density"), [(5, 0.4), (30, 0.6), (70, 0.5), (70, 1.0)])
def test_exp3g_updates_its_weights_exactly_as_algorithm_3(size, density):
    rng = np.random.default_rng(size)
    matrix = (rng.random((size, size)) < density) | np.eye(size, dtype=bool)
    losses, eta, g = rng.random((40, size)) * (rng.random((40, size)) < 0.7), 0.05, 0.1
    learner = started(LEARNERS["exp3g"], matrix, {"eta": eta, "g": g}, [0, 3], horizon=40)(rng)
    recorder = Recorder(learner)
    run(recorder, adversary_over(rows(losses)), matrix, [40])

    q = np.full(size, 1 / size)
    for action, row in zip(recorder.actions(40), losses, strict=True):
        p = (1 - g) * q + g * np.isin(np.arange(size), [0, 3]) / 2
        q = q * np.exp(-eta * row * matrix[action] / (p @ matrix))
        q /= q.sum()
    assert learner.weights.shares() == pytest.approx(q, rel=1e-10)


def test_draws_follow_the_weights_between_rebuilds():
    weights, rng = equal_weights(4), np.random.default_rng(0)
    weights.lower(1, 2.0)
    weights.tidy()
    weights.lower(2, 0.3)
    weights.tidy()
    assert weights.total[0] < weights.marks[-1]
    shares = np.bincount([weights.draw(rng) for _ in range(20_000)]) / 20_000
    exact = np.exp([0, -2, -0.3, 0])
    assert shares == pytest.approx(exact / exact.sum(), abs=0.013)


@pytest.mark.parametrize(
    ("learner", "parameters"),
    [(LEARNERS["hedge"], {"eta": 10.0}), (LEARNERS["exp3g"], {"eta": 10.0, "g": 1e-9})],
)
def test_an_action_whose_weight_underflowed_comes_back(learner, parameters):
    losses = np.array([[0.0, 1.0]] * 200 + [[1.0, 0.0]] * 300)  # Behind by exp(−2000).
    matrix, exploration = np.ones((2, 2)), [0, 1] if "g" in parameters else []
    recorder = Recorder(started(learner, matrix, parameters, exploration, horizon=500)(None))
    run(recorder, adversary_over(rows(losses)), matrix, [500])
    assert recorder.actions(500)[5:395].max() == 0
    assert recorder.actions(500)[405:].min() == 1


def test_lazy_exploration_holds_one_action_when_kappa_passes_a_half():
    learner = started(LEARNERS["lazy-exploration"], WEAK, {"eta": 1, "kappa": 0.6}, [0, 1])(None)
    assert run(learner, adversary_over(rows(LOSSES)), WEAK, [T])[0, loop.SWITCHES] == 0


@settings(max_examples=25)
@given(matrix=matrices(3, 5), seed=st.integers(0, 2**32), cost=st.sampled_from([0, 1]))
def test_lemma_10_the_reduction_never_loses_more(matrix, seed, cost):
    analysis, rng = fbtool.analyze(matrix), np.random.default_rng(seed)
    subgraphs = list(fbtool.preserving_subgraphs(matrix))
    labels = subgraphs[rng.integers(len(subgraphs))].graph.labels
    subgraph, follower = reduced("batched-exp3g", analysis, labels)
    members, stops = analysis.graph.indices(labels), list(range(1, 41))
    losses, lifted = rng.random((40, len(members))), np.ones((40, len(matrix)))
    lifted[:, members] = losses

    def play(learner, graph, table):
        problem = problem_for(graph, "switching", None)
        plan = learner.tuned(problem, 40, eta=0.5)
        recorder = Recorder(plan.prepare(problem.game(40), plan)(None))
        adversary = adversary_over(rows(table), cost)
        records = run(recorder, adversary, graph.graph, stops, np.random.default_rng(seed))
        return recorder.actions(40), np.diff(records[:, loop.SMOOTHED_LOSS], prepend=0), records

    outer, outer_losses, outer_records = play(LEARNERS["batched-exp3g"], analysis, lifted)
    inner, inner_losses, inner_records = play(follower, fbtool.analyze(subgraph), losses)

    observers = fbtool.check_subgraph(matrix, labels).observers
    assert subgraph.labels_of(inner) == tuple(observers.get(str(v), str(v)) for v in outer)
    assert (inner_losses <= outer_losses + 1e-9).all()
    assert (inner_records[:, loop.REGRET] <= outer_records[:, loop.REGRET] + 1e-9).all()


def test_the_reduction_refuses_a_subgraph_that_does_not_preserve():
    with pytest.raises(fbtool.FbtoolError, match="does not preserve"):
        reduced("exp3g", fbtool.generate("loopy-star", 3), ["1", "2"])
