"""Write a graph so that it reads back equal: the same labels, in the same order."""

import gzip
import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.atomic import atomic_write
from fbtool.io.header import WRITTEN_NAMES
from fbtool.io.labels import clean_label, is_number, quoted
from fbtool.io.reader import MARKS, STRUCTURED_FORMATS, read_graph
from fbtool.sparse import Floats, Ints
from fbtool.text import printable, shown

_CHUNK_ROWS = 2**16
_MOST_REREAD_EDGES = 100_000
_NO_TARGET = -1
_BARE = re.compile(r"-?\w[\w.+#/'-]*")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_DELIMITERS = {"csv": ",", "tsv": "\t", "tab": "\t"}
# An edge list under one of these names would mislead the next program, or fbtool itself.
_OTHER_FORMATS = re.compile(
    "mtx|mm|clq|col|gr|dimacs|konect|np[yz]|adjlist|dot|gv|net|paj|gexf|gdf|xml|tgf|[gs]6|metis|lgl"
    "|xlsx?|ods|mat|parquet|pkl|pickle|zip|tar|gz|bz2|xz|zst|pdf|png|svg|html|ya?ml"
)


def edge_list_text(graph: FeedbackGraph, comment: str = "") -> Iterator[str]:
    r"""The graph as lines `u v`, in chunks. A node gets a line of its own only where it must.

    If some edge is uncertain, there is a header and a third column of probabilities.

    >>> "".join(edge_list_text(FeedbackGraph.from_edges([("a", "b c")]), "An example"))
    '# An example\na "b c"\n'
    """
    lines = (f"# {printable(line)}".rstrip() + "\n" for line in comment.splitlines())
    return _table_text(graph, " ", "".join(lines))


def write_graph(graph: FeedbackGraph, path: str | os.PathLike[str]) -> None:
    """Write the format that the suffix names. `path` is replaced only on success.

    Args:
        graph: The graph.
        path: .csv, .tsv, .graphml, .gml and .json are what they say, .gz may follow, and any name
            that promises no other format gets an edge list.

    >>> import tempfile, fbtool
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_graph(fbtool.generate("bandit", 3), f"{folder}/bandit.csv")
    ...     fbtool.read_graph(f"{folder}/bandit.csv").graph.edge_count
    3
    """
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix[1:]
    try:
        chunks = _text_for(graph, suffix)
    except FbtoolError as error:
        raise FbtoolError(f"cannot write {printable(str(path))}: {error}") from None
    with atomic_write(path) as file:
        if name.endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                packed.writelines(map(str.encode, chunks))
        else:
            file.writelines(map(str.encode, chunks))


def _text_for(graph: FeedbackGraph, suffix: str) -> Iterable[str]:
    if _OTHER_FORMATS.fullmatch(suffix):
        raise FbtoolError(
            f"fbtool does not write .{suffix}; use .txt, .csv, .tsv, .graphml, .gml or .json"
        )
    if suffix not in STRUCTURED_FORMATS:
        return _table_text(graph, _DELIMITERS.get(suffix, " "), "")
    from fbtool.io.structured import structured_text  # networkx is slow to import.

    _require_writable(graph.labels)
    text = structured_text(suffix, graph)
    if not _reads_as(text, graph):
        raise FbtoolError(f".{suffix} cannot hold these labels exactly; use .txt or .csv")
    return [text]


def _table_text(graph: FeedbackGraph, delimiter: str, opening: str) -> Iterator[str]:
    """The table, below a line that gives its layout if the reader would be in doubt without one."""
    _require_writable(graph.labels)
    if headed := delimiter != " " or not graph.is_sure:
        opening += delimiter.join(WRITTEN_NAMES[: 3 - graph.is_sure]) + "\n"
    mark = MARKS[delimiter, headed] + "\n"
    chunks = _lines(graph, delimiter)
    # Trying takes longer than writing, and a comment does no harm in a plain edge list.
    if delimiter == " " and graph.edge_count > _MOST_REREAD_EDGES:
        return chain([mark, opening], chunks)
    text = opening + "".join(chunks)
    return iter([text if _reads_as(text, graph) else mark + text])


def _lines(graph: FeedbackGraph, delimiter: str) -> Iterator[str]:
    """The rows as text, many at a time."""
    sources, targets, probabilities = _rows(graph)
    cells = [_cell(label, for_spreadsheets=delimiter != " ") for label in graph.labels]
    heads = np.array(cells, dtype=object)
    tails = np.array([delimiter + cell for cell in cells] + [delimiter.strip(" ")], dtype=object)
    for start in range(0, len(sources), _CHUNK_ROWS):
        rows = slice(start, start + _CHUNK_ROWS)
        lines = heads[sources[rows]] + tails[targets[rows]]
        if not graph.is_sure:
            is_edge = targets[rows] != _NO_TARGET
            values = probabilities[rows][is_edge].tolist()
            lines[is_edge] += [f"{delimiter}{value}".removesuffix(".0") for value in values]
        yield "\n".join(lines) + "\n"


def _reads_as(text: str, graph: FeedbackGraph) -> bool:
    try:
        return read_graph(io.BytesIO(text.encode())).graph == graph
    except FbtoolError:
        return False


def _require_writable(labels: Iterable[str]) -> None:
    for label in labels:
        if not label or clean_label(label) != label or _UNWRITABLE.search(label):
            raise FbtoolError(
                f"the label {shown(ascii(label))} would not read back the same: labels are "
                "trimmed and normalised, and are never blank"
            )


def _cell(label: str, for_spreadsheets: bool) -> str:
    if for_spreadsheets and label[0] in "=+-@" and not is_number(label):
        return quoted("\t" + label)  # Not a formula to a spreadsheet; the reader trims the tab.
    return label if _BARE.fullmatch(label) else quoted(label)


def _rows(graph: FeedbackGraph) -> tuple[Ints, Ints, Floats]:
    """The edges, and as few lone nodes as it takes for the nodes to first appear in order.

    A row is a source, a target and a probability. A lone node's has `_NO_TARGET` and 0.
    """
    sources, targets = graph.edge_arrays()
    newest = np.maximum.accumulate(np.column_stack((sources, targets)).ravel())
    order: Ints | slice = slice(None)
    if (np.diff(newest, prepend=np.int32(-1)) <= 1).all():
        lone = np.arange(newest.max(initial=-1) + 1, graph.node_count, dtype=np.int32)
    else:
        # Sorted by their later end, edges bring in each node that has one to itself or an earlier
        # node. Any other node needs an edge to the next node, put first, or else a line of its own.
        later = np.maximum(sources, targets)
        brought_in = np.zeros(graph.node_count, bool)
        brought_in[later] = True
        opens = (targets == sources + 1) & ~brought_in[sources]
        brought_in[sources[opens]] = True
        lone = np.flatnonzero(~brought_in).astype(np.int32)
        order = np.argsort(np.append(2 * later + ~opens, 2 * lone), kind="stable")
    targets = np.append(targets, np.full_like(lone, _NO_TARGET))
    probabilities = np.pad(graph.edge_probabilities(), (0, len(lone)))
    return np.append(sources, lone)[order], targets[order], probabilities[order]
