import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fbtool.budget import Budget
from fbtool.solvers.components import component_labels
from fbtool.sparse import Csr


def symmetric(size, edges):
    return Csr.from_pairs(edges.ravel(), edges[:, ::-1].ravel(), (size, size))


@given(st.integers(1, 60), st.integers(0, 70), st.integers(0, 2**32))
def test_labels_agree_with_networkx(size, edge_count, seed):
    edges = np.random.default_rng(seed).integers(size, size=(edge_count, 2))
    graph = nx.empty_graph(size)
    graph.add_edges_from(edges.tolist())
    labels = component_labels(symmetric(size, edges), Budget())
    assert labels.dtype == np.int32
    found = [set(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]
    assert found == sorted(nx.connected_components(graph), key=min)


def test_a_long_shuffled_path_is_one_component():
    order = np.random.default_rng(0).permutation(200_000)
    path = symmetric(len(order), np.column_stack((order[1:], order[:-1])))
    assert not component_labels(path, Budget()).any()


def test_out_of_time_no_edge_joins_two_labels():
    labels = component_labels(symmetric(4, np.array([[0, 1], [2, 3]])), Budget(0))
    assert labels[0] == labels[1]
    assert labels[2] == labels[3]
