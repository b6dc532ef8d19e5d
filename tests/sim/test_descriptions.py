"""The sentence that says which losses a simulation used."""

import numpy as np

import fbtool
from fbtool.sim.environments.descriptions import _means_text


def test_more_means_than_are_shown_are_cut_short():
    text = _means_text(np.arange(20) / 20, fbtool.generate("bandit", 20))
    assert text.endswith("7: 0.35, … 12 more}")
