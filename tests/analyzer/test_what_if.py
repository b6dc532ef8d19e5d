from collections import Counter
from itertools import product

import numpy as np
from hypothesis import given, settings

import definitions as brute
import fbtool
from fbtool.bounds.rates import Regime
from fbtool.whatif import REGIMES, UNCHANGED, EdgeEffects
from strategies import matrices


def regime(sees):
    return Regime(brute.graph_class(sees), brute.strongly_revealing(sees))


def assert_agrees_with_toggling(sees):
    effects, expected = EdgeEffects(fbtool.FeedbackGraph.from_matrix(sees)), Counter()
    for cell in product(range(len(sees)), repeat=2):
        toggled = sees.copy()
        toggled[cell] ^= True
        change = None if regime(toggled) == regime(sees) else regime(toggled)
        place = effects.column(cell[1])[cell[0]]
        assert (None if place == UNCHANGED else REGIMES[place]) == change
        expected[change] += 1
    del expected[None]
    found = fbtool.what_if(sees, most=2)
    assert {outcome.regime: outcome.count for outcome in found.outcomes} == expected
    for outcome in found.outcomes:
        assert len(outcome.toggles) == min(outcome.count, 2)
        for toggle in outcome.toggles:
            assert toggle.adds != sees[int(toggle.source), int(toggle.target)]


@settings(max_examples=100)
@given(matrices(max_nodes=6))
def test_random_graphs(sees):
    assert_agrees_with_toggling(sees)


def test_every_graph_on_two_nodes_and_a_third_of_those_on_three():
    for size, step in ((2, 1), (3, 3)):
        for cells in list(product((False, True), repeat=size * size))[::step]:
            assert_agrees_with_toggling(np.reshape(cells, (size, size)))


def test_a_search_cut_short_says_so():
    assert not fbtool.what_if(np.eye(3), time_limit=0).complete
