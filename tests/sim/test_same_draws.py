"""Run r of every learner meets the same losses, and those have the law that they should."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool import sim
from fbtool.learners.compilable import counter
from fbtool.sim import entries, loop
from fbtool.sim.environments import sharing
from fbtool.sim.environments.adversary import adversary_over
from fbtool.sim.environments.coins import coins
from fbtool.sim.environments.instances import Bernoulli, ChangingGap, RandomWalk, Resampled, Tied
from fbtool.sim.environments.loss_processes import ExclusiveCoins
from fbtool.sim.environments.sources import tally
from sim.helpers import Script, largest_z, rows, run
from strategies import matrices

TABLE = np.array([[0, 1, 0.5], [1, 0, 0.25], [0, 1, 0.5], [0.75, 0.75, 0]])
FULL = np.ones((3, 3), bool)
STAGES, ENDS = np.array([[0.2, 1, 0.3], [0.5, 1, 0.1], [0, 1, 0.7]]), np.array([3, 70, 10**6])
SOURCES = {
    "means": lambda rounds: Bernoulli(np.array([0.3, 1, 0.55])).start(3, rounds, 0),
    "flawless": lambda rounds: Bernoulli(np.array([0.1, 0, 1])).start(3, rounds, 0),
    "change": lambda rounds: ChangingGap(np.arange(2), 0.5).start(3, rounds, 0),
    "walk": lambda rounds: RandomWalk(np.arange(2)).start(3, rounds, 0),
    "resampled": lambda rounds: Resampled(TABLE).start(3, rounds, 0),
    "tied": lambda rounds: Tied(np.arange(3)).start(3, rounds, 0),
    "staged": lambda rounds: coins(*STAGES, changes=ENDS[:2]),
    "exclusive": lambda rounds: tally(ExclusiveCoins(STAGES[:, ::2], ENDS, counter()), 3, [0, 2]),
}


def whole_table(source, rounds, rng):
    """The losses as a learner finds them that sees everything, round by round."""
    script = Script([(0, 1)] * rounds)
    run(script, adversary_over(source), FULL, [rounds], rng)
    return np.array([list(sight.values()) for sight in script.sights])


@pytest.mark.parametrize("kind", SOURCES)
@settings(max_examples=12)
@given(matrix=matrices(3, 3), seed=st.integers(0, 2**32))
def test_any_play_on_any_graph_meets_one_table(kind, matrix, seed):
    choices = np.random.default_rng(seed)
    lengths = choices.choice([1, 1, 2, 31, 53, 54], 6).tolist()
    holds, horizon = [(int(choices.integers(3)), length) for length in lengths], sum(lengths)
    stops = sorted({*choices.integers(1, horizon, 3).tolist(), horizon})

    def fresh():
        rng = np.random.default_rng(seed)
        return sharing.shared(SOURCES[kind](horizon)), rng

    source, rng = fresh()
    expected, found = Script(holds), Script(holds)
    wanted = run(expected, adversary_over(rows(whole_table(source, horizon, rng))), matrix, stops)
    source, rng = fresh()
    records = run(found, adversary_over(source), matrix, stops, rng)
    assert found.sights == [pytest.approx(sight) for sight in expected.sights]
    assert records[:, loop.REGRET] == pytest.approx(wanted[:, loop.REGRET], abs=1e-9)


def test_shared_coins_are_independent_with_their_means():
    early, late, rng = np.array([0.3, 0.5, 0.01]), np.array([0.9, 0, 1]), np.random.default_rng(0)
    table = whole_table(sharing.shared(coins(early, late, changes=20_001)), 24_000, rng)
    noise = (table[:20_001] - early) / np.sqrt(early * (1 - early))
    lagged = [noise[lag:] * noise[:-lag] for lag in (1, 52, 53)]
    for product in (noise, noise * np.roll(noise, 1, axis=1), *lagged):
        assert np.abs(product.mean(axis=0)).max() < 4 / math.sqrt(len(product))
    assert table[20_001:].mean(axis=0) == pytest.approx(late, abs=4 * 0.3 / math.sqrt(3999))
    assert (table[20_001:, 1:] == [0, 1]).all()


@pytest.mark.parametrize("rounds", [5, 70])
def test_a_hold_of_resampled_rows_has_the_law_of_its_rounds(rounds):
    rng, ours, theirs = np.random.default_rng(1), [], []
    for _ in range(1000):
        script = Script([(1, rounds)])
        records = run(
            script, adversary_over(Resampled(TABLE).start(3, rounds, 0)), FULL, [rounds], rng
        )
        sums = TABLE[rng.integers(len(TABLE), size=rounds)].sum(axis=0)
        found = [1, *script.sights[0].values(), records[0, loop.REGRET]]
        wanted = [1, *sums, sums[1] - sums.min()]
        ours.append(np.outer(found, found).ravel())
        theirs.append(np.outer(wanted, wanted).ravel())
    assert largest_z(ours, theirs) < 4


class Steady:
    def __init__(self, game, rng, action=0, rounds=1):
        self.choice = action, rounds

    def act(self):
        return self.choice

    def observe(self, losses):
        pass


class Twin(Steady):
    pass


@pytest.mark.parametrize(
    "losses",
    [{"losses": name} for name in ("gap:0.1", "change:0.1", "hidden:0.1", "mrw", "hardest")]
    + [{"means": [0.4, 0.5, 0.4]}, {"losses": TABLE, "resample": True}],
    ids=str,
)
def test_learners_that_play_alike_have_the_same_regret_run_by_run(losses):
    learners = [Steady, sim.Variant(Twin, {"rounds": 70})]
    result = sim.simulate(fbtool.generate("bandit", 3), learners, horizon=200, runs=6, **losses)
    first, second = result.simulations
    assert first.same_draws
    assert first.regret.values == pytest.approx(second.regret.values)
    assert len(set(first.regret.values)) > 1
    assert [str(rank) for rank in result.ranks()] == ["1–2", "1–2"]


@pytest.mark.parametrize("losses", [{"means": [0.4, 0.5, 1]}, {"losses": TABLE, "resample": True}])
def test_a_huge_game_is_drawn_by_holds_and_says_so(losses):
    result = sim.simulate(FULL, "constant,action=1", horizon=10**15, runs=2, **losses)
    gap = 0.1 if "means" in losses else np.ptp(TABLE.mean(axis=0)[1:])
    assert result.regret.mean == pytest.approx(gap * 10**15, rel=1e-5)
    assert not result.simulations[0].same_draws


def test_a_sweep_or_other_company_changes_no_learners_numbers():
    game = {"horizon": 100, "runs": 3}
    swept = sim.simulate(FULL, ["exp3g", "hedge"], sweep={"eta": [0.5, 0.1]}, **game)
    (alone,) = sim.simulate(FULL, "hedge", tuning={"eta": 0.1}, **game).simulations
    assert replace(swept.simulations[3], sweep={}) == alone


@pytest.mark.parametrize("losses", [{"losses": "change:0.2"}, {"losses": TABLE, "resample": True}])
def test_machine_code_draws_what_the_interpreter_draws(losses, monkeypatch):
    found = []
    for few_steps in (0, 10**9):
        monkeypatch.setattr(entries, "_FEW_STEPS", few_steps)
        learners = ["exp3g", "batched-exp3g,tau=70"]
        result = sim.simulate(FULL, learners, horizon=700, runs=2, **losses)
        found.append([one.regret.means for one in result.simulations])
    assert np.array(found[0]) == pytest.approx(np.array(found[1]))
