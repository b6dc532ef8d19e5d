"""The actions' means, as users type them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.labels import clean_label, comma_separated
from fbtool.io.loss_arrays import each_once
from fbtool.io.value_tables import column_nodes
from fbtool.sparse import Floats
from fbtool.text import counted, shown
from fbtool.units import Units

Means: TypeAlias = str | Iterable[float] | Mapping[Any, float]

_AND_SO_ON = ("...", "…")


def read_means(given: Means, graph: FeedbackGraph, units: Units) -> Floats:
    """By node, as losses from 0 to 1.

    `given` is "0.3,0.5", "0.3,0.5,..." or "a=0.3,b=0.5", or the like as a sequence or a mapping.
    """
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
    nodes = each_once(labels, graph, "mean") if labels else column_nodes(graph)
    means[nodes] = [_number(value) for value in values]
    return units.losses(means, f"a mean {units.noun}")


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
