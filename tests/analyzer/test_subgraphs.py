from itertools import islice

import pytest
from hypothesis import given, settings

import definitions as brute
import fbtool
from fbtool.budget import Budget
from fbtool.structure.preserving import preserving_sets
from fbtool.subgraphs import OutOfTime
from strategies import matrices


@given(matrices(max_nodes=5))
def test_every_set_gets_a_true_certificate(sees):
    graph = fbtool.FeedbackGraph.from_matrix(sees)
    for part in brute.subsets(brute.nodes(sees))[1:]:
        found = fbtool.check_subgraph(graph, part)
        assert found.preserves == brute.preserves(sees, part)
        if found.preserves:
            assert set(map(int, found.observers)) == set(brute.nodes(sees)) - part
            for node, observer in found.observers.items():
                assert int(observer) in part
                sight = brute.out_neighbours(sees, int(node)) & part
                assert sight <= brute.out_neighbours(sees, int(observer))
        else:
            sight = brute.out_neighbours(sees, int(found.counterexample)) & part
            assert sight == set(map(int, found.counterexample_sees))
            assert not any(sight <= brute.out_neighbours(sees, member) for member in part)


@settings(max_examples=200)
@given(matrices())
def test_the_list_has_each_preserving_set_once_smallest_first(sees):
    listed = list(preserving_sets(fbtool.FeedbackGraph.from_matrix(sees), 1, len(sees), Budget()))
    parts = brute.subsets(brute.nodes(sees))[1:]
    assert sorted(listed) == sorted(sorted(part) for part in parts if brute.preserves(sees, part))
    assert listed == sorted(listed, key=len)


@settings(max_examples=30)
@given(matrices(min_nodes=3, max_nodes=5))
def test_no_subgraph_hands_up_more_than_the_graph_allows(sees):
    whole = fbtool.analyze(sees)
    for subgraph in fbtool.preserving_subgraphs(sees):
        members = list(map(int, subgraph.graph.labels))
        assert subgraph.graph_class == brute.graph_class(sees[members][:, members])
        for column, rate in subgraph.best_known.items():
            assert rate.lower <= whole.best_known[column].upper


def test_the_list_is_lazy():
    first = islice(fbtool.preserving_subgraphs(fbtool.generate("bandit", 5000)), 2)
    assert [subgraph.graph.labels for subgraph in first] == [("0", "1"), ("0", "2")]


def test_a_cycle_has_only_itself():
    (only,) = fbtool.preserving_subgraphs(fbtool.generate("cycle", 40))
    assert only.graph.node_count == 40


def test_a_list_cut_short_says_so():
    with pytest.raises(OutOfTime):
        list(fbtool.preserving_subgraphs(fbtool.generate("bandit", 3), time_limit=0))
