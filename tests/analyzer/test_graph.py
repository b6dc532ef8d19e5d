import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fbtool
from fbtool import FbtoolError, FeedbackGraph
from fbtool.examples import example_paths
from fbtool.structure.classes import GraphClass
from strategies import graphs

integers = st.sampled_from([0, 1, 2, 3, 9, -4, 10**15])


@given(st.lists(st.tuples(integers, integers), min_size=1), st.lists(integers))
def test_an_integer_array_gives_the_same_graph_as_pairs(edges, nodes):
    graph = FeedbackGraph.from_edges(np.array(edges), nodes)
    assert graph == FeedbackGraph.from_edges(edges, nodes)
    assert set(graph.edges()) == {(str(u), str(v)) for u, v in edges}


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64])
@pytest.mark.parametrize("nodes", [range(1), range(4), range(5), range(9), range(1, 6)], ids=str)
@given(data=st.data())
def test_a_range_of_nodes_comes_first_and_other_ends_follow(dtype, nodes, data):
    ends = st.integers(data.draw(st.sampled_from([0, -1])), 4)
    edges = data.draw(st.lists(st.tuples(ends, ends)))
    graph = FeedbackGraph.from_edges(np.array(edges, dtype).reshape(-1, 2), nodes=nodes)
    order = list(dict.fromkeys([*nodes, *(end for edge in edges for end in edge)]))
    assert graph.labels == tuple(map(str, order))
    assert list(graph.edges()) == [
        (str(u), str(v)) for u in order for v in order if (u, v) in edges
    ]


@pytest.mark.parametrize("nodes", [["a", 2, "b"], [2**70], [True], np.array([2, 9], np.uint8)])
def test_an_array_of_edges_gives_what_its_pairs_do_with_any_nodes(nodes):
    edges = [(5, 2), (2, 7), (7, 5), (5, 5)]
    expected = FeedbackGraph.from_edges(edges, nodes)
    assert FeedbackGraph.from_edges(np.array(edges), nodes) == expected


@given(graphs())
def test_networkx_and_back(graph):
    assert FeedbackGraph.from_networkx(graph.to_networkx()) == graph


@given(graphs(min_nodes=2))
def test_edits_agree_with_networkx(graph):
    other = graph.to_networkx()
    assert set(graph.undirected().edges()) == set(other.to_undirected().to_directed().edges)
    assert set(graph.toggled(0, 1).edges()) == set(other.edges) ^ {("0", "1")}
    assert set(graph.renamed(0, "x").edges()) == set(nx.relabel_nodes(other, {"0": "x"}).edges)
    other.remove_node("0")
    assert graph.without_node(0) == FeedbackGraph.from_networkx(other)


def test_an_undirected_networkx_graph_goes_both_ways_and_gains_no_loops():
    found = fbtool.analyze(nx.petersen_graph())
    assert (found.graph.edge_count, found.alpha.upper, found.gamma.upper) == (30, 4, 4)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.ones((2, 3)), "square"),
        ([[1, 0], [1]], "one length"),
        ([("a", "b"), ("b", "a")], "from_edges"),
        ([[np.nan]], "NaN"),
        (nx.DiGraph(), "no nodes"),
        (nx.DiGraph([(1, "1")]), "both have the label 1"),
        ({"a": "b"}, "not a dict"),
    ],
)
def test_what_is_no_graph_is_refused(bad, message):
    with pytest.raises(FbtoolError, match=message):
        fbtool.analyze(bad)


@pytest.mark.parametrize(
    ("family", "size", "graph_class", "strongly", "edges", "alpha", "delta"),
    [
        ("full-information", 6, "full-information", True, 36, 1, 0),
        ("bandit", 6, "bandit", False, 6, 6, 0),
        ("apple-tasting", 2, "revealing", True, 2, 1, 0),
        ("revealing-action", 6, "revealing-action", False, 6, 5, 1),
        ("loopless-clique", 6, "revealing", False, 30, 1, 0),
        ("loopy-star", 6, "revealing", False, 11, 5, 0),
        ("cycle", 7, "weakly-observable", False, 7, 3, 7),
        ("looped-cycle", 7, "non-revealing", False, 14, 3, 0),
        ("disjoint-cliques", 7, "non-revealing", False, 25, 2, 0),
        ("tournament", 6, "revealing", True, 21, 1, 0),
        ("reserve-prices", 6, "revealing", True, 21, 1, 0),
    ],
)
def test_families(family, size, graph_class, strongly, edges, alpha, delta):
    found = fbtool.analyze(fbtool.generate(family, size))
    assert (found.graph_class, found.strongly_revealing) == (graph_class, strongly)
    assert (found.graph.edge_count, found.alpha.upper, found.delta.upper) == (edges, alpha, delta)


def test_a_random_graph_follows_its_seed_and_probability():
    first, again, other = (
        fbtool.generate("random", 200, seed=seed, probability=0.1) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert abs(first.edge_count - 4000) < 5 * 60


def test_there_is_an_example_of_every_class():
    assert {fbtool.analyze(path).graph_class for path in example_paths()} == set(GraphClass)


def test_an_infinite_entry_of_an_array_is_no_edge():
    assert list(fbtool.FeedbackGraph.from_matrix([[1, float("inf")], [2, 0]]).edges()) == [
        ("0", "0"),
        ("1", "0"),
    ]
