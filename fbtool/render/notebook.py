"""What `fbtool.display.Displayable` calls: HTML for Jupyter, a plot, and records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fbtool.analysis import Analysis
from fbtool.bounds.table import BoundTable
from fbtool.evaluation import LogEvaluation
from fbtool.improvement import Improvement
from fbtool.render import sections
from fbtool.render.check.charts import check_overview
from fbtool.render.check.sections import check_blocks
from fbtool.render.document import Block, Document
from fbtool.render.documents import as_html
from fbtool.render.evaluation import evaluation_blocks
from fbtool.render.figures import Result, pictures_of
from fbtool.render.improvement_sections import improvement_blocks
from fbtool.render.pictures.marks import MOST_NODES_DRAWN
from fbtool.render.simulation.sections import simulation_blocks
from fbtool.render.tables import records as records
from fbtool.sim.results import CheckResult, SimulationResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def html(result: Result) -> str:
    """A fragment of HTML with its own styles, and no script."""
    return as_html.write(Document(list(_blocks(result))))


def _blocks(result: Result) -> Iterator[Block]:
    match result:
        case Analysis():
            yield from sections.verdict(result)
            is_drawn = result.graph.node_count <= MOST_NODES_DRAWN
            yield sections.graph_figure(result) if is_drawn else sections.nodes_table(result)
            yield sections.numbers_table(result)
            yield sections.rates_table(result)
        case Improvement():
            yield from improvement_blocks(result)
        case LogEvaluation():
            yield from evaluation_blocks(result)
        case BoundTable():
            yield sections.bounds_table(result, list(result))
        case SimulationResult():
            yield from simulation_blocks(result)
        case CheckResult():
            yield from check_blocks(result)


def plot(result: Result, ax: Axes | None = None) -> Axes:
    """Draw a result on one axis. A check of several adversaries shows its upper bounds only."""
    from fbtool.render.pictures.axes import fill_figure, paint

    pictures = pictures_of(result)
    if isinstance(result, CheckResult) and len(pictures) > 1:
        pictures = [check_overview(result)]
    if ax is not None:
        paint(pictures[0], ax)
        return ax
    from matplotlib import pyplot

    figure = pyplot.figure()
    fill_figure(figure, pictures)
    return figure.axes[0]
