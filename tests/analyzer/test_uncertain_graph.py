"""A graph with probabilities, against the dense matrix that it stands for."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph

chances = st.sampled_from([0.0, 0.25, 0.5, 1.0])
nodes = st.integers(0, 3)


def dense(graph):
    matrix = np.zeros((graph.node_count,) * 2)
    matrix[graph.edge_arrays()] = 1 if graph.is_sure else graph.probabilities
    return matrix.tolist()


@given(arrays(float, (4, 4), elements=chances), nodes, nodes, chances)
def test_derived_graphs_keep_the_probabilities(matrix, u, v, chance):
    graph = FeedbackGraph.from_matrix(matrix)
    assert dense(graph) == dense(graph.renamed(0, "x")) == matrix.tolist()
    assert graph.is_sure == np.isin(matrix, (0, 1)).all()
    assert graph.probability(u, v) == matrix[u, v]
    assert graph.is_sure or graph.seen_by_probabilities.tolist() == matrix.T[matrix.T > 0].tolist()
    assert dense(graph.with_node("x")) == np.pad(matrix, (0, 1)).tolist()
    assert dense(graph.without_node(u)) == np.delete(np.delete(matrix, u, 0), u, 1).tolist()
    assert dense(graph.with_self_loops()) == (matrix + np.diag(matrix.diagonal() == 0)).tolist()
    assert dense(graph.without_probabilities()) == (matrix > 0).tolist()
    upper = np.triu(matrix)
    assert dense(FeedbackGraph.from_matrix(upper).undirected()) == np.fmax(upper, upper.T).tolist()
    assert FeedbackGraph.from_networkx(graph.to_networkx()) == graph
    for changed, value in (
        (graph.with_probability(u, v, chance), chance),
        (graph.toggled(u, v), matrix[u, v] == 0),
        (graph.with_edges(np.array([u]), np.array([v])), 1),
    ):
        expected = matrix.copy()
        expected[u, v] = value
        assert dense(changed) == expected.tolist()
        assert (changed == graph) == (value == matrix[u, v])
        assert hash(changed) == hash(FeedbackGraph.from_matrix(expected))


def test_a_third_item_is_a_probability():
    graph = FeedbackGraph.from_edges([("a", "b", 0.2), ("a", "a"), ("a", "b", 0.2), ("b", "c", 0)])
    assert dense(graph) == [[1, 0.2, 0], [0, 0, 0], [0, 0, 0]]
    assert FeedbackGraph.from_edges([("a", "b", 1)]).probabilities is None


@pytest.mark.parametrize(
    ("edges", "complaint"),
    [
        ([("a", "b", 1.5)], "a → b is 1.5"),
        ([("a", "b", -0.1)], "a → b is -0.1"),
        ([("a", "b", np.nan)], "a → b is nan"),
        ([("a", "b", 0.5), ("a", "b")], "a → b has two probabilities, 0.5 and 1"),
        ([("a", "b", 0.5), ("b", "a", 0.2)], "two probabilities"),
        ([("a", "b", "c")], "an edge is"),
    ],
)
def test_bad_probabilities(edges, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        FeedbackGraph.from_edges(edges).undirected()


def test_faint_entries_never_count_as_sure():
    faint = np.eye(3) + 1e-9
    assert dense(FeedbackGraph.from_matrix(faint)) == np.minimum(faint, 1).tolist()
    assert FeedbackGraph.from_matrix(faint, weights="ignore").is_sure
    assert FeedbackGraph.from_matrix([[2, 7], [0.5, 3]]).is_sure
    with pytest.raises(FbtoolError, match=r"1.1 is outside .* weights='ignore'"):
        FeedbackGraph.from_matrix(np.eye(3) + 0.1)
    with pytest.raises(FbtoolError, match="masked"):
        FeedbackGraph.from_matrix(np.ma.masked_equal([[1, 9], [0, 1]], 9))


def test_the_weights_of_a_networkx_graph():
    graph = nx.DiGraph([("a", "b", {"weight": 0.5}), ("b", "b", {})])
    with pytest.raises(FbtoolError, match="weights='probabilities' or weights='ignore'"):
        FeedbackGraph.from_networkx(graph)
    assert dense(FeedbackGraph.from_networkx(graph, weights="probabilities")) == [[0, 0.5], [0, 1]]
    assert FeedbackGraph.from_networkx(graph, weights="ignore").is_sure
    graph.add_edge("a", "a", weight=3)
    assert FeedbackGraph.from_networkx(graph).is_sure
