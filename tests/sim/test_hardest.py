"""The losses of the best oblivious lower bound, as the simulator plays them."""

import itertools

import numpy as np
import pytest

import fbtool
from fbtool.learners.algorithms import LEARNERS
from fbtool.sim import simulate
from fbtool.sim.environments.hard_losses import hardest

GRAPHS = [("full-information", 3), ("bandit", 8), ("cycle", 3), ("revealing-action", 4)]


def oblivious_bound(graph, horizon):
    return fbtool.analyze(graph, horizon=horizon).bounds.best("oblivious", "lower")


def stretches(source, actions, ends, rng):
    """Every node's loss in each stretch."""
    nodes, sums = np.arange(actions), np.zeros(actions)
    for start, end in itertools.pairwise((0, *ends)):
        assert source.reveal(start, end - start, 0, nodes, sums, rng)[0] == end - start
        yield sums.copy()


@pytest.mark.parametrize("actions", [2, 3, 4, 5, 7])
def test_tied_coins_are_fair_and_lead_by_the_bound(actions):
    found, rng = fbtool.analyze(np.ones((actions, actions)), horizon=12), np.random.default_rng(0)
    instance = hardest(found.structure, 12)
    totals = np.array(
        [
            sum(stretches(instance.start(actions, 12, 0), actions, (1, 4, 12), rng))
            for _ in range(1500)
        ]
    )
    assert totals.mean(axis=0) == pytest.approx(6, abs=0.2)
    lead = 6 - totals.min(axis=1)
    assert abs(lead.mean() - oblivious_bound(found, 12).value) < 4 * lead.std() / np.sqrt(len(lead))


def test_no_two_exclusive_candidates_lose_in_one_round():
    found = fbtool.analyze(fbtool.generate("revealing-action", 4), horizon=300)
    assert oblivious_bound(found, 300).certificate["exclusive"]
    instance = hardest(found.structure, 300)
    rounds = stretches(instance.start(4, 300, 0), 4, range(1, 301), np.random.default_rng(0))
    assert np.array(list(rounds))[:, instance.candidates].sum(axis=1).max() == 1


@pytest.mark.parametrize(("family", "size"), [("revealing-action", 4), ("cycle", 3), ("bandit", 9)])
def test_each_stage_has_the_certificates_means(family, size):
    horizon, rng = 10**12, np.random.default_rng(0)
    found = fbtool.analyze(fbtool.generate(family, size), horizon=horizon)
    c, instance = oblivious_bound(found, horizon).certificate, hardest(found.structure, horizon)
    source, ends = instance.start(size, horizon, 1), [stage["end"] for stage in c["stages"]]
    losses = np.array(list(stretches(source, size, ends, rng)))
    best = losses.sum(axis=0).argmin()
    for stage, lost, rounds in zip(c["stages"], losses, np.diff([0, *ends]), strict=True):
        means = np.ones(size)
        means[instance.candidates] = stage["high"]
        means[best] = stage["low"]
        means[found.graph.indices([c["safe"]] if c["safe"] else [])] = stage["safe_loss"]
        assert np.abs(lost - rounds * means).max() <= 2.5 * np.sqrt(rounds)
    paid, _, least = source.settle(horizon, rng)
    assert (paid, least) == (losses[:, 0].sum(), losses[:, best].sum())


@pytest.mark.parametrize(("family", "size"), [("cycle", 3), ("cycle", 6), ("loopy-star", 25)])
def test_each_world_comes_up_in_its_share_of_the_turns(family, size):
    found = fbtool.analyze(fbtool.generate(family, size), horizon=10**5)
    c, instance = oblivious_bound(found, 10**5).certificate, hardest(found.structure, 10**5)
    sources = [instance.start(size, 10**5, 2**39 + turn) for turn in range(1500)]
    candidates = np.array(
        [s.process.levels[0] if c["exclusive"] else s.means[instance.candidates] for s in sources]
    )
    first = c["stages"][0]
    share = (1 - c["safe_weight"]) / len(c["candidates"])
    assert (candidates == first["low"]).mean(axis=0) == pytest.approx(share, abs=0.003)


def suited(graph):
    for name in LEARNERS:
        try:
            fbtool.learner(graph, name, horizon=10)
        except fbtool.FbtoolError:
            continue
        yield name


@pytest.mark.parametrize(
    ("family", "size", "horizon", "runs"),
    [
        ("cycle", 3, 24, 40),
        ("full-information", 3, 6, 40),
        *(pytest.param(*graph, 20_000, 400, marks=pytest.mark.slow) for graph in GRAPHS),
    ],
)
def test_no_learner_is_under_the_bound(family, size, horizon, runs):
    found = fbtool.analyze(fbtool.generate(family, size), horizon=horizon)
    names = list(suited(found))
    result = simulate(found, names, losses="hardest", runs=runs, jobs=1)
    assert len(result.simulations) >= 4
    assert result.losses == "hardest"
    bound = oblivious_bound(found, horizon).value
    for one in result.simulations:
        assert one.regret.means[-1] + 4 * one.regret.stderrs[-1] >= bound, one.learner


def test_the_hardest_losses_take_no_candidates():
    with pytest.raises(fbtool.FbtoolError, match="their own candidates"):
        simulate(np.eye(3), losses="hardest", candidates=["0", "1"], horizon=10)
