import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fbtool.budget import Budget
from fbtool.solvers.components import component_labels
from fbtool.sparse import Csr


def labels_of(size, edges, budget):
    graph = Csr.from_pairs(*edges.T, (size, size))
    return component_labels(graph.starts, graph.indices, budget)


@given(st.integers(1, 60), st.integers(0, 100), st.integers(0, 2**32), st.booleans())
def test_labels_agree_with_networkx(size, edge_count, seed, both_ways):
    edges = np.random.default_rng(seed).integers(size, size=(edge_count, 2))
    edges = np.vstack((edges, edges[:, ::-1])) if both_ways else edges
    graph = nx.empty_graph(size, nx.DiGraph)
    graph.add_edges_from(edges.tolist())
    labels = labels_of(size, edges, Budget())
    found = [set(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]
    assert sorted(found, key=min) == sorted(nx.strongly_connected_components(graph), key=min)


def test_a_long_shuffled_cycle_is_one_component():
    order = np.random.default_rng(0).permutation(200_000)
    assert not labels_of(len(order), np.column_stack((order, np.roll(order, 1))), Budget()).any()


def test_out_of_time_no_cycle_joins_two_labels():
    labels = labels_of(4, np.array([[0, 1], [1, 0], [2, 3], [3, 2]]), Budget(0))
    assert labels[0] == labels[1]
    assert labels[2] == labels[3]
