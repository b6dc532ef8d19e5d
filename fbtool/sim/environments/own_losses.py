"""Users' own problem: Bernoulli means or a table, as losses or rewards, in any range."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import column_nodes, read_losses
from fbtool.io.labels import clean_label, comma_separated
from fbtool.io.log_reader import is_log
from fbtool.io.source import is_frame
from fbtool.sim.environments.instances import Bernoulli
from fbtool.sparse import Floats
from fbtool.text import counted, label_set, shown
from fbtool.units import Units

Means: TypeAlias = str | Iterable[float] | Mapping[Any, float]

_AND_SO_ON = ("...", "…")


def table_from(
    given: Any, graph: FeedbackGraph, units: Units, announce: Callable[[str], None]
) -> Floats:
    """Losses from 0 to 1 by round and node, from a file, an array or a data frame."""
    if is_log(given) and "action" not in graph.labels:
        raise FbtoolError(
            "these losses are a log of decisions, but a simulation needs every action's loss in "
            "every round; to learn from a log, use `fbtool evaluate GRAPH LOG`"
        )
    nodes = column_nodes(graph)
    if isinstance(given, str | os.PathLike) or (is_frame(given) and not _is_plain(given, graph)):
        ends = (units.low, units.high)
        given = read_losses(given, graph, value_range=ends, noun=units.noun, announce=announce)
    elif (names := list(getattr(given, "columns", ()))) and names != list(range(len(nodes))):
        nodes = _each_once(names, graph, "column")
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


def bernoulli_from(given: Means, graph: FeedbackGraph, units: Units) -> Bernoulli:
    """From "0.3,0.5", "0.3,0.5,..." or "a=0.3,b=0.5", or the like as a sequence or a mapping."""
    labels: list[Hashable] = []
    if isinstance(given, str):
        labels, values = _parsed(given, graph.node_count)
    elif hasattr(given, "items"):
        labels, values = [label for label, _ in given.items()], [mean for _, mean in given.items()]
    else:
        values = list(given) if isinstance(given, Iterable) else [given]
    if not labels and len(values) != graph.node_count:
        hint = "; end with ,... to repeat the last" if 0 < len(values) < graph.node_count else ""
        raise FbtoolError(
            f"the graph has {counted(graph.node_count, 'action')}, but ",
            Argument("means"),
            f" has {counted(len(values), 'number')}{hint if isinstance(given, str) else ''}",
        )
    means = np.empty(graph.node_count)
    nodes = _each_once(labels, graph, "mean") if labels else column_nodes(graph)
    means[nodes] = [_number(value) for value in values]
    return Bernoulli(units.losses(means, f"a mean {units.noun}"))


def _parsed(text: str, count: int) -> tuple[list[Hashable], list[Any]]:
    items = comma_separated(text)
    if len(items) > 1 and items[-1] in _AND_SO_ON and "=" not in text:
        items.pop()
        items += items[-1:] * (count - len(items))
    pairs = [item.rpartition("=") for item in items]
    if len({sign for _, sign, _ in pairs}) > 1:
        raise FbtoolError("name every mean, as in a=0.3,b=0.5, or none, as in 0.3,0.5")
    return [clean_label(label) for label, sign, _ in pairs if sign], [mean for *_, mean in pairs]


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise FbtoolError(f"a mean is a number, not {shown(str(value))}") from None


def _each_once(labels: Iterable[Hashable], graph: FeedbackGraph, what: str) -> Any:
    """The nodes with these labels, which must name every node once."""
    nodes = graph.indices(labels)
    counts = np.bincount(nodes, minlength=graph.node_count)
    for wrong, fault in ((counts > 1, "more than one"), (counts == 0, "no")):
        if wrong.any():
            named = label_set(graph.labels_of(np.flatnonzero(wrong)))
            raise FbtoolError(f"there is {fault} {what} for {named}")
    return nodes
