"""What the figure of an analysis or of a bound table shows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.bounds.symbols import Side
from fbtool.bounds.table import BoundTable
from fbtool.graph import FeedbackGraph
from fbtool.render import words
from fbtool.render.document import Picture
from fbtool.render.pictures.chart import PALETTE, Chart, Point, Series, Stroke
from fbtool.render.pictures.marks import MOST_NODES_DRAWN, marked_graph
from fbtool.sentences import say
from fbtool.sparse import Ints

HORIZON_AXIS = say("horizon $T$")

_DECADES, _STEPS_A_DECADE = 5, 3
_STROKES: dict[Side, Stroke] = {"upper": "dotted", "lower": "dashdot"}


def graph_picture(analysis: Analysis) -> Picture:
    """The graph with its witnesses or, if it is too large to draw, its degrees."""
    if analysis.graph.node_count <= MOST_NODES_DRAWN:
        return marked_graph(analysis)
    return _degree_chart(analysis.graph)


def _degree_chart(graph: FeedbackGraph) -> Chart:
    degrees = {"see": graph.sees.lengths(), "are seen by": graph.in_degrees}
    is_wide = max(int(counts.max()) for counts in degrees.values()) > 10
    series = [
        Series(_tail(counts, is_wide), f"nodes that {verb} so many or more", PALETTE[at], marker=at)
        for at, (verb, counts) in enumerate(degrees.items())
    ]
    return Chart(str(graph), "degree", "nodes", series, logarithmic=is_wide)


def _tail(degrees: Ints, is_wide: bool) -> list[Point]:
    """How many nodes have each degree or more: from 0 to past the top, or on a geometric ladder."""
    at_least = np.bincount(degrees, minlength=degrees.max() + 2)[::-1].cumsum()[::-1]
    ladder = np.unique(np.geomspace(1, int(degrees.max(initial=1)), 30).round().astype(int))
    return [(int(at), int(at_least[at])) for at in (ladder if is_wide else range(len(at_least)))]


def bounds_chart(table: BoundTable, columns: Sequence[Column] = tuple(Column)) -> Chart:
    """Each adversary's best upper and lower bound, over the five decades up to the horizon."""
    last = table.setting.horizon
    count = min(_DECADES * _STEPS_A_DECADE, math.ceil(_STEPS_A_DECADE * math.log10(last)))
    horizons = {
        max(1, round(last / 10 ** (step / _STEPS_A_DECADE))) for step in range(1, count + 1)
    }
    tables = [
        replace(table, setting=replace(table.setting, horizon=horizon))
        for horizon in sorted(horizons - {last})
    ] + [table]
    series = []
    for column in columns:
        place = list(Column).index(column)
        title = words.column_title(column, table.setting)
        for side, stroke in _STROKES.items():
            points = [
                (one.setting.horizon, min(bound.comparable_value or 0, one.setting.worst_regret))
                for one in tables
                if (bound := one.best(column, side))
            ]
            label = title if side == "upper" else ""
            series.append(Series(points, label, PALETTE[place], stroke, place, weight=1.4))
    series += [Series(label=f"best {side} bound", stroke=look) for side, look in _STROKES.items()]
    positive = all(value > 0 for one in series for _, value in one.points)
    return Chart("", HORIZON_AXIS, words.regret_name(columns), series, logarithmic=positive)
