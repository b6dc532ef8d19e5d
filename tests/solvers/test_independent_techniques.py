"""Each technique on its own, against brute force. Kernels called directly run interpreted."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fbtool.budget import Budget
from fbtool.kernels import interpreted
from fbtool.solvers.highs import dual_bound
from fbtool.solvers.independent import local_search, search
from fbtool.solvers.independent.bound import find_excess, new_clauses
from fbtool.solvers.independent.cliques import edge_cliques
from fbtool.solvers.independent.communities import find_communities
from fbtool.solvers.independent.core import find_core
from fbtool.solvers.independent.crown import find_crown
from fbtool.solvers.independent.greedy import bipartite_sides, greedy_bounds
from fbtool.solvers.independent.linear import bound_linearly
from fbtool.solvers.independent.lists import new_lists
from fbtool.solvers.independent.regions import Regions
from fbtool.solvers.independent.tree import SearchTree
from fbtool.solvers.independent.unconfined import is_unconfined
from fbtool.solvers.kernel_arrays import integers
from fbtool.solvers.solution import Incumbent, Solution
from solvers.independent_oracles import (
    alpha,
    from_matrix,
    from_networkx,
    is_independent,
    simple_graphs,
)

NOTHING = np.zeros(0, dtype=np.int64)
thorough = settings(max_examples=150)


def pack_rows(graph):
    padded = np.pad(graph.to_dense(), ((0, 0), (0, -graph.column_count % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)


def nothing_known(graph):
    return Incumbent(NOTHING, graph.row_count, Budget(), maximise=True)


def unpack(words, size):
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little")[..., :size].astype(bool)


def all_nodes(graph):
    return pack_rows(from_matrix(np.ones((1, graph.row_count))))[0]


def optimum(graph):
    complement = nx.complement(nx.from_numpy_array(graph.to_dense()))
    return np.array(nx.max_weight_clique(complement, None)[0], dtype=np.int64)


@given(simple_graphs())
def test_greedy_sets_are_independent_and_the_cliques_bound_alpha(graph):
    chosen, leads = greedy_bounds(graph, Budget())
    assert is_independent(graph, chosen)
    assert is_independent(graph, bipartite_sides(graph, Budget()))
    assert 0 < chosen.sum() <= alpha(graph) <= leads.sum()


def test_a_side_of_a_bipartite_graph_is_found():
    graph = from_networkx(nx.hypercube_graph(5), shuffle=0)
    assert bipartite_sides(graph, Budget()).sum() == 16


@given(simple_graphs(16))
def test_an_unconfined_node_can_be_left_out(graph):
    lists, space = new_lists(graph), integers(2, graph.row_count)
    closed = graph.to_dense() | np.eye(graph.row_count, dtype=bool)
    for node in range(graph.row_count):
        if is_unconfined(lists, *space, node):
            assert alpha(graph, np.arange(graph.row_count) != node) == alpha(graph)
        else:
            assert not any((closed[other] <= closed[node]).all() for other in graph.row(node))


@thorough
@given(simple_graphs())
def test_the_crown_is_safe_and_leaves_at_most_half(graph):
    crown = find_crown(graph, Budget())
    head = graph.to_dense()[crown].any(axis=0)
    rest = ~crown & ~head
    assert is_independent(graph, crown)
    assert crown.sum() + alpha(graph, rest) == alpha(graph)
    assert 2 * alpha(graph, rest) <= rest.sum()


@thorough
@given(simple_graphs(26))
def test_an_optimum_of_the_core_lifts_to_an_optimum(graph):
    core = find_core(graph, Budget())
    matrix = core.graph.to_dense()
    assert (matrix == matrix.T).all() and not matrix.diagonal().any()
    assert np.array_equal(from_matrix(matrix).indices, core.graph.indices)
    assert (core.graph.lengths() > 2).all()
    chosen = np.isin(np.arange(len(matrix)), optimum(core.graph))
    lifted = core.lift(chosen, Budget())
    assert is_independent(graph, lifted)
    assert lifted.sum() == core.gain + chosen.sum() == alpha(graph)


def excess_of(graph, limit, patience):
    excess = all_nodes(graph)
    clauses = new_clauses(graph.row_count)
    interpreted(find_excess)(clauses, pack_rows(graph), all_nodes(graph), limit, excess, patience)
    return unpack(excess, graph.row_count)


@thorough
@given(simple_graphs(26), st.sampled_from([99, 4, 1]))
def test_without_the_excess_no_set_passes_the_limit(graph, patience):
    for limit in range(alpha(graph))[-3:]:
        assert alpha(graph, ~excess_of(graph, limit, patience)) <= limit


def test_propagation_proves_what_cliques_cannot():
    assert not excess_of(from_networkx(nx.cycle_graph(7)), 3, 1).any()


@thorough
@given(simple_graphs(28))
def test_a_search_that_pauses_at_every_step_misses_nothing(graph):
    expected = alpha(graph)
    for known in (0, expected - 1):
        state = search.new_search(pack_rows(graph))
        state.counts[search.BEST] = known
        while not interpreted(search.explore)(state, 1):
            pass
        assert is_independent(graph, state.found[:expected])
        assert len(set(state.found[:expected])) == state.counts[search.BEST] == expected


@given(simple_graphs(16))
def test_local_search_reaches_the_optimum_of_a_small_graph(graph):
    walk = local_search.new_swap_search(graph, NOTHING)
    walk.counts[local_search.TARGET] = alpha(graph)
    assert local_search.swap_nodes(walk, 100_000)
    assert is_independent(graph, walk.best) and walk.best.sum() == alpha(graph)


@given(simple_graphs(14))
def test_rows_are_maximal_cliques_that_cover_every_edge(graph):
    cliques = edge_cliques(graph, Budget())
    reference = nx.from_numpy_array(graph.to_dense())
    rows = [cliques.row(row).tolist() for row in range(cliques.row_count)]
    assert all(row in map(sorted, nx.find_cliques(reference)) for row in rows)
    assert {pair for row in rows for pair in itertools.combinations(row, 2)} == set(reference.edges)
    for scale in (0, 0.3, 1):
        weights = scale * np.random.default_rng(0).random(len(rows))
        assert dual_bound(cliques, weights, packing=True) >= alpha(graph)


def test_the_cliques_of_a_line_graph_are_its_stars_and_not_its_triangles():
    pairs = np.array(list(itertools.combinations(range(8), 2)))
    shared = (pairs[:, None, :, None] == pairs[None, :, None, :]).sum(axis=(2, 3))
    assert edge_cliques(from_matrix(shared == 1), Budget()).lengths().tolist() == [7] * 8


@pytest.mark.parametrize("graph", [nx.petersen_graph(), nx.line_graph(nx.complete_graph(7))])
def test_highs_alone_finds_alpha(monkeypatch, graph):
    monkeypatch.setattr("fbtool.solvers.independent.linear.is_searchable", lambda _: False)
    graph = from_networkx(graph)
    incumbent = nothing_known(graph)
    bound_linearly(graph, incumbent)
    assert incumbent.size == incumbent.bound == alpha(graph)
    assert is_independent(graph, incumbent.members)


def test_communities_are_found_and_keep_to_their_size():
    graph = from_networkx(nx.ring_of_cliques(5, 8))
    labels = find_communities(graph, 10, Budget()).reshape(5, 8)
    assert (labels == labels[:, :1]).all() and len(set(labels[:, 0])) == 5
    assert np.bincount(find_communities(graph, 3, Budget())).max() <= 3


def solve_region(graph, budget):
    members = optimum(graph)
    return Solution(len(members), len(members), members)


@settings(max_examples=25)
@given(simple_graphs(14))
def test_regions_keep_a_true_interval(graph):
    incumbent = nothing_known(graph)
    regions = Regions(graph, np.arange(graph.row_count) % 3, incumbent, solve_region)
    assert min(regions.tighten()) >= alpha(graph) >= incumbent.size > 0
    assert is_independent(graph, incumbent.members)


def test_moving_a_border_closes_the_gap():
    graph = from_networkx(nx.path_graph(6))
    incumbent = nothing_known(graph)
    uppers = list(Regions(graph, np.arange(6) // 3, incumbent, solve_region).tighten())
    assert 4 in uppers and incumbent.size == incumbent.bound == 3


@given(simple_graphs())
def test_probes_descend_to_alpha_and_no_further(graph):
    best = nothing_known(graph)
    tree = SearchTree(graph, best)
    for _ in range(graph.row_count + 1):
        tree.probe(10**6)
    assert best.bound == alpha(graph)
