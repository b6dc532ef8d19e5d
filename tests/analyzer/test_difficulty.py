"""c* against Lai and Robbins' sum, and against SciPy on the definition."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import optimize
from scipy.special import rel_entr

import fbtool
from fbtool.bounds.difficulty import difficulty
from fbtool.cli.main import cli


def kl(p, q):
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def solved(matrix, means, seconds=None):
    graph = fbtool.FeedbackGraph.from_matrix(matrix)
    return difficulty(graph, np.array(means, float), 1, fbtool.Budget(seconds))


def by_scipy(matrix, means, points=1001):
    """One linear program, with a constraint for each action and each m of a fine grid."""
    best, rows = means.argmin(), []
    for other in np.flatnonzero(matrix[best] == 0):
        if other != best:
            for m in np.linspace(means[best], means[other], 1 if matrix[best, best] else points):
                rows.append(
                    matrix[:, other] * kl(means[other], m) + matrix[:, best] * kl(means[best], m)
                )
    for other in np.flatnonzero(matrix[best]) if not matrix[best, best] else ():
        rows.append(matrix[:, best] * kl(means[best], means[other]))
    if not rows:
        return 0
    return optimize.linprog(means - means[best], -np.array(rows), -np.ones(len(rows))).fun


@pytest.mark.parametrize("means", [[0.5, 0.6], [0.3, 0.1, 1, 0.3], [0.5, 0.5 + 1e-4, 0.9, 0.99]])
def test_a_bandit_has_lai_and_robbins_sum(means):
    least = min(means)
    plays = {str(at): 1 / kl(mean, least) for at, mean in enumerate(means) if mean > least}
    found = fbtool.analyze(np.eye(len(means)), means=means).instance
    assert found.explore == pytest.approx(plays, rel=1e-6)
    total = sum(count * (means[int(label)] - least) for label, count in plays.items())
    assert found.constant == pytest.approx(total, rel=1e-6)


@pytest.mark.parametrize("chances", [(0, 1), (0, 0, 0.05, 0.3, 1)])
@pytest.mark.parametrize("best_is_looped", [False, True])
def test_other_graphs_have_scipys_value(chances, best_is_looped):
    rng, values = np.random.default_rng(0), []
    while len(values) < 4:
        size = rng.integers(3, 7)
        matrix, means = rng.choice(chances, (size, size)), rng.uniform(0.05, 0.95, size)
        matrix[means.argmin(), means.argmin()] = best_is_looped * chances[-2] or best_is_looped
        if matrix.any(axis=0).all():
            values.append(by_scipy(matrix, means))
            assert solved(matrix, means).constant == pytest.approx(values[-1], rel=1e-4)
    assert any(values)


def test_the_plays_tell_every_action_from_the_best():
    matrix, means = np.roll(np.eye(4), 1, axis=1) / 2, np.array([0.2, 0.5, 0.3, 0.9])
    plays = np.array([solved(matrix, means).explore.get(label, 0) for label in "0123"])
    seen, middles = plays @ matrix, np.linspace(0.2, 0.9, 7001)
    for other in (2, 3):
        told = seen[other] * kl(means[other], middles) + seen[0] * kl(0.2, middles)
        assert told.min() >= 1 - 1e-6


def test_faint_edges_and_tiny_gaps_keep_their_digits():
    matrix = np.array([[1, 0, 0, 0], [0, 1e-12, 0, 0], [0, 1e-12, 1, 0], [0, 0, 1e-12, 1]])
    found = solved(matrix, [0.5, 0.5 + 2**-30, 0.75, 1])
    # The divergence of a tiny gap Δ at 1/2 is 2Δ².
    expected = {"1": 1e12 / (2 * 2.0**-60), "2": 1 / kl(0.75, 0.5), "3": 1 / kl(1, 0.5)}
    assert found.explore == pytest.approx(expected, rel=1e-5)


def test_means_at_the_ends():
    assert solved(np.eye(2), [0, 0.5]).constant == 0
    assert solved([[0, 1], [1, 0]], [0.5, 1]).constant == pytest.approx(0, abs=1e-6)
    assert solved([[0, 1], [1, 0]], [0, 0.5]).constant == pytest.approx(0.5 / math.log(2))


def test_units_scale_the_constant_and_not_the_plays():
    plain = fbtool.analyze(np.eye(2), means=[0.5, 0.6]).instance
    own = {"rewards": True, "value_range": (10, 110)}
    found = fbtool.analyze(np.eye(2), means={"1": 50, "0": 60}, **own).instance
    assert found.constant == pytest.approx(100 * plain.constant)
    assert found.explore == pytest.approx(plain.explore)


@pytest.mark.parametrize(
    ("matrix", "means", "words"),
    [
        (np.eye(3), [0.1 + 0.2, 0.3, 0.5], "{0, 1} tie"),
        ([[1, 0], [1, 0]], [0.3, 0.5], "No action shows {1}"),
        ([[1, 0, 0], [0, 1, 1], [0, 0, 1]], [0.1, 0.2, 0.3], "time limit"),
        ([[0, 1], [1, 0]], [0.1, 0.2], "time limit"),
    ],
)
def test_without_a_constant_there_is_a_reason(matrix, means, words):
    found = solved(matrix, means, seconds=0)
    assert found.constant is None and words in found.reason


def test_the_command():
    def output(*more):
        arguments = ["analyze", "-", "--means", "a=0.5,b=0.6", *more]
        return CliRunner().invoke(cli, arguments, input="a a\nb b\n").stdout

    found = json.loads(output("--json"))["instance"]
    assert found["constant"] == pytest.approx(0.1 / kl(0.6, 0.5))
    assert found["explore"] == pytest.approx({"b": 1 / kl(0.6, 0.5)})
    assert "c* = 4.966" in output()
