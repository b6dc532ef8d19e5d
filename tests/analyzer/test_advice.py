"""The opening sentences say what a guarantee covers, and describe the learner that they name."""

import numpy as np
import pytest

import fbtool
from fbtool import sim
from fbtool.bounds.setting import Column
from fbtool.render import advice, words
from fbtool.render.inline import unmarked
from fbtool.render.simulation.words import runs_note


def test_the_guarantee_is_called_a_mean_for_losses_that_do_not_react():
    text = advice.meaning(fbtool.analyze(np.eye(3)))
    assert "mean" in text and "do not react" in text


@pytest.mark.parametrize("horizon", [10**3, 10**9])
@pytest.mark.parametrize("family", ["loopy-star", "bandit", "full-information"])
def test_the_opening_describes_the_default_learner_and_gives_its_guarantee(family, horizon):
    analysis = fbtool.analyze(fbtool.generate(family, 100), horizon=horizon)
    agent, least = fbtool.learner(analysis), analysis.bounds.best("oblivious", "upper")
    assert agent.name == "guarded" and advice.recommendation(analysis).endswith("guarded.")
    assert f"at most {least.rounded(agent.guarantee)}" in advice.expected_regret(analysis)
    recommended, own, smallest = map(unmarked, advice.learner_cells(analysis, "oblivious"))
    assert (recommended, own) == ("guarded", least.rounded(agent.guarantee))
    assert smallest == f"{least.status} ({least.theorem.learner})"
    why = f"“{least.theorem.learner}” has a smaller guarantee, {least.status},"
    assert why in unmarked(advice.how_it_learns(analysis))


def test_a_few_runs_are_described_by_their_least_and_greatest_regret():
    (one,) = sim.simulate(np.eye(2), "uniform", losses=[[0, 1]] * 99, runs=2).simulations
    low, high = sorted(one.regret.values)
    assert runs_note(one, False) == f"regret {low:.0f} to {high:.0f} in the 2 runs"


def test_a_recommendation_explains_the_parameters_that_it_shows_and_no_others():
    text = words.use_text(fbtool.analyze([[1, 1, 1], [0, 0, 0], [0, 0, 0]]), Column.OBLIVIOUS)
    for name in ("η", "g", "reserve", "allowance"):
        assert f" {name} = " in text and f" {name} is " in text
    assert " z = " in text and "For z, see docs/" in text
    assert "τ" not in text
