"""Edges' probabilities, as files give them and as fbtool writes and generates them."""

import json
from io import BytesIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fbtool import FbtoolError, FeedbackGraph, generate, read_graph, write_graph
from fbtool.analysis import as_graph
from fbtool.cli.main import cli
from fbtool.json_form import graph_from, graph_json

AUDIT = FeedbackGraph.from_edges([("1", "1"), ("1", "2", 0.2)])
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="p" for="edge" attr.name="probability" attr.type="double"><default>0.2</default></key>
<graph edgedefault="directed"><node id="1"/><node id="2"/><edge source="1" target="2"%s/>
<edge source="1" target="1"><data key="p">1</data></edge></graph></graphml>"""


def read(text, **options):
    return read_graph(BytesIO(text.encode()), **options).graph


@pytest.mark.parametrize(
    "text",
    [
        "source,target,probability\n1,1,1\n1,2,0.2\n2,1,0\n",
        "Detection probability;From;To;cost\n100%;1;1;0,5\n20%;1;2;0,5\n",
        "played,seen,probability (%)\n1,1,100\n1,2,20\n",
        "played,seen,probability\n1,1,100%\n1,2,20%\n",
        "u v prob\n1 1 1\n1 2 0.2\n",
        "# source target probability\n1 1 1\n1 2 0.2\n",
        "1 1 {}\n1 2 {'weight': 3, 'probability': np.float64(0.2)}\n",
        ",1,2\n1,1,0.2\n2,0,0\n",
        ",1,2\n1,100%,20%\n2,0%,0%\n",
        "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 0.2\n1 1 1\n",
        "%%MatrixMarket matrix array real general\n2 2\n1\n0\n0.2\n0\n",
        "digraph { 1 -> 1; edge [probability=0.2]; 1 -> 2 }",
        GRAPHML % "",
    ],
)
def test_probabilities_that_need_no_option(text):
    assert read(text) == AUDIT
    assert read(text, weights="ignore") == AUDIT.without_probabilities()


@pytest.mark.parametrize(
    "text",
    [
        "1 1\n1 2 0.2\n",
        "source,target,year,weight\n1,1,2020,1\n1,2,2021,0.2\n",
        "1 1 {'weight': 1}\n1 2 {'weight': 0.2}\n",
        "p sp 2 2\na 1 1 1\na 1 2 0.2\n",
        "% asym posweighted\n1 1 1\n1 2 0.2\n",
        'digraph { 1 -> 1; 1 -> 2 [label="0.2"] }',
        GRAPHML.replace("probability", "weight") % "",
    ],
)
def test_other_weights_are_in_doubt(text):
    with pytest.raises(FbtoolError, match="weights='probabilities' or weights='ignore'"):
        read(text)
    assert read(text, weights="probabilities") == AUDIT
    assert read(text, weights="ignore") == AUDIT.without_probabilities()


@pytest.mark.parametrize(
    "text",
    [
        "source,target,type,probability\n1,1,directed,1\n1,2,undirected,0.2\n",
        "graph { 1 -- 1; 1 -- 2 [probability=0.2] }",
        GRAPHML % ' directed="false"',
    ],
)
def test_a_mutual_edge_has_its_probability_both_ways(text):
    assert read(text) == AUDIT.undirected()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("source,target,probability\na,b,0.5\nb,a,20\n", r"line 3 .* outside \[0, 1\]"),
        ("source,target,probability\na,b,0.5\nb,a,\n", "line 3 .* no probability"),
        ("source,target,probability\na,b,0.5\na,b,0.4\n", "two probabilities, 0.5 and 0.4"),
        ("source,target,prob,chance\na,b,0.5,1\n", "both prob and chance"),
        ("a,b,,note\n1,0.5,a,7\n0,1,b,8\n", "matrix"),
        ("1 0.5\n0.5 1\n", "format='matrix'"),
        ("digraph { a -> b [probability=high] }", "high, not a number"),
        ("".join(f"{n} {n + 1} 1\n" for n in range(200)) + "7 3 0.5\n", "weights='ignore'"),
    ],
    ids=lambda value: value[:40],
)
def test_refusal(text, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        read(text)


@pytest.mark.parametrize("size", [3, 4, 50, 120])
def test_a_matrix_of_probabilities_in_every_form(size):
    matrix = np.eye(size) + 1e-9
    expected = FeedbackGraph.from_matrix(np.minimum(matrix, 1))
    assert expected.probability(0, 1) == 1e-9
    for save in (np.save, np.savetxt):
        save(file := BytesIO(), matrix)
        assert read_graph(BytesIO(file.getvalue())).graph == expected
    assert as_graph(matrix) == as_graph(pd.DataFrame(matrix)) == expected


@pytest.mark.parametrize("name", ["g.txt", "g.csv", "g.tsv", "g.json", "g.gml", "g.graphml"])
@settings(max_examples=20)
@given(
    arrays(float, (4, 4), elements=st.sampled_from([0, 0, 1, 1 / 3, 1e-9])),
    st.permutations(["source", "target", "probability", "0.5", "a b", "1"]),
)
def test_round_trip(tmp_path, name, matrix, labels):
    graph = FeedbackGraph.from_matrix(matrix, labels[:4])
    write_graph(graph, tmp_path / name)
    assert read_graph(tmp_path / name).graph == graph
    assert graph_from(json.loads(b"".join(graph_json(graph)))) == graph


def test_the_flag_settles_the_doubt():
    text = "a a 1\na b 0.5\n"
    refused = CliRunner().invoke(cli, ["analyze", "-"], input=text)
    assert "--weights probabilities or --weights ignore" in refused.stderr
    settled = CliRunner().invoke(cli, ["analyze", "-", "--weights", "ignore"], input=text)
    assert "2 nodes, 2 edges" in settled.stdout


def test_generate_makes_a_family_uncertain():
    words = ["inventory", "3", "--edge-probability", "0.1", "--loop-probability", "0.5"]
    text = CliRunner().invoke(cli, ["generate", *words]).stdout
    assert " ".join(words) in text
    assert read(text) == FeedbackGraph.from_matrix([[0.5, 0, 0], [0.1, 0.5, 0], [0.1, 0.1, 0.5]])


def test_power_law_is_networkxs_graph_with_loops():
    expected = FeedbackGraph.from_networkx(nx.barabasi_albert_graph(50, 3, seed=4))
    assert set(generate("power-law", 50, links=3, seed=4).edges()) == set(
        expected.with_self_loops().edges()
    )


def test_power_law_takes_a_whole_number_of_links_below_k():
    assert generate("power-law", 10, links=2.0) == generate("power-law", 10, links=2)
    for links in (0, 2.5, "2", None, True, 10):
        with pytest.raises(FbtoolError, match="links"):
            generate("power-law", 10, links=links)


def test_planted_partition_has_the_asked_densities():
    sees = generate("planted-partition", 400, probability=0.6, between=0.1).sees.to_dense()
    assert (sees == sees.T).all() and sees.diagonal().all()
    assert sees[200:, 200:].mean() == pytest.approx(0.6, abs=0.02)
    assert sees[:200, 200:].mean() == pytest.approx(0.1, abs=0.01)


def test_two_columns_of_probabilities_can_be_ignored():
    text = "source,target,prob,chance\n1,1,0.5,0.9\n1,2,0.2,0.3\n"
    assert read(text, weights="ignore") == AUDIT.without_probabilities()
    assert read(text + "2,1,0,0\n", weights="ignore") == AUDIT.without_probabilities()
    with pytest.raises(FbtoolError, match="may mean the same"):
        read(text + "2,1,0.5,0\n", weights="ignore")
