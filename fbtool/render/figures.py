"""`save_figure`: a result as a PDF, SVG or PNG file."""

from __future__ import annotations

from typing import TypeAlias

from fbtool.analysis import Analysis
from fbtool.bounds.table import BoundTable
from fbtool.errors import FbtoolError
from fbtool.evaluation import LogEvaluation
from fbtool.improvement import Improvement
from fbtool.render import charts
from fbtool.render.check.charts import check_charts
from fbtool.render.destination import FIGURE_SUFFIXES, Destination, output_suffix, write_bytes
from fbtool.render.document import Picture
from fbtool.render.evaluation import evaluation_chart
from fbtool.render.improvement_sections import improvement_chart
from fbtool.render.pictures.export import picture_bytes
from fbtool.render.simulation.charts import simulation_chart
from fbtool.sim.results import CheckResult, SimulationResult

Result: TypeAlias = (
    Analysis | BoundTable | Improvement | SimulationResult | CheckResult | LogEvaluation
)


def check_figure_path(path: Destination) -> str:
    """Refuse a path that `save_figure` would refuse, or return its suffix."""
    return output_suffix(path, FIGURE_SUFFIXES, "a figure")


def save_figure(result: Result, path: Destination) -> None:
    """Write the figure of a result in the format that the path's suffix names.

    An analysis gives its graph, a bound table its best bounds against the horizon, a simulation
    its regret curves, a check a panel for each adversary, an improvement cost against regret, and
    the evaluation of a log each action's interval.
    """
    suffix = check_figure_path(path)
    write_bytes(picture_bytes(pictures_of(result), suffix), path)


def pictures_of(result: Result) -> list[Picture]:
    match result:
        case Analysis():
            return [charts.graph_picture(result)]
        case Improvement():
            return [improvement_chart(result)]
        case LogEvaluation():
            return [evaluation_chart(result)]
        case BoundTable():
            return [charts.bounds_chart(result)]
        case SimulationResult():
            return [simulation_chart(result)]
        case CheckResult():
            return list(check_charts(result))
    raise FbtoolError(f"a {type(result).__name__} is no result of fbtool's, so it has no figure")
