"""Games small enough to solve exactly, against the bounds that fbtool prints for them."""

import itertools
from fractions import Fraction

import highspy
import numpy as np
import pytest

import fbtool

EXACT = {
    "two experts": ([[1, 1], [1, 1]], "1/2 1/2 3/4 3/4"),
    "two-armed bandit": (np.eye(2), "1/2 1/2 3/4 33/40"),
    "apple tasting": ([[1, 1], [0, 0]], "1/2 2/3 5/6 56/57"),
    "three experts": (np.ones((3, 3)), "2/3 5/6 1"),
    "three-armed bandit": (np.eye(3), "2/3 1 10/9"),
    "revealing action": ([[1, 1, 1], [0, 0, 0], [0, 0, 0]], "2/3 1 4/3"),
}


def edge_draws(row):
    """Each set of an action's edges that can be present, with its chance."""
    for present in itertools.product((False, True), repeat=len(row)):
        if chance := np.where(present, row, 1 - np.array(row)).prod():
            yield present, chance


def minimax_regret(sees, horizon, switching_cost=0.0):
    """By a linear program in the chance of each history, against every table of 0s and 1s."""
    actions = range(len(sees))
    draws = [list(edge_draws(row)) for row in sees]
    columns, constraints = {}, {}

    def column(history, action):
        return columns.setdefault((history, action), len(columns) + 1)

    rows = []
    for table in itertools.product(itertools.product((0, 1), repeat=len(sees)), repeat=horizon):
        row, reached = {0: -1.0}, [((), None, 1.0)]
        for losses in table:
            following = []
            for history, parent, luck in reached:
                constraints[history] = parent, [column(history, action) for action in actions]
                for action, own in enumerate(constraints[history][1]):
                    switched = bool(history) and history[-1][0] != action
                    row[own] = luck * (losses[action] + switching_cost * switched)
                    for present, chance in draws[action]:
                        shown = tuple(itertools.compress(enumerate(losses), present))
                        following.append(((*history, (action, shown)), own, luck * chance))
            reached = following
        rows.append((-np.inf, min(map(sum, zip(*table, strict=True))), row))
    for parent, children in constraints.values():
        total = float(parent is None)
        rows.append((total, total, dict.fromkeys(children, 1.0) | ({parent: -1} if parent else {})))
    solver = highspy.Highs()
    solver.silent()
    solver.addVars(len(columns) + 1, np.zeros(len(columns) + 1), np.full(len(columns) + 1, np.inf))
    solver.changeColCost(0, 1.0)
    for least, most, row in rows:
        solver.addRow(least, most, len(row), list(row), list(row.values()))
    solver.run()
    return solver.getObjectiveValue()


def assert_inside(value, sees, horizon, column, **setting):
    bounds = fbtool.analyze(sees, horizon=horizon, **setting).bounds
    assert 0 < bounds.best(column, "lower").value <= value + 1e-9
    assert value <= bounds.best(column, "upper").value + 1e-9


@pytest.mark.parametrize("name", EXACT)
def test_exact_minimax_regret_lies_in_the_printed_interval(name):
    sees, values = EXACT[name]
    for horizon, expected in enumerate(map(Fraction, values.split()), start=1):
        value = minimax_regret(sees, horizon)
        assert value == pytest.approx(float(expected))
        assert_inside(value, sees, horizon, "oblivious")


@pytest.mark.parametrize(
    ("sees", "horizon"),
    [
        pytest.param([[0.5, 0], [0, 0.5]], 4, marks=pytest.mark.slow),
        ([[0.01, 0], [0, 0.01]], 4),
        ([[0.02, 0], [0, 1]], 4),
        ([[0.3, 0.05], [0, 0]], 3),
        ([[0.05, 0.05], [0.3, 0.05]], 3),
        ([[0, 0.05, 0], [0, 0, 0.05], [0.3, 0, 0]], 3),
        (np.eye(3) * 0.05, 3),
    ],
)
def test_so_does_it_with_uncertain_edges_which_make_the_game_harder(sees, horizon):
    value = minimax_regret(sees, horizon)
    assert value > minimax_regret(np.ceil(sees), horizon) + 1e-3
    assert_inside(value, sees, horizon, "oblivious")
    assert_inside(
        minimax_regret(sees, horizon, 0.3), sees, horizon, "switching", switching_cost=0.3
    )


@pytest.mark.parametrize("cost", [0.3, 1, 2.5])
@pytest.mark.parametrize("name", ["two experts", "apple tasting", "revealing action"])
def test_so_does_it_with_a_switching_cost(name, cost):
    sees, values = EXACT[name]
    horizon = len(values.split())
    value = minimax_regret(sees, horizon, cost)
    assert_inside(value, sees, horizon, "switching", switching_cost=cost)
