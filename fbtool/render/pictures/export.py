"""Pictures as the bytes of a PDF, SVG or PNG file. The same pictures give the same bytes."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from fbtool.render.document import Picture
from fbtool.render.pictures.marks import MarkedGraph
from fbtool.render.pictures.svg import drawing_svg

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED: dict[str, dict[str, None]] = {
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
    ".png": {},
}


def picture_bytes(pictures: Sequence[Picture], suffix: str) -> bytes:
    if suffix == ".svg" and isinstance(pictures[0], MarkedGraph):
        return drawing_svg(pictures[0]).encode()
    from fbtool.render.pictures.axes import fill_figure

    return figure_bytes(lambda figure: fill_figure(figure, pictures), suffix)


def figure_bytes(fill: Callable[[Figure], None], suffix: str) -> bytes:
    """The file of a new matplotlib figure, after `fill` has drawn on it."""
    import matplotlib
    from matplotlib.figure import Figure

    figure, buffer = Figure(), io.BytesIO()
    # Many publishers refuse matplotlib's default, Type 3 fonts.
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "fbtool"}):
        fill(figure)
        figure.savefig(buffer, format=suffix[1:], dpi=200, metadata=_UNDATED[suffix])
    return buffer.getvalue()
