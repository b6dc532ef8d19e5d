import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import fbtool
from fbtool.budget import Budget
from fbtool.solvers.acyclic import maximum_acyclic_set, sweeps
from fbtool.solvers.acyclic.cycles import cover_cycles
from fbtool.solvers.acyclic.reductions import Shrinking
from fbtool.solvers.acyclic.search import search
from fbtool.solvers.solution import Incumbent
from fbtool.sparse import Csr
from fbtool.structure.numbers import is_looped_and_acyclic
from strategies import matrices


def loopless(sees):
    return Csr.from_pairs(*np.nonzero(sees & ~np.eye(len(sees), dtype=bool)), sees.shape)


def least_feedback(edges):
    """Over all subsets: a set is acyclic if it has a sink and is acyclic without that sink."""
    masks = [sum(1 << int(other) for other in edges.row(v)) for v in range(edges.row_count)]
    acyclic = {0}
    for size in range(edges.row_count + 1):
        acyclic = {
            old | 1 << v
            for old in acyclic
            for v, mask in enumerate(masks)
            if not old & (mask | 1 << v)
        }
        if not acyclic:
            return edges.row_count - size


def is_feedback_set(edges, dropped):
    graph = nx.DiGraph(edges.to_dense())
    graph.remove_nodes_from(list(dropped))
    return len(set(dropped)) == len(dropped) and nx.is_directed_acyclic_graph(graph)


def random_digraph(seed, size):
    rng = np.random.default_rng(seed)
    both = rng.random((size, size)) < rng.choice([0, 0.5, 1.5]) / size
    return loopless((rng.random((size, size)) < rng.uniform(1.5, 5) / size) | both | both.T)


@pytest.mark.parametrize("seed", range(40))
def test_every_method_agrees_with_brute_force(seed):
    edges, budget = random_digraph(seed, 11), Budget()
    least, everyone = least_feedback(edges), np.arange(11)
    searched = Incumbent(everyone, 0, budget, maximise=False)
    search(edges, searched, np.inf)
    assert searched.bound == searched.size == least and is_feedback_set(edges, searched.members)
    covered = Incumbent(everyone, 0, budget, maximise=False)
    cover_cycles(edges, covered, covered.budget)
    assert covered.bound == covered.size == least and is_feedback_set(edges, covered.members)
    shrinking = Shrinking(edges)
    _, left = shrinking.reduce(budget)
    assert len(shrinking.dropped) + least_feedback(left) == least
    assert is_feedback_set(edges, Shrinking(edges).drop_greedily([3], budget))
    assert is_feedback_set(edges, np.flatnonzero(sweeps.quick_feedback_set(edges, budget)))
    assert sweeps.quick_lower_bound(edges, budget).sum() <= least


@pytest.mark.parametrize("seconds", [0, None])
def test_parts_in_a_chain_add_up_however_they_are_numbered(seconds):
    parts = [random_digraph(seed, 10) for seed in range(12)]
    sees = np.triu(np.random.default_rng(0).random((120, 120)) < 0.1)
    for place, part in enumerate(parts):
        sees[10 * place : 10 * place + 10, 10 * place : 10 * place + 10] = part.to_dense()
    order = np.random.default_rng(1).permutation(120)
    edges, reports = loopless(sees[np.ix_(order, order)]), []
    truth = 120 - sum(map(least_feedback, parts))
    found = maximum_acyclic_set(edges, Budget(seconds), lambda *ends: reports.append(ends))
    assert all(lower <= truth <= upper for lower, upper in reports)
    assert reports[-1] == (len(found.members), found.upper)
    assert found.lower == found.upper or seconds == 0
    assert is_feedback_set(edges, np.delete(np.arange(120), found.members))


@pytest.mark.parametrize("seed", range(4))
def test_little_patience_gives_a_true_interval(seed):
    edges = random_digraph(seed, 60)
    hasty, truth = (maximum_acyclic_set(edges, Budget(), patience=given) for given in (1e-9, 1e9))
    assert hasty.lower <= truth.lower == truth.upper <= hasty.upper


def test_a_long_cycle_needs_no_time():
    found = fbtool.generate("cycle", 50_000).with_self_loops()
    assert fbtool.maximum_acyclic_subgraph(found, time_limit=0).lower == 49_999
    assert fbtool.maximum_acyclic_subgraph(found, time_limit=0).upper == 49_999


@settings(max_examples=100)
@given(matrices())
def test_the_checker_refuses_cycles_and_missing_loops(sees):
    expected = sees.diagonal().all() and least_feedback(loopless(sees)) == 0
    graph = fbtool.FeedbackGraph.from_matrix(sees)
    assert is_looped_and_acyclic(graph, np.arange(len(sees))) == expected
