"""Matrices, formats that declare things, and formats that are refused."""

import bz2
import gzip
import json
import lzma
from io import BytesIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import read_graph

MTX = "%%MatrixMarket matrix "
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
DIRECTED = GRAPHML.format('<graph edgedefault="directed">{}</graph>')


def read(text, **options):
    return read_graph(BytesIO(text.encode() if isinstance(text, str) else text), **options).graph


def test_a_comment_on_self_loops_ends_the_warning_in_any_format():
    text = MTX + "coordinate pattern general\n{}2 2 1\n1 2\n"
    assert read_graph(BytesIO(text.format("").encode())).may_assume_self_loops
    assert not read_graph(BytesIO(text.format("% no self-loops\n").encode())).may_assume_self_loops


def saved(save, *values, **options):
    file = BytesIO()
    save(file, *values, **options)
    return file.getvalue()


@pytest.mark.parametrize("size", [3, 4, 99, 100, 101])
def test_matrices_as_numpy_and_pandas_save_them(size):
    matrix = np.random.default_rng(size).random((size, size)) < 0.4
    numbered = FeedbackGraph.from_matrix(matrix)
    assert read(saved(np.save, matrix)) == numbered
    assert read(saved(np.save, np.asfortranarray(matrix, ">f4"))) == numbered
    assert read(saved(np.savetxt, matrix)) == numbered
    assert read(saved(np.savetxt, matrix, fmt="%d", delimiter=",")) == numbered
    assert read(pd.DataFrame(matrix).to_csv()) == numbered
    assert read(pd.DataFrame(matrix * 1).to_csv(index=False)) == numbered
    labels = [f"arm {node}" for node in range(size)]
    named = FeedbackGraph.from_matrix(matrix, labels)
    frame = pd.DataFrame(matrix * 1.0, labels, labels)
    assert read(frame.to_csv(sep=";", decimal=",")) == named
    assert read("Who sees whom\n\n" + frame[::-1].to_csv(index_label="played")) == named
    assert read(frame.to_csv(sep=" ", index_label=False)) == named
    assert read(frame.to_csv(sep="\t")) == named
    assert read(frame.to_csv(header=False)) == named
    assert read(frame.to_csv(index=False)) == named
    assert read(frame.reset_index(drop=True).to_csv()) == named
    assert read((frame * 2.5).replace(0, np.nan).to_csv()) == named


@pytest.mark.parametrize(
    ("text", "labels", "matrix"),
    [
        ("1 1 1\n0 1 1\n0 0 1\n", "012", [[1, 1, 1], [0, 1, 1], [0, 0, 1]]),
        (",a,b\na,1,1\nb,0,0\n", "ab", [[1, 1], [0, 0]]),
        ("  a b\na 1 1\nb 0 0\n", "ab", [[1, 1], [0, 0]]),
        (",0,1\n0,1,1\n1,0,0\n", "01", [[1, 1], [0, 0]]),
        (MTX + "coordinate real general\n% c\n2 2 2\n1 2 2.5\n2 1 0\n", "12", [[0, 1], [0, 0]]),
        (MTX + "coordinate complex hermitian\n2 2 1\n2 1 0 1\n", "12", [[0, 1], [1, 0]]),
        (MTX + "array real general\n2 2\n1\n0\n1\n0\n", "12", [[1, 1], [0, 0]]),
        (MTX + "array real symmetric\n2 2\n0\n1\n1\n", "12", [[0, 1], [1, 1]]),
        (MTX + "array real skew-symmetric\n2 2\n-1\n", "12", [[0, 1], [1, 0]]),
        (MTX + "coordinate pattern general\n2 2 0", "12", [[0, 0], [0, 0]]),
        ('c 5" "x\np edge 2 1\nc "\nn 1 9\ne 1 2\n', "12", [[0, 1], [1, 0]]),
        ("p edge 2 2\ne 1 2\n", "12", [[0, 1], [1, 0]]),
        ("p edge 2 2\ne 1 2\ne 2 1\n", "12", [[0, 1], [1, 0]]),
        ("p edge 2 1\ne 1 2\ne 2 1\n", "12", [[0, 1], [1, 0]]),
        ("p sp 2 1\na 2 1 7\n", "12", [[0, 0], [1, 0]]),
        ("p td 3 1\n1 2\n", "123", [[0, 1, 0], [1, 0, 0], [0, 0, 0]]),
        ("% asym posweighted\n% 1 3 3\n2 1 5\n", "123", [[0, 0, 0], [1, 0, 0], [0, 0, 0]]),
        ("/* c */ strict digraph G {\n a -> b -> b\n}", "ab", [[0, 1], [0, 1]]),
        (
            "graph { rankdir=LR; node [shape=box]; a -- b; c }",
            "abc",
            [[0, 1, 0], [1, 0, 0], [0] * 3],
        ),
        ('digraph { "a:x":n -> {"a:x" b} [color=red] }', ["a:x", "b"], [[1, 1], [0, 0]]),
        ('digraph { a -> b [label="--"] // a -- b\n}', "ab", [[0, 1], [0, 0]]),
        ("digraph { subgraph s { a -> b [dir=back] } }", "ab", [[0, 0], [1, 0]]),
        ('digraph { 0 [label="a"]; 1 [label=b]; 0 -> 1 [dir=both] }', "ab", [[0, 1], [1, 0]]),
        ("% sym unweighted\n1 2\n", "12", [[0, 1], [1, 0]]),
        ('graph [ node [ id 1 label "é" ] node [ id 2 label "b" ] ]', "éb", [[0, 0], [0, 0]]),
        ('graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', "12", [[0, 0], [0, 0]]),
        (
            '{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}',
            "ab",
            [[0, 0], [1, 0]],
        ),
    ],
)
def test_format(text, labels, matrix):
    assert read(text) == FeedbackGraph.from_matrix(matrix, labels)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_files_that_networkx_writes(kind):
    graph = kind([("é", "b"), ("b", "b"), ("é", "b"), ("c", "é")])
    graph.add_node("alone", colour="red")
    expected = FeedbackGraph.from_networkx(graph)
    assert read("\n".join(nx.generate_gml(graph))) == expected
    assert read(saved(lambda file: nx.write_graphml(graph, file))) == expected
    for key in ("edges", "links"):
        assert read(json.dumps(nx.node_link_data(graph, edges=key))) == expected
    listed = saved(lambda file: nx.write_adjlist(graph, file))
    assert read(listed, format="adjacency-list", undirected=not graph.is_directed()) == expected


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_packed_files(packer):
    packed = packer.compress(b"a b\n")
    assert read(packed) == FeedbackGraph.from_edges([("a", "b")])
    with pytest.raises(FbtoolError, match="ends early"):
        read(packed[:-5])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("0 0 1\n0 1 1\n1 1 1\n", "format='matrix' or format='edges'"),
        ("0 2 0\n0 0 3\n1 0 0\n", "format='matrix' or format='edges'"),
        ("1 0 0 1\n0 1 0 0\n0 0 1 0\n", "not a square"),
        ("1 0 1\n0 1 0\n0 0\n", "not a square|differ in length"),
        ("1,0,0,1\n0,1,,0\n0,0,1,0\n1,1,1,1\n", "not a square"),
        ("101\n010\n001\n", "square of separate numbers"),
        ("[[1 0]\n [0 1]]\n", "JSON"),
        (",a,b\na,1,x\nb,0,1\n", "line 2 .* no number in column 3"),
        (",a,b,c\na,1,1,0\nb,0,1,1\nd,0,1,0\n", "column c, but no such row"),
        (",A,B,C\nc,0,0,1\nb,0,0,0\na,1,1,0\n", "column A, but no such row"),
        (",a,b,c\na,1,1,0\nb,0,1,1\n", "square"),
        (saved(np.save, np.ones((5, 2))), "shape"),
        (saved(np.save, np.array([[None]])), "no table of numbers"),
        (saved(np.save, np.ones((5, 5)))[:-1], "cut short"),
        (MTX + "coordinate pattern general\n2 3 0\n", "2 by 3"),
        (MTX + "coordinate pattern general\n2 2 1\n0 1\n", "line 3 .* not one of 1 to 2"),
        (MTX + "coordinate pattern general\n2 2 1\n1 1\n2 2\n", "declares 1 entries but has 2"),
        (MTX + "coordinate real general\n2 2 1\n1 1", "line 3 .* too few"),
        (MTX + f"coordinate pattern general\n{10**12} {10**12} 0\n", "limit"),
        (f"p edge {10**12} 0\n", "limit"),
        (f"% sym unweighted\n% 1 {10**12} {10**12}\n1 2\n", "limit"),
        ("p edge 4 3\ne 1 2\n", "cut short"),
        ("p td 4 2\n1 2\n", "cut short"),
        ("% sym unweighted\n% 2 3 3\n1 2\n", "cut short"),
        ("```\n" + MTX + "coordinate pattern general\n3 3 1\n1 2\n```\n", "line 1 is not like"),
        ("Exported today\n% sym unweighted\n1 2\n", "a KONECT file starts with"),
        ("% SYM UNWEIGHTED\n1 2\n", "a KONECT file starts with"),
        ("% bip unweighted\n1 1\n", "bipartite"),
        ("p cnf 2 1\n1 -2 0\n", "p cnf"),
        ("graph [ node [ id 1 ]", "not valid GML"),
        (DIRECTED.format('<node id="a"/><edge source="a"/>'), "declares 1 node"),
        (DIRECTED.format('<node id="a"><graph/></node>'), "2 graphs"),
        (GRAPHML.format("<graph/>"), "edgedefault"),
        ('<!DOCTYPE g [<!ENTITY a "b">]>' + DIRECTED.format(""), "entities"),
        ('{"a": ["b"]}', "node-link"),
        ('{"nodes": ["a"], "edges": [["a", "a"]]}', "node-link JSON, like"),
        ("graph [ " + "a [ " * 100_000, "GML"),
        ("[" * 100_000, "JSON"),
        ("// c\nstrict digraph G {\n a -> b\n", "not valid DOT"),
        ("digraph { a -> b } b -> c", "not valid DOT"),
        ("graph { a -> b }", "a digraph's edges are written ->"),
        (MTX + "coordinate pattern general\n2 2 1\n1 2 0.5\n", "line 3 .* more numbers"),
        ("digraph { a } digraph { b }", "2 graphs"),
        ("digraph " + "{" * 50 + "}" * 50, "limit"),
        ('*Vertices 2\n1 "a"\n', "Pajek"),
        ('<?xml version="1.0"?>\n<gexf version="1.2">', "GEXF"),
        (b"PK\x03\x04\x14\x00", "spreadsheet"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_refusal(text, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        read(text)
