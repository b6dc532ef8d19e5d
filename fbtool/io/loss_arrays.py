"""A table of losses or rewards in any form that users hold it: a file, an array or a frame."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.source import is_frame
from fbtool.io.value_tables import column_nodes, read_losses
from fbtool.sparse import Floats
from fbtool.text import label_set, shown
from fbtool.units import Units


def table_from(
    given: Any, graph: FeedbackGraph, units: Units, announce: Callable[[str], None]
) -> Floats:
    """Losses from 0 to 1 by round and node, from a file, an array or a data frame."""
    nodes = column_nodes(graph)
    if isinstance(given, str | os.PathLike) or (is_frame(given) and not _is_plain(given, graph)):
        given = read_losses(given, graph, units, announce)
    elif (names := list(getattr(given, "columns", ()))) and names != list(range(len(nodes))):
        nodes = each_once(names, graph, "column")
    try:
        table: Floats = np.ma.filled(np.ma.asarray(given, dtype=float), np.nan)
    except (TypeError, ValueError):
        raise FbtoolError("a loss table is an array of numbers, a row a round") from None
    if table.ndim != 2 or table.shape[1] != len(nodes) or not len(table):
        raise FbtoolError(
            f"a loss table has a row a round and {len(nodes):,} columns, "
            f"not the shape {table.shape}"
        )
    if np.isnan(table).any():
        at, column = np.argwhere(np.isnan(table))[0]
        label = shown(graph.label(nodes[column]))
        raise FbtoolError(f"in round {at + 1}, the {units.noun} of {label} is missing")
    if (np.diff(nodes) < 0).any():
        table = table[:, np.argsort(nodes)]
    losses = units.losses(table, f"every {units.noun} in a table")
    return np.require(losses, float, ["C", "W", "A"])


def _is_plain(frame: Any, graph: FeedbackGraph) -> bool:
    """Whether a data frame holds only a number for each round and node, so its CSV adds nothing."""
    return (
        np.array_equal(frame.index, np.arange(len(frame)))
        and sorted(map(str, frame.columns)) == sorted(graph.labels)
        and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in frame.dtypes)
    )


def each_once(labels: Iterable[Hashable], graph: FeedbackGraph, what: str) -> Any:
    """The nodes with these labels, which must name every node once."""
    nodes = graph.indices(labels)
    counts = np.bincount(nodes, minlength=graph.node_count)
    for wrong, fault in ((counts > 1, "more than one"), (counts == 0, "no")):
        if wrong.any():
            named = label_set(graph.labels_of(np.flatnonzero(wrong)))
            raise FbtoolError(f"there is {fault} {what} for {named}")
    return nodes
