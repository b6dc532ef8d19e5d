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
    "adjacency-list.txt": "differ in length.*format='adjacency-list'.*format='edges'",
    "truncated.mtx": "declares 5 entries but has 2",
    "truncated.txt.gz": "gzip data ends early",
    "missing-source.csv": "line 3 .* has no source",
    "biogrid-hash-header.tsv": r"columns=\(2, 3\)",
    "r-scientific-id.csv": r"100000 on line 3 and 1e\+05 on line 4 may be one node",
    "pandas-float-ids.csv": "1 on line 2 and 1.0 on line 2 may be one node",
    "edge-index-savetxt.txt": "sources above targets.*; write one edge a line",
    "total-footer.csv": "line 4 .* total .* remove it",
    "angle-pairs.txt": "brackets; write each edge as",
    "named-paren-pairs.txt": "brackets; write each edge as",
    "unknown-header-short.csv": "line 1 .*header=True",
    "pandas-default-header.csv": "line 1 .*header=True",
    "melted-matrix.csv": "line 3 .* no edge; list only edges",
    "colour-codes.txt": "oak on line 1 and .*32moak.* may be one node",
    "konect-dynamic.txt": "dynamic KONECT .* list only those that stay",
    "cytoscape.sif": r"columns=\(1, 3\)",
    "metis.graph": "METIS.*one edge a line",
    "na-target.csv": "NA on line 5 .* missing value; leave the cell blank",
    "u-v-columns-late.csv": r"columns=\(3, 4\)",
}
# What the complaint advises, where that is an argument.
SETTLED_BY = {
    "biogrid-hash-header.tsv": {"columns": ("Gene Interactor A", "gene interactor b")},
    "unknown-header-short.csv": {"header": True},
    "pandas-default-header.csv": {"header": True},
    "cytoscape.sif": {"columns": (1, 3)},
    "u-v-columns-late.csv": {"columns": (3, 4)},
}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_saved_file(row):
    if row["error"] or (row["either"] and row["file"] in COMPLAINTS):
        with pytest.raises(FbtoolError, match=f"^{row['file']}: .*{COMPLAINTS[row['file']]}"):
            read_graph(FILES / row["file"])
        if row["file"] not in SETTLED_BY:
            return
    graph = read_graph(FILES / row["file"], **SETTLED_BY.get(row["file"], {})).graph
    assert (graph.node_count, graph.edge_count) == (int(row["nodes"]), int(row["edges"]))
    result = analyze(graph)
    assert result.graph_class.value == row["class"]
    assert (result.alpha.lower, result.alpha.upper) == (int(row["alpha"]),) * 2
    assert (result.delta.lower, result.delta.upper) == (int(row["delta"]),) * 2
