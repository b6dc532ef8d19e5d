"""The opening sentences say what a guarantee covers, and describe the learner that they name."""

import numpy as np
import pytest

import fbtool
from fbtool import sim
from fbtool.render import advice
from fbtool.render.simulation.words import runs_note


def test_the_guarantee_is_called_a_mean_for_losses_that_do_not_react():
    text = advice.meaning(fbtool.analyze(np.eye(3)))
    assert "mean" in text and "do not react" in text


@pytest.mark.parametrize("horizon", [10**3, 10**6, 10**9])
@pytest.mark.parametrize("family", ["loopy-star", "bandit", "apple-tasting", "revealing-action"])
def test_rounds_of_exploration_are_described_exactly_where_the_learner_has_them(family, horizon):
    size = 2 if family == "apple-tasting" else 1000
    analysis = fbtool.analyze(fbtool.generate(family, size), horizon=horizon)
    tuning = analysis.bounds.recommended("oblivious").tuning
    assert ("% of rounds" in advice.recommendation(analysis)) == bool(len(tuning.exploration))


def test_a_few_runs_are_described_by_their_least_and_greatest_regret():
    (one,) = sim.simulate(np.eye(2), "uniform", losses=[[0, 1]] * 99, runs=2).simulations
    low, high = sorted(one.regret.values)
    assert runs_note(one, False) == f"regret {low:.0f} to {high:.0f} in the 2 runs"
