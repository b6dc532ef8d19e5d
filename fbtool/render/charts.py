"""What the figure of an analysis or of a bound table shows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.bounds.symbols import Side
from fbtool.bounds.table import BoundTable
from fbtool.graph import FeedbackGraph
from fbtool.render import words
from fbtool.render.document import Figure
from fbtool.render.pictures.chart import PALETTE, Chart, Series, Stroke
from fbtool.render.pictures.marks import MOST_NODES_DRAWN, marked_graph
from fbtool.sentences import say

HORIZON_AXIS = say("horizon $T$")

_DECADES = 5
_STROKES: dict[Side, Stroke] = {"upper": "dotted", "lower": "dashdot"}


def graph_figure(analysis: Analysis) -> Figure:
    """The graph with its witnesses or, if it is too large to draw, its degrees."""
    if analysis.graph.node_count > MOST_NODES_DRAWN:
        caption = f"Graphs of over {MOST_NODES_DRAWN} nodes are not drawn."
        return Figure("degrees", [_degree_chart(analysis.graph)], caption)
    chances = "" if analysis.graph.is_sure else " A number on an edge is its probability."
    caption = f"An edge from u to v means that playing u shows the loss of v.{chances}"
    return Figure("graph", [marked_graph(analysis)], caption)


def _degree_chart(graph: FeedbackGraph) -> Chart:
    """How many nodes have each degree or more: every degree if all are small, or else a sample."""
    directions = {"see": graph.sees.lengths(), "are seen by": graph.in_degrees}
    is_wide = max(int(degrees.max()) for degrees in directions.values()) > 10
    series = []
    for at, (verb, degrees) in enumerate(directions.items()):
        top = int(degrees.max())
        steps = np.unique(np.geomspace(1, top, 30).round()) if is_wide else range(top + 2)
        points = [(int(step), int((degrees >= step).sum())) for step in steps]
        series.append(Series(points, f"nodes that {verb} so many or more", PALETTE[at], marker=at))
    return Chart(str(graph), "degree", "nodes", series, log_x=is_wide, log_y=is_wide)


def bounds_chart(table: BoundTable, columns: Sequence[Column] = tuple(Column)) -> Chart:
    """Each adversary's best upper and lower bound, over the five decades up to the horizon."""
    last = table.setting.horizon
    # One point a decade: the lines are nearly straight, and each point is a search for a bound.
    horizons = {max(1, last // 10**decade) for decade in range(_DECADES + 1)}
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
    return Chart("", HORIZON_AXIS, words.regret_name(columns), series, log_x=True, log_y=positive)
