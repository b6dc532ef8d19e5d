"""Read a graph from a file."""

import os
import shlex
import sys
from pathlib import Path
from typing import BinaryIO

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.reading import Reading

FORMATS = ("edges",)


def read_graph(
    source: str | os.PathLike[str] | BinaryIO,
    *,
    undirected: bool = False,
    self_loops: bool = False,
    format: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Reading:
    """Read a graph from a path, a binary file, or "-" for standard input."""
    if source == "-":
        name, data = "standard input", sys.stdin.buffer.read()
    elif isinstance(source, str | os.PathLike):
        try:
            name, data = Path(source).name, Path(source).read_bytes()
        except OSError as error:
            raise FbtoolError(f"cannot read {source}: {error.strerror}") from None
    else:
        name, data = "the input", source.read()
    lines = data.decode(encoding or "utf-8").splitlines()
    rows = [
        shlex.split(line) if '"' in line else line.split()
        for line in lines
        if line.strip() and line[0] not in "#%"
    ]
    nodes = dict.fromkeys(label for row in rows for label in row[:2])
    graph = FeedbackGraph.from_edges((row[:2] for row in rows if len(row) > 1), nodes)
    if undirected:
        graph = graph.undirected()
    if self_loops:
        graph = graph.with_self_loops()
    return Reading(graph, name, "directed edge list")
