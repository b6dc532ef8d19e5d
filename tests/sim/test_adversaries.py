"""The loop and the adversaries against their round-by-round definitions."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fbtool.learners.draws import binomial, failures, hazard_of
from fbtool.sim import loop
from fbtool.sim.environments.adversary import adversary_over
from fbtool.sim.environments.instances import (
    ChangingGap,
    Gap,
    HiddenGap,
    RandomWalk,
    mean_least_losses,
)
from sim import reference
from sim.helpers import Script, largest_z, rows, run
from strategies import matrices


def by_round(holds):
    return [action for action, rounds in holds for _ in range(rounds)]


def summed_by_hold(sights, holds):
    ends = list(itertools.accumulate(rounds for _, rounds in holds))
    parts = [sights[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return [{node: sum(seen[node] for seen in part) for node in part[0]} for part in parts]


@pytest.mark.parametrize(
    ("cost", "memory", "feedback"),
    [(0, 0, "oblivious"), (2.5, 0, "oblivious")]
    + [(0, m, feedback) for m in (1, 2, 5) for feedback in ("one-step", "counterfactual")],
)
@given(matrix=matrices(2, 4), seed=st.integers(0, 2**32))
def test_holds_match_the_definition_exactly(cost, memory, feedback, matrix, seed):
    rng = np.random.default_rng(seed)
    holds = [(int(rng.integers(len(matrix))), int(rng.choice([1, 1, 2, 3, 8]))) for _ in range(14)]
    actions = by_round(holds)
    losses = rng.integers(0, 9, (len(actions), len(matrix))) / 8
    stops = sorted({*rng.integers(1, len(actions), 4).tolist(), len(actions)})
    f = {0: reference.oblivious(losses, cost), 1: reference.theorem_3(losses)}.get(
        memory, reference.with_memory(losses, memory)
    )
    _, sights, regrets = reference.play(
        reference.scripted(actions), matrix, f, len(actions), feedback
    )

    script = Script(holds)
    adversary = adversary_over(rows(losses), cost, memory, feedback == "one-step")
    records = run(script, adversary, matrix, stops, allowance=50)

    assert script.sights == summed_by_hold(sights, holds)
    assert records[:, loop.REGRET].tolist() == [regrets[stop - 1] for stop in stops]
    assert records[:, loop.SWITCHES].tolist() == [reference.switches(actions[:n]) for n in stops]


@pytest.mark.parametrize("turn", [0, 1])
def test_the_walk_is_algorithm_5_lifted(turn):
    holds = [(0, 1), (2, 1500), (1, 7), (0, 40)]
    horizon, matrix = len(by_round(holds)), np.ones((3, 3), bool)
    noise = np.random.default_rng(5).standard_normal(horizon)
    losses = np.insert(reference.random_walk(horizon, noise, 1 if turn else -1), 1, 1.0, axis=1)
    learner = reference.scripted(by_round(holds))
    _, sights, regrets = reference.play(learner, matrix, reference.oblivious(losses), horizon)

    script, source = Script(holds), RandomWalk(np.array([0, 2])).start(3, horizon, turn)
    records = run(script, adversary_over(source), matrix, [900, horizon], np.random.default_rng(5))

    assert script.sights == [pytest.approx(seen) for seen in summed_by_hold(sights, holds)]
    assert records[:, loop.REGRET] == pytest.approx([regrets[899], regrets[-1]])


def test_the_walk_on_more_arms_hides_dekels_gap_on_one():
    script, source = Script([(0, 1000)]), RandomWalk(np.arange(4)).start(4, 1000, turn=6)
    run(script, adversary_over(source), np.ones((4, 4)), [1000])
    gap = (4 / 1000) ** (1 / 3) / (9 * math.log2(1000))
    sums = np.array(list(script.sights[0].values()))
    assert sums[0] - sums == pytest.approx([0, 0, 1000 * gap, 0])


EARLY, LATE = [0.3, 0.5, 1.0], [0.5, 0.3, 1.0]


@pytest.mark.parametrize(
    ("instance", "means"),
    [
        (Gap(np.array([0, 1]), 0.2), [EARLY] * 24),
        (ChangingGap(np.array([0, 1]), 0.2), [EARLY] * 8 + [LATE] * 16),
        (HiddenGap(np.array([1, 0]), 0.2), [LATE] * 24),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_coins_drawn_by_holds_have_the_joint_law_of_a_full_table(instance, means):
    matrix = np.array([[1, 1, 0], [0, 0, 1], [1, 0, 0]], bool)
    holds, rng = [(0, 5), (1, 6), (2, 1), (0, 3), (1, 9)], np.random.default_rng(1)

    def features(sights, regrets):
        values = np.array([*regrets, sights[0][0], sights[0][1], sights[2][0], sights[3][1]])
        return np.outer([1, *values], [1, *values]).ravel()

    ours, theirs, smoothed = [], [], []
    for _ in range(1500):
        script, source = Script(holds), instance.start(3, 24, 0)
        records = run(script, adversary_over(source), matrix, [10, 24], rng)
        ours.append(features(script.sights, records[:, loop.REGRET]))
        least = mean_least_losses([(instance, 0)], 3, 24, rng)[0]
        smoothed.append(records[-1, loop.SMOOTHED_LOSS] - least)
        f = reference.oblivious(1.0 * (rng.random((24, 3)) < means))
        _, sights, regrets = reference.play(reference.scripted(by_round(holds)), matrix, f, 24)
        theirs.append(features(summed_by_hold(sights, holds), [regrets[9], regrets[23]]))
    assert largest_z(ours, theirs) < 4
    assert largest_z(smoothed, np.array(theirs)[:, 2]) < 4


@pytest.mark.parametrize(
    ("trials", "chance"), [(2, 0.5), (7, 0.3), (53, 0.5), (120, 0.91), (900, 0.4)]
)
def test_binomial_follows_its_distribution(trials, chance):
    rng, count = np.random.default_rng(2), 8000
    drawn = np.bincount([binomial(trials, chance, rng) for _ in range(count)], minlength=trials + 1)
    exact = [
        math.comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)
    ]
    # The Dvoretzky–Kiefer–Wolfowitz inequality gives this a chance of under 1 in 1000 to fail.
    assert np.abs(np.cumsum(drawn / count - exact)).max() < 2 / math.sqrt(count)


def test_failures_are_geometric():
    rng = np.random.default_rng(3)
    drawn = np.array([failures(hazard_of(0.25), rng) for _ in range(8000)])
    assert [(drawn >= k).mean() for k in range(6)] == pytest.approx(0.75 ** np.arange(6), abs=0.022)
    assert failures(hazard_of(1), rng) == 0
    assert failures(hazard_of(0), rng) > 10**18
