"""The bounds that follow α where mas is far larger: their lemma, their variance, their values."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fbtool
from fbtool.bounds.symbols import U, V, eta, g
from fbtool.learners.algorithms.centred import base
from fbtool.structure.chains import chain_partition, forward_order


def window(size, reach):
    below = np.arange(size)[:, None] - np.arange(size)
    return (below >= 0) & (below <= reach)


def grid_order(side):
    points = np.indices((side, side)).reshape(2, -1).T
    return (points[:, None] >= points).all(axis=2)


def random_digraph(size, seed, acyclic):
    edges = np.tril(np.random.default_rng(seed).random((size, size)) < 0.85)
    if not acyclic:
        edges[0, -1], edges[-1, 0] = True, False
    return edges | np.eye(size, dtype=bool)


def nested_cycles(count):
    """A chain of looped 3-cycles. In each of them, no node is seen by more than 2/3 of it."""
    cycle = np.eye(3) + np.roll(np.eye(3), 1, axis=1)
    return np.kron(np.eye(count), cycle) + np.kron(np.tri(count, k=-1), np.ones((3, 3)))


def highest(variances, matrix):
    """The most that a random search over the logarithms of the weights finds."""
    rng, best = np.random.default_rng(0), -8 * (1 - matrix.sum(0) / matrix.sum(0).max())
    for step in np.geomspace(1, 0.05, 150):
        trials = best + step * rng.normal(size=(60, len(best)))
        best = trials[variances(trials).argsort()[-8:]].mean(axis=0)
    return variances(best[None])[0]


def directed_row(analysis):
    bounds = analysis.bounds.select("oblivious", "upper")
    return next(one for one in bounds if one.theorem.key == "centred-looped-directed")


@settings(max_examples=300)
@given(
    rate=st.floats(-4, 1).map(lambda power: 10**power),
    chance=st.floats(-9, 0).map(lambda power: 10**power),
    loss=st.floats(0, 1),
    centre=st.sampled_from([1 / 2, 1 / 3]),
    error=st.sampled_from([0, 0.02, 0.5]),
)
def test_the_lemma_with_its_cap(rate, chance, loss, centre, error):
    b = 2 * centre * base(2 * centre * rate / chance * np.exp(error))
    seen, unseen = (-rate * (estimate - centre) for estimate in (b + (loss - b) / chance, b))
    mean = chance * (np.expm1(seen) - seen) + (1 - chance) * (np.expm1(unseen) - unseen)
    bound = np.exp(2 * rate / 3 + error) * (rate * (1 - centre)) ** 2 / 2
    assert mean <= bound * min(1 / chance, 8 / rate) * (1 + 1e-6)


@pytest.mark.parametrize("horizon", [10**4, 10**6])
@pytest.mark.parametrize(
    ("matrix", "share"),
    [
        (window(6, 6), 0.9),
        (window(40, 40), 0.9),
        (np.kron(np.eye(3), window(8, 8)), 0.9),
        (window(30, 5), 0.4),
        (grid_order(5), 0.4),
        (random_digraph(24, 0, acyclic=True), 0.3),
        (random_digraph(24, 1, acyclic=False), 0.3),
        (nested_cycles(8), 0.7),
    ],
)
def test_no_weights_that_an_optimiser_finds_have_a_variance_above_u(matrix, share, horizon):
    """`share` shows that the optimiser gets near U, and on chains that U is tight."""
    bound = directed_row(fbtool.analyze(matrix, horizon=horizon))
    found = bound.theorem.parameters_at(bound.inputs)

    def variances(logits):
        q = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        return (q / np.maximum(q @ matrix, found[eta] / 8)).sum(axis=1)

    assert share * found[U] < highest(variances, matrix) <= found[U]


@pytest.mark.parametrize("matrix", [window(100, 10), grid_order(10), grid_order(20)])
def test_the_partition_is_into_alpha_chains_however_the_nodes_are_numbered(matrix):
    shuffle = np.random.default_rng(0).permutation(len(matrix))
    matrix = matrix[shuffle][:, shuffle]
    analysis = fbtool.analyze(matrix)
    chains = chain_partition(analysis.graph.sees, forward_order(analysis.graph.sees)[0])
    assert sorted(node for chain in chains for node in chain) == list(range(len(matrix)))
    assert all(matrix[np.ix_(one, one)][np.triu_indices(len(one))].all() for one in chains)
    assert len(chains) == analysis.alpha.upper == analysis.structure.width.a


def test_a_cycle_of_one_way_edges_adds_a_half_and_an_interval_gives_its_upper_end():
    structure = fbtool.analyze(fbtool.generate("tournament", 40)).structure
    assert structure.width == (1, 39, 3 / 2)
    assert replace(structure, alpha=replace(structure.alpha, upper=2)).width.a == 2


@pytest.mark.parametrize(
    ("graph", "most"),
    [
        (window(30, 30), 4008),
        (window(100, 100), 4625),
        (fbtool.generate("tournament", 100), 4750),
        (window(100, 10), 13613),
    ],
)
def test_the_bounds_meet_those_of_the_integral(graph, most):
    analysis = fbtool.analyze(graph)
    bound = analysis.bounds.best("oblivious", "upper")
    assert bound is directed_row(analysis) and 0.85 * most < bound.value < 1.01 * most
    assert fbtool.learner(analysis, "centred").tuning["eta"] == bound.tuning.parameters["eta"]


@pytest.mark.parametrize("column", ["oblivious", "switching"])
@pytest.mark.parametrize("seen_by_all", [True, False])
def test_a_loopless_node_does_not_bring_mas_back(column, seen_by_all):
    matrix = window(150, 150)
    matrix[0, 0], matrix[1, 0] = False, seen_by_all
    bounds = fbtool.analyze(matrix).bounds.select(column, "upper")
    batched = [bound for bound in bounds if "centred" in bound.theorem.key]
    assert min(batched, key=lambda bound: bound.value).theorem.key.endswith("-directed")


@pytest.mark.parametrize("matrix", [grid_order(5), np.kron(grid_order(3), nested_cycles(1))])
def test_exploring_on_a_dominating_set_leaves_a_variance_of_at_most_v(matrix):
    analysis = fbtool.analyze(matrix)
    bounds = analysis.bounds.select("oblivious", "upper")
    (bound,) = (one for one in bounds if one.theorem.key == "centred-dominated")
    found, tuning = bound.theorem.parameters_at(bound.inputs), bound.tuning
    shown = tuning.exploration_weights @ matrix[tuning.exploration]

    def variances(logits):
        q = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        return (q / ((1 - found[g]) * q @ matrix + found[g] * shown)).sum(axis=1)

    assert 0.4 * found[V] < highest(variances, matrix) <= found[V]


def test_on_a_large_grid_order_centred_explores_on_the_top_point():
    analysis = fbtool.analyze(grid_order(20))
    bound = analysis.bounds.best("oblivious", "upper")
    assert bound.value < 0.85 * directed_row(analysis).value
    assert bound.tuning.exploration.tolist() == [399]
    assert fbtool.learner(analysis, "centred").tuning["g"] == bound.tuning.parameters["g"]
