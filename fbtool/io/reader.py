"""Read a graph: tell the format by the file's contents, and hand it to that format's reader."""

import os
import re

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import declared
from fbtool.io.edge_table import read_adjacency_list, read_edge_table
from fbtool.io.header import Columns
from fbtool.io.labels import clean_label
from fbtool.io.matrix import read_matrix, read_npy_graph
from fbtool.io.reading import UNDIRECTED_HINT, Reading, Remarks
from fbtool.io.source import NPY_MAGIC, Source, as_utf8, blaming, load, name_of
from fbtool.io.table import COLON_COMMAS, COLON_SPACES, TextTable, opening_comments
from fbtool.probabilities import Weights, require_weights
from fbtool.text import shown

_DECLARED = {
    "mtx": declared.read_matrix_market,
    "dimacs": declared.read_dimacs,
    "konect": declared.read_konect,
}
STRUCTURED_FORMATS = ("graphml", "gml", "json", "dot")
FORMATS = ("edges", "adjacency-list", "matrix", *_DECLARED, *STRUCTURED_FORMATS, "npy")

# A first line that settles the layout, by its delimiter and whether a header follows.
MARKS = {
    (" ", False): "# fbtool edge list, version 1: space-separated, no header",
    (" ", True): "# fbtool edge list, version 1: space-separated, with a header",
    (",", True): "# fbtool edge list, version 1: comma-separated, with a header",
    ("\t", True): "# fbtool edge list, version 1: tab-separated, with a header",
}

_COMMENT = re.compile(rb"[#%](?<=\s.)")
_COMMENTS = rb"(?:\s*+(?:[#%]|//).*+)*+\s*+"
_SIGNATURES: dict[str, bytes | re.Pattern[bytes]] = {
    # Below a title these banners would pass for comments, so their readers are left to object.
    "mtx": rb"(?i)(?:.*+\n){0,20}?\s*+%%?MatrixMarket\b",
    "konect": rb"(?i)(?:.*+\n){0,20}?\s*+%[ \t]*+(?:a?sym|bip)\b(?![ \t]++\w++[ \t]++\w)",
    "dimacs": declared.DIMACS,
    "graphml": rb"(?s)\s*+(?=<).{0,4000}?<graphml[\s>]",
    "gml": _COMMENTS + rb'(?:\w++[ \t]++(?:"[^"]*+"|[\d.]++)\s++){0,5}graph\s*+\[\s*+(?:\w+\s|#|])',
    "json": rb'\s*+(?:\{\s*+["}]|\[\s*+[\[{"])',
    "dot": rb"(?:\s*+(?:(?:#|//).*+|(?s:/\*.*?\*/)))*+\s*+"
    + rb'(?i:strict\s++)?(?i:(?:di)?graph)\s*+(?:[\w.\x80-\xff]++|"[^"]*+")?\s*+\{',
}
_NOT_READ = {
    "Pajek": _COMMENTS + rb"(?i:\*(?:vertices|network|arcs|edges)\b)",
    "GEXF, or other XML or HTML": rb"(?i)\s*+<(?:\?xml|gexf|!doctype|html|table)[\s>]",
    "UCINET DL, GDF or LEDA": _COMMENTS + rb"(?i:dl[\s,]++n\s*+=|nodedef>|LEDA\.GRAPH)",
    "a Git LFS pointer": rb"version https://git-lfs",
}
# These have no signature, and would pass for edge lists.
_NOT_READ_SUFFIXES = ("tgf", "g6", "s6", "metis", "lgl")


def read_graph(
    source: Source,
    *,
    undirected: bool = False,
    self_loops: bool = False,
    weights: Weights | None = None,
    format: str | None = None,
    header: bool | None = None,
    columns: Columns | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Reading:
    r"""Read a graph. What is not given is worked out from the file, or refused as in doubt.

    Args:
        source: A path, a binary file, "-" for standard input, or a data frame.
        undirected: Make every edge go both ways.
        self_loops: Let every node see its own loss.
        weights: "probabilities" reads the edges' weights as probabilities, and "ignore" makes every
            edge sure. A column headed probability, or a matrix of probabilities, needs neither.
        format: One of `FORMATS`.
        header: Whether a table starts with a header.
        columns: The source's and the target's column, by name or counted from 1.
        delimiter: "space", "tab", "arrow", or the characters between cells.
        encoding: Any that Python knows.

    Returns:
        The graph, with how it was read.

    >>> from io import BytesIO
    >>> reading = read_graph(BytesIO(b"From;To\ncheck;check\ncheck;pass\n"))
    >>> reading.description
    'directed edge list, semicolon-separated, with a header'
    """
    if format is not None and format not in FORMATS:
        raise FbtoolError(f"no format is called {shown(format)}; choose from {', '.join(FORMATS)}")
    columns = () if columns is None else columns
    if not isinstance(columns, list | tuple) or len(columns) not in (0, 2) or 0 in columns:
        raise FbtoolError(Argument("columns"), " takes two, by name or counted from 1")
    columns = tuple(at if type(at) is int and at > 0 else clean_label(str(at)) for at in columns)
    require_weights(weights)
    name, remarks = name_of(source), Remarks(weights)
    given = {
        "source": os.fspath(source) if isinstance(source, str | os.PathLike) else name,
        **{"undirected": undirected or None, "self_loops": self_loops or None, "format": format},
        **{"header": header, "columns": columns or None, "delimiter": delimiter},
        **{"encoding": encoding, "weights": weights},
    }
    with blaming(source):
        data = load(source)
        if format == "npy" or data.startswith(NPY_MAGIC):
            graph = read_npy_graph(data, remarks)
        else:
            data = as_utf8(data, encoding, remarks)
            format = format or _format_of(data, name)
            if format in _DECLARED:
                graph = _DECLARED[format](data, remarks)
            elif format in STRUCTURED_FORMATS:
                from fbtool.io.structured import read_structured  # networkx is slow to import.

                graph = read_structured(format, data, remarks)
            else:
                graph = _read_table(data, format, header, columns, delimiter, remarks)
        speaks_of_self_loops = any("self-loop" in comment for comment in opening_comments(data))
        del data
        if not remarks.kind.startswith("edge list"):
            kind = remarks.kind.partition(",")[0]
            if columns:
                raise FbtoolError(Argument("columns"), f" is for tables of edges, not for {kind}")
            if format not in STRUCTURED_FORMATS or format == "dot":
                remarks.extras.append(f"another format ({kind})")
        if undirected:
            graph, remarks.direction = graph.undirected(), "undirected"
            remarks.notes = [note for note in remarks.notes if note != UNDIRECTED_HINT]
        if self_loops:
            graph = graph.with_self_loops()
    notes, extras = tuple(remarks.notes), tuple(dict.fromkeys(remarks.extras))
    arguments = {argument: value for argument, value in given.items() if value is not None}
    kind = remarks.kind if graph.is_sure else f"{remarks.kind}, with probabilities"
    description = f"{remarks.direction} {kind}"
    no_loops = graph.node_count > 1 and not (graph.self_loop_count or speaks_of_self_loops)
    return Reading(graph, name, description, notes, extras, arguments, no_loops)


def _format_of(data: bytes, name: str) -> str | None:
    """The format that the file announces. None leaves a table of some kind."""
    for format, signature in _SIGNATURES.items():
        if re.match(signature, data):
            return format
    foreign = [what for what, signature in _NOT_READ.items() if re.match(signature, data)]
    suffixes = name.lower().split(".")[1:]
    foreign += [f"a .{suffix} file" for suffix in suffixes if suffix in _NOT_READ_SUFFIXES]
    if foreign:
        raise FbtoolError(f"this is {foreign[0]}, which is not read; use {', '.join(FORMATS)}")
    return "adjacency-list" if "adjlist" in suffixes else None


def _read_table(
    data: bytes,
    format: str | None,
    header: bool | None,
    columns: Columns,
    delimiter: str | None,
    remarks: Remarks,
) -> FeedbackGraph:
    comments = opening_comments(data)
    for (marked, headed), mark in MARKS.items():
        if mark in comments:
            comments.remove(mark)
            format, delimiter = format or "edges", delimiter or marked
            header = headed if header is None else header
    table = TextTable(data, delimiter)
    if not table.head:
        raise FbtoolError("it has no nodes: every line is blank or a comment")
    later = (data.find(mark, table.head[0].offset) for mark in (b"#", b"%"))
    if comments or any(at > 0 and _COMMENT.search(data, at) for at in later):
        remarks.extras.append("comments")
    with_colons = table.separator in (COLON_SPACES, COLON_COMMAS)
    if format == "adjacency-list" or (format is None and with_colons):
        return read_adjacency_list(table, header, remarks)
    may_be_matrix = format == "matrix" or not (format or columns)
    graph = read_matrix(table, header, format == "matrix", remarks) if may_be_matrix else None
    return graph or read_edge_table(table, header, columns, format == "edges", remarks)
