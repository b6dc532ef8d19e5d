"""The files in files/, against the results listed beside them."""

import csv
from pathlib import Path

import pytest

from fbtool.analysis import analyze
from fbtool.errors import FbtoolError
from fbtool.io import read_graph

FILES = Path(__file__).parent / "files"
ROWS = list(csv.DictReader((FILES / "expected.tsv").read_text().splitlines(), delimiter="\t"))
COMPLAINTS = {
    "empty.txt": "no nodes",
    "adjacency-list.txt": "differ in length.*--format adjacency-list.*--format edges",
    "truncated.mtx": "declares 5 entries but has 2",
    "truncated.txt.gz": "gzip data ends early",
    "graphviz.dot": "DOT.*does not read.*edge lists.*GraphML",
    "missing-source.csv": "line 3 .* has no source",
}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_saved_file(row):
    if row["error"]:
        with pytest.raises(FbtoolError, match=f"^{row['file']}: .*{COMPLAINTS[row['file']]}"):
            read_graph(FILES / row["file"])
        return
    graph = read_graph(FILES / row["file"]).graph
    assert (graph.node_count, graph.edge_count) == (int(row["nodes"]), int(row["edges"]))
    result = analyze(graph)
    assert result.graph_class.value == row["class"]
    assert (result.alpha.lower, result.alpha.upper) == (int(row["alpha"]),) * 2
    assert (result.delta.lower, result.delta.upper) == (int(row["delta"]),) * 2
