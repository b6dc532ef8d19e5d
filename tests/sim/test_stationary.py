"""Noise around given means, pseudo-regret, the reference line, and sweeps over a family or T."""

import math

import numpy as np
import pytest
from scipy import stats

import fbtool
from fbtool.errors import FbtoolError
from fbtool.render.simulation.charts import simulation_chart
from fbtool.render.simulation.data import simulation_document
from fbtool.sim import fitted_slopes, load_results, simulate
from fbtool.sim.environments.instances import Gaussian

SHORT = {"horizon": 60, "runs": 3}


def lines(result):
    return {series.label: series.points for series in simulation_chart(result).series}


@pytest.mark.parametrize("noise", ["bernoulli", "constant", "gaussian:1"])
def test_pseudo_regret_is_the_plays_times_the_gaps(noise):
    game = {"means": [60, 40, 55], "value_range": (0, 100), "rewards": True, "noise": noise}
    game |= {"adversary": "switching", "switching_cost": 2}
    result = simulate("bandit:3", "uniform", **game, **SHORT)
    plays = result.simulations[0].plays
    expected = 20 * plays["1"] + 5 * plays["2"] + 2 * result.switches.mean
    assert simulation_document(result)["pseudo_regret"]["mean"] == pytest.approx(expected)
    if noise == "constant":
        assert result.regret.values == pytest.approx(result.pseudo_regret.values)


@pytest.mark.parametrize("noise", ["gaussian", "gaussian:0", "gaussian:nan", "constant:1", "x"])
def test_a_bad_noise_is_refused(noise):
    with pytest.raises(fbtool.FbtoolError, match="gaussian:SD"):
        simulate("bandit:2", means=[0.5, 0.6], noise=noise)


def test_each_run_has_its_own_best_mean():
    result = simulate("bandit:2", "constant", losses="hidden:0.1", horizon=50, runs=4)
    assert sorted(result.pseudo_regret.values) == pytest.approx([0, 0, 5, 5])


@pytest.mark.parametrize("game", [{"losses": "change:0.1"}, {"adversary": "memory-1"}])
def test_there_is_no_pseudo_regret_without_steady_means(game):
    assert simulate("bandit:2", "uniform", **game, **SHORT).pseudo_regret is None


def test_gaussian_losses_are_clipped_and_have_the_stated_means():
    losses = Gaussian(np.array([0.1, 0.8]), 0.3)
    source, rng, drawn = losses.start(2, 5000, 0), np.random.default_rng(0), np.empty((5000, 2))
    for t, sums in enumerate(drawn):
        source.reveal(t, 1, 0, np.arange(2), sums, rng)
    assert (drawn.min(), drawn.max()) == (0, 1)
    assert (drawn[:, 0] == 0).mean() == pytest.approx(stats.norm.cdf(-1 / 3), abs=0.025)
    assert drawn.mean(axis=0) == pytest.approx(losses.means, abs=0.012)
    assert source.settle(5000, rng)[0] == pytest.approx(drawn[:, 0].sum())


def test_the_reference_line_is_for_bernoulli_losses(tmp_path):
    problem = {"means": [0.3, 0.6]}
    constant = fbtool.analyze("bandit:2", **problem).instance.constant
    result = simulate("bandit:2", "uniform", **problem, **SHORT, results=tmp_path / "run.json")
    assert lines(result)["c* ln T"][-1] == pytest.approx((60, constant * math.log(60)))
    assert load_results(tmp_path / "run.json") == result
    gaussian = simulate("bandit:2", "uniform", **problem, noise="gaussian:0.3", **SHORT)
    assert gaussian.simulations[0].instance_constant is None


def test_a_reference_line_that_would_flatten_the_curves_is_left_out():
    result = simulate("bandit:2", "uniform", means=[0.5, 0.5001], **SHORT)
    assert result.simulations[0].instance_constant and "c* ln T" not in lines(result)


def test_a_results_file_tells_one_noise_from_another(tmp_path):
    game = {"means": [0.3, 0.6], "results": tmp_path / "run.json", **SHORT}
    simulate("bandit:2", "uniform", noise="gaussian:0.1", **game)
    with pytest.raises(FbtoolError):
        simulate("bandit:2", "uniform", noise="gaussian:0.2", **game)


def test_a_sweep_of_sizes_plays_each_size_as_it_is_played_alone(tmp_path):
    game = {"learner": ["exp3", "uniform"], "means": "0.3,0.6,...", **SHORT}
    swept = {"sweep": {"K": [2, 5]}, "results": tmp_path / "run.json"}
    result = simulate("bandit:3", **game, **swept)
    alone = [one for size in (2, 5) for one in simulate(f"bandit:{size}", **game).simulations]
    for one, other in zip(result.simulations, alone, strict=True):
        assert (one.regret, one.bound) == (other.regret, other.bound)
    assert len({one.game for one in result.simulations}) == 2
    assert [size for size, _ in lines(result)["c* ln T"]] == [2, 5]
    assert simulate("bandit:3", **game, **swept).provenance.reused_runs == 12


@pytest.mark.parametrize(
    ("family", "matrix"),
    [
        ("random", np.full((3, 3), 0.25)),
        ("looped-random", 0.25 + 0.75 * np.eye(3)),
        ("loopy-star", [[1, 0.25, 0.25], [0, 1, 0], [0, 0, 1]]),
    ],
)
def test_p_is_the_chance_of_an_edge_in_each_round(family, matrix):
    game = {"learner": "centred", "means": [0.3, 0.6, 0.5], **SHORT}
    swept = simulate(f"{family}:3", sweep={"p": [1, 0.25]}, **game).simulations[1]
    alone = simulate(matrix, **game).simulations[0]
    assert (swept.regret, swept.bound) == (alone.regret, alone.bound)


@pytest.mark.parametrize("losses", ["gap:0.2", "hidden:0.2", "alternate", "mrw"])
def test_every_p_meets_the_same_losses(losses):
    result = simulate("looped-random:5", "constant", losses=losses, sweep={"p": [0, 1]}, **SHORT)
    assert result.simulations[0].regret == result.simulations[1].regret


@pytest.mark.parametrize(
    ("graph", "sweep", "words"),
    [
        (np.eye(2), {"K": [2, 3]}, "name a family"),
        ("bandit:2", {"K": [2.5]}, "whole number"),
        ("bandit:2", {"p": [1.5]}, "from 0 to 1"),
        ("bandit:2", {"K": [1, 2]}, "one action"),
    ],
)
def test_a_bad_sweep_of_the_graph_is_refused(graph, sweep, words):
    with pytest.raises(FbtoolError, match=words):
        simulate(graph, "exp3", sweep=sweep, **SHORT)


def test_a_file_comes_before_a_family(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert fbtool.analyze("bandit:4").graph == fbtool.generate("bandit", 4)
    (tmp_path / "bandit:4").write_text("a a\n")
    assert fbtool.analyze("bandit:4").graph.labels == ("a",)


def test_the_slope_is_that_of_least_squares():
    horizons = [20, 50, 400]
    result = simulate("bandit:2", "exp3", means=[0.1, 0.9], sweep={"T": horizons}, runs=8)
    means = [one.regret.final.mean for one in result.simulations]
    (slope,) = fitted_slopes(result)
    assert slope.fitted == pytest.approx(np.polyfit(np.log(horizons), np.log(means), 1)[0])
    logs = np.log([one.regret.values for one in result.simulations])
    by_run = np.polyfit(np.log(horizons), logs, 1)[0]
    assert slope.stderr == pytest.approx(stats.sem(by_run), rel=0.5)
    assert simulation_document(result)["slopes"][0]["predicted"] == "1/2"
