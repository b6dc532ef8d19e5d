"""Write a graph so that it reads back equal."""

import os
import shlex
from collections.abc import Iterator

from fbtool.graph import FeedbackGraph
from fbtool.io.atomic import atomic_write


def edge_list_text(graph: FeedbackGraph, comment: str = "") -> Iterator[str]:
    """The graph as an edge list, in chunks."""
    yield "".join(f"# {line}\n" for line in comment.splitlines())
    quoted = {
        label: label if shlex.quote(label) == label else f'"{label}"' for label in graph.labels
    }
    yield "".join(f"{label}\n" for label in quoted.values())
    yield "".join(f"{quoted[source]} {quoted[target]}\n" for source, target in graph.edges())


def write_graph(graph: FeedbackGraph, path: str | os.PathLike[str]) -> None:
    """Write the graph to `path`, which is replaced only on success."""
    with atomic_write(path) as file:
        file.writelines(chunk.encode() for chunk in edge_list_text(graph))
