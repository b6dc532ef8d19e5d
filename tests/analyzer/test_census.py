"""Every labelled digraph on a few nodes, against counts made by a separate brute force."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

import fbtool
from fbtool.structure.classes import classify

NAMES = (
    *("unobservable", "revealing-action", "weakly-observable", "revealing", "non-revealing"),
    *("bandit", "full-information", "strongly revealing", "alpha", "delta"),
)


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (2, (7, 0, 0, 6, 1, 1, 1, 7, 20, 0)),
        (3, (169, 84, 134, 90, 33, 1, 1, 63, 816, 360)),
        pytest.param(
            4, (14911, 11712, 32352, 3926, 2633, 1, 1, 1593, 123184, 77090), marks=pytest.mark.slow
        ),
    ],
)
def test_census(size, expected):
    census = Counter()
    for cells in product((0, 1), repeat=size * size):
        graph = fbtool.FeedbackGraph.from_matrix(np.reshape(cells, (size, size)))
        found = classify(graph)
        census[found.graph_class] += 1
        census["strongly revealing"] += found.strongly_revealing
        census["alpha"] += fbtool.independence_number(graph).lower
        census["delta"] += fbtool.weak_domination_number(graph).upper
    assert tuple(census[name] for name in NAMES) == expected
