"""The sentence that says which losses a simulation used."""

import numpy as np
import pytest

import fbtool
from fbtool import sim
from fbtool.sim.environments.descriptions import _means_text


def test_more_means_than_are_shown_are_cut_short():
    text = _means_text(np.arange(20) / 20, fbtool.generate("bandit", 20))
    assert text.endswith("7: 0.35, … 12 more}")


@pytest.mark.parametrize(
    ("rewards", "opening", "better", "rest"),
    [(False, "Losses", 40, "loses 100"), (True, "Rewards", 60, "earns 0")],
)
def test_built_in_losses_are_described_in_the_users_units(rewards, opening, better, rest):
    graph = [[1, 1, 1], [0, 0, 0], [0, 0, 0]]
    analysis = fbtool.analyze(graph, value_range=(0, 100), rewards=rewards)
    text = sim.simulate(analysis, "uniform", horizon=10, runs=2).description
    assert text == (
        f"{opening} are 0 or 100, drawn at random. In each run, one of {{1, 2}} is picked to have "
        f"mean {better}, and the rest of them have 50. Any other action always {rest}."
    )
