import csv
import gzip
import os
import stat
from io import BytesIO

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import atomic_write, clean_label, edge_list_text, read_graph, write_graph, writer
from strategies import matrices

WORDS = """
    0 1 2 3 01 1.0 -1 source target From to u p edge c e graph [ { digraph *Vertices # #a %a a#b
    #N/A -> a->b -- , a,b ; " "a" \\ NA =1+1 sep=; a: <graphml> ``` (a é 名
"""
PHRASES = [
    "low price",
    "a\tb",
    "a\nb",
    "a # b",
    "% sym",
    "p edge 2 1",
    "{'a': 1}",
    "\x1b[2J",
    "\x1a",
]
AWKWARD = WORDS.split() + PHRASES
characters = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
labels = st.sampled_from(AWKWARD) | st.text(characters, max_size=12).map(clean_label).filter(bool)


@st.composite
def labelled_graphs(draw):
    matrix = draw(matrices(max_nodes=5))
    size = len(matrix)
    pool = draw(st.sampled_from([labels, st.sampled_from(AWKWARD[:16])]))
    return FeedbackGraph.from_matrix(
        matrix, draw(st.lists(pool, min_size=size, max_size=size, unique=True))
    )


def reread(graph, comment=""):
    return read_graph(BytesIO("".join(edge_list_text(graph, comment)).encode())).graph


@pytest.mark.parametrize("name", ["g.txt", "g.CSV", "g.tsv", "g.json", "g.gml"])
@given(labelled_graphs())
def test_round_trip(tmp_path, name, graph):
    write_graph(graph, tmp_path / name)
    assert read_graph(tmp_path / name).graph == graph


def test_a_packed_file_holds_the_plain_one(tmp_path):
    graph = FeedbackGraph.from_edges([], AWKWARD).with_self_loops()
    write_graph(graph, plain := tmp_path / "g.csv")
    write_graph(graph, packed := tmp_path / "g.csv.gz")
    assert gzip.decompress(packed.read_bytes()) == plain.read_bytes()
    assert read_graph(packed).graph == graph


@given(labelled_graphs())
def test_graphml_round_trip_unless_xml_forbids_a_character(tmp_path, graph):
    if all(
        char in "\t\n" or (char >= " " and char not in "\ufffe\uffff")
        for char in "".join(graph.labels)
    ):
        write_graph(graph, tmp_path / "g.graphml")
        assert read_graph(tmp_path / "g.graphml").graph == graph
    else:
        with pytest.raises(FbtoolError, match="cannot hold"):
            write_graph(graph, tmp_path / "g.graphml")


@settings(max_examples=150)
@given(
    labelled_graphs(),
    st.text() | st.sampled_from(["target source", "Undirected graph\nNodes: 2 Edges: 1"]),
)
def test_no_comment_changes_the_graph(graph, comment):
    assert reread(graph, comment) == graph


@pytest.mark.parametrize("name", ["g.txt", "g.csv"])
@pytest.mark.parametrize("late", ["source", "target", "a b", "#a", "a,b", "0.5", "x:", "a--b"])
@pytest.mark.parametrize("first", [("400", "300"), ("v", "w"), ("played", "seen")])
def test_round_trip_past_the_rows_that_the_reader_judges_by(tmp_path, name, late, first):
    edges = [first, *((node, node + 1) for node in range(1, 299)), (299, late), (late, "target")]
    graph = FeedbackGraph.from_edges([tuple(map(str, edge)) for edge in edges])
    write_graph(graph, tmp_path / name)
    assert read_graph(tmp_path / name).graph == graph


@given(st.lists(st.tuples(*[st.sampled_from("abdfgh")] * 2), min_size=1))
def test_an_ordinary_graph_stays_a_plain_list(edges):
    graph = FeedbackGraph.from_edges(edges)
    lines = "".join(edge_list_text(graph)).splitlines()
    assert sorted(lines) == sorted({f"{source} {target}" for source, target in edges})
    assert FeedbackGraph.from_networkx(nx.parse_edgelist(lines, create_using=nx.DiGraph)) == graph


@pytest.mark.parametrize("is_marked", [False, True])
def test_a_graph_of_several_chunks(monkeypatch, is_marked):
    monkeypatch.setattr(writer, "_CHUNK_ROWS", 256)
    monkeypatch.setattr(writer, "_MOST_REREAD_EDGES", 600 if is_marked else 800)
    edges = np.random.default_rng(0).integers(0, 400, (700, 2))
    graph = FeedbackGraph.from_edges(edges, range(400))
    assert reread(graph) == graph
    assert next(edge_list_text(graph)).startswith("# fbtool edge list") == is_marked


def test_a_label_is_no_formula_in_a_spreadsheet(tmp_path):
    write_graph(FeedbackGraph.from_edges([("=1+1", "@a"), ("-1", "-a")]), tmp_path / "g.csv")
    rows = list(csv.reader((tmp_path / "g.csv").read_text().splitlines()))
    assert rows == [["source", "target"], ["\t=1+1", "\t@a"], ["-1", "\t-a"]]


@pytest.mark.parametrize(
    ("label", "name"),
    [("a", "g.dot"), ("a", "g.mtx.gz"), (" a", "g.txt"), ("", "g.csv"), ("e\u0301", "g.gml")],
)
def test_what_would_not_read_back_is_not_written(tmp_path, label, name):
    with pytest.raises(FbtoolError, match="cannot write"):
        write_graph(FeedbackGraph.from_edges([(label, label)]), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "g.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [found.read_text() for found in tmp_path.iterdir()] == ["old"]


def test_a_link_and_its_permissions_survive(tmp_path):
    path, link = tmp_path / "g.txt", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)


def test_standard_output_is_written_to_where_it_stands(capfd):
    os.write(1, b"before ")
    with atomic_write("/dev/stdout") as file:
        file.write(b"during ")
    os.write(1, b"after")
    assert capfd.readouterr().out == "before during after"


@pytest.mark.parametrize("name", [".", "missing/g.txt", "x" * 300])
def test_a_path_that_cannot_be_written(tmp_path, name):
    with pytest.raises(FbtoolError, match="cannot write"), atomic_write(tmp_path / name):
        pass
