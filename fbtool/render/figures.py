"""`save_figure`: a result as a PDF, SVG or PNG file."""

from fbtool.render.destination import FIGURE_SUFFIXES, Destination, output_suffix, write_bytes
from fbtool.render.pictures.export import picture_bytes
from fbtool.render.views import Result, view_of


def save_figure(result: Result, path: Destination) -> None:
    """Write the figure of a result in the format that the path's suffix names.

    An analysis gives its graph, a bound table its best bounds against the horizon, a simulation
    its regret curves, a check a panel for each adversary, an improvement cost against regret, and
    the evaluation of a log each action's interval.
    """
    suffix = output_suffix(path, FIGURE_SUFFIXES, "a figure")
    write_bytes(picture_bytes(view_of(result).pictures(result), suffix), path)
