"""Formats that number their nodes from 1 and declare their size: Matrix Market, DIMACS, KONECT."""

import re

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.cells import TextRows, split
from fbtool.io.matrix import edges_among, probabilities_of
from fbtool.io.reading import Remarks, assembled, in_doubt
from fbtool.io.table import SPACES
from fbtool.limits import MAX_EDGES, MAX_NODES, require_at_most
from fbtool.probabilities import listed_probabilities
from fbtool.sparse import Floats, Ints
from fbtool.text import shown

_COUNT = rb"[ \t]++(\d{1,100}+)"
_END = rb"[ \t]*+(?:\n|\Z)"
_MATRIX_MARKET = re.compile(rb"\s*+%%?MatrixMarket\b(.*)", re.IGNORECASE)
_SIZE_LINE = re.compile(
    rb"(?:\s*+%.*+)*+\s*+(\d{1,100}+)" + _COUNT + b"(?:" + _COUNT + b")?" + _END
)
DIMACS = re.compile(
    rb"(?:\s*+(?:c(?!\S)|[#%]).*+)*+\s*+p[ \t]++([A-Za-z]++)" + _COUNT * 2
    + b"(?:" + _COUNT + rb")?.*+\n?"
)  # fmt: skip
_KONECT = re.compile(
    rb"\s*+%[ \t]*+(sym|asym|bip)(?:[ \t]++(\w++))?" + _END
    + rb"(?:%[ \t]*+(\d{1,100}+)(?:" + _COUNT + b"(?:" + _COUNT + b")?)?" + _END + b")?"
)  # fmt: skip
_TOO_FEW = "has too few numbers; is the file cut short?"
_SYMMETRIES = ("general", "symmetric", "skew-symmetric", "hermitian")
_DIRECTED_PROBLEMS = ("sp", "max", "min", "arc", "asn")
_UNDIRECTED_PROBLEMS = ("edge", "edges", "col", "clq", "td", "tw", "ds", "vc", "cep", "tww", "ocr")


def read_matrix_market(data: bytes, remarks: Remarks) -> FeedbackGraph:
    banner = _MATRIX_MARKET.match(data)
    words = banner[1].decode().lower().split() if banner else []
    if len(words) < 4 or words[1] not in ("coordinate", "array") or words[3] not in _SYMMETRIES:
        raise FbtoolError("line 1 is not like `%%MatrixMarket matrix coordinate pattern general`")
    _, storage, field, symmetry = words[:4]
    sizes = _SIZE_LINE.match(data)
    if not sizes or (sizes[3] is None) != (storage == "array"):
        raise FbtoolError("the line that gives the matrix's size is missing or damaged")
    size = int(sizes[1])
    if size != int(sizes[2]):
        raise FbtoolError(f"an adjacency matrix is square, but this is {size} by {int(sizes[2])}")
    _require_limits(size, int(sizes[3] or 0))
    remarks.kind = "Matrix Market"
    value_columns = {"pattern": 0, "complex": 2}.get(field, 1)
    dense, gap = storage == "array", int(symmetry == "skew-symmetric")
    # An array is stored by columns, of which a symmetric one keeps the lower half.
    stored = size * size if symmetry == "general" else size * (size + 1) // 2 - gap * size
    rows = split(data, SPACES, sizes.end())
    width = value_columns if dense else 2 + value_columns
    rows.refuse(rows.widths > width, f"has more numbers than an entry of the kind {shown(field)}")
    values = _numbers(rows, range(width - value_columns, width))
    _require_count(stored if dense else int(sizes[3]), len(rows), "entries")
    # A pattern's entries are 1. Complex ones are no probabilities, so they only mark edges.
    is_edge = edges_among(values).sum(axis=1) >= min(value_columns, 1)
    if not dense:
        ends = _ends(rows, size)[is_edge]
    elif symmetry == "general":
        ends = np.argwhere(is_edge.reshape(size, size))[:, ::-1]
    else:
        ends = np.column_stack(np.triu_indices(size, gap))[is_edge]
    probabilities = probabilities_of(values[is_edge, 0], remarks) if value_columns == 1 else None
    mutual = symmetry != "general"
    return assembled(np.arange(1, size + 1), ends[:, 0], ends[:, 1], remarks, probabilities, mutual)


def read_dimacs(data: bytes, remarks: Remarks) -> FeedbackGraph:
    """DIMACS, whose edges start with e or a, and PACE, whose edges are bare."""
    problem = DIMACS.match(data)
    if not problem:
        raise FbtoolError("a DIMACS or PACE file needs a line like `p edge 4 2` above its edges")
    kind, size, declared = problem[1].decode().lower(), int(problem[2]), int(problem[3])
    if kind == "ocr" and problem[4]:  # Two layers of nodes, and then the edges.
        size, declared = size + declared, int(problem[4])
    if kind not in _DIRECTED_PROBLEMS + _UNDIRECTED_PROBLEMS:
        raise FbtoolError(f"`p {shown(kind)}` is not a kind of graph that fbtool reads")
    _require_limits(size, declared)
    mutual = kind in _UNDIRECTED_PROBLEMS
    # Comments may hold stray quotes, which mean nothing here.
    rows = split(data.replace(b'"', b"'"), SPACES, problem.end())
    tags = np.frombuffer(data, np.uint8)[rows.column(0).starts]
    is_edge = ~np.isin(tags, list(b"cnvdx"))
    rows, is_tagged = rows[is_edge], tags[is_edge] == ord("e" if mutual else "a")
    rows.refuse(rows.widths < is_tagged + 2, _TOO_FEW)
    rows = TextRows(rows.cells, rows.firsts + is_tagged, rows.widths - is_tagged)
    graph, tagged = _listed(rows, size, mutual, remarks), is_tagged.any()
    remarks.kind = "DIMACS" if tagged or kind in _UNDIRECTED_PROBLEMS[:4] else "PACE"
    # Some colouring instances count an edge twice and list it once, or the reverse.
    twice = sorted((declared, len(rows))) == [graph.edge_count / 2, graph.edge_count]
    if not (twice and mutual and (tagged or declared < len(rows))):
        _require_count(declared, len(rows), "edges")
    return graph


def read_konect(data: bytes, remarks: Remarks) -> FeedbackGraph:
    banner = _KONECT.match(data)
    if not banner:
        raise FbtoolError("a KONECT file starts with a line like `% sym unweighted` or `% asym`")
    if banner[1] == b"bip":
        fault = "a bipartite KONECT file numbers its two sides apart; to join equal numbers,"
        raise in_doubt(fault, format="edges")
    if banner[2] == b"dynamic":
        raise FbtoolError("a dynamic KONECT file also removes edges; list only those that stay")
    size = max(int(banner[4] or 0), int(banner[5] or 0))
    _require_limits(size, int(banner[3] or 0))
    rows = split(data, SPACES)
    _require_count(int(banner[3] or len(rows)), len(rows), "edges")
    remarks.kind = "KONECT"
    size = size or int(_ends(rows, MAX_NODES).max(initial=-1)) + 1
    return _listed(rows, size, banner[1] == b"sym", remarks)


def _listed(rows: TextRows, size: int, mutual: bool, remarks: Remarks) -> FeedbackGraph:
    """The graph of rows that hold two nodes and perhaps a weight."""
    ends, probabilities = _ends(rows, size), None
    if not np.isnan(weights := rows.column(2).numbers()).all():
        probabilities = listed_probabilities(weights, "the weights", remarks.weights)
        if probabilities is None:
            remarks.ignored("weights", "Ignored the edges' weights.")
    return assembled(np.arange(1, size + 1), ends[:, 0], ends[:, 1], remarks, probabilities, mutual)


def _numbers(rows: TextRows, columns: range) -> Floats:
    """The numbers in these columns, a row a row."""
    rows.refuse(rows.widths < columns.stop, _TOO_FEW)
    values = rows.column(columns).numbers().reshape(len(rows), len(columns))
    rows.refuse(np.isnan(values).sum(axis=1) > 0, "has a word where a number belongs")
    return values


def _ends(rows: TextRows, size: int) -> Ints:
    ends = _numbers(rows, range(2))
    wrong = (ends < 1) | (ends > size) | (ends != ends.round())
    rows.refuse(wrong[:, 0] | wrong[:, 1], f"names a node that is not one of 1 to {size:,}")
    return ends.astype(np.int32) - np.int32(1)


def _require_limits(nodes: int, edges: int) -> None:
    require_at_most(nodes, MAX_NODES, "nodes")
    require_at_most(edges, MAX_EDGES, "edges")


def _require_count(declared: int, found: int, what: str) -> None:
    if found != declared:
        verdict = "it is cut short" if found < declared else "the count or the list is wrong"
        raise FbtoolError(f"it declares {declared:,} {what} but has {found:,}, so {verdict}")
