"""What `fbtool.display.Displayable` calls: HTML for Jupyter, a plot, and records."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fbtool.render.check.charts import check_overview
from fbtool.render.documents import as_html
from fbtool.render.views import Result, view_of
from fbtool.render.views import records as records
from fbtool.sim.results import CheckResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def html(result: Result) -> str:
    """A fragment of HTML with its own styles, and no script."""
    return as_html.write(view_of(result).blocks(result))


def plot(result: Result, ax: Axes | None = None) -> Axes:
    """Draw a result on one axis. A check of several adversaries shows its upper bounds only."""
    from fbtool.render.pictures.axes import fill_figure, paint

    pictures = view_of(result).pictures(result)
    if isinstance(result, CheckResult) and len(pictures) > 1:
        pictures = [check_overview(result)]
    if ax is not None:
        paint(pictures[0], ax)
        return ax
    from matplotlib import pyplot

    figure = pyplot.figure()
    fill_figure(figure, pictures)
    return figure.axes[0]
