"""Pictures as the bytes of a PDF, SVG or PNG file. The same pictures give the same bytes."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from fbtool.render.document import Picture
from fbtool.render.pictures.marks import MarkedGraph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def picture_bytes(pictures: Sequence[Picture], suffix: str) -> bytes:
    import matplotlib

    from fbtool.render.pictures.axes import fill_figure

    if suffix == ".svg" and isinstance(pictures[0], MarkedGraph):
        # Its labels stay text, so the viewer's fonts show the scripts that matplotlib's lack.
        with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            return figure_bytes(lambda figure: fill_figure(figure, pictures, spell=str), suffix)
    return figure_bytes(lambda figure: fill_figure(figure, pictures), suffix)


def figure_bytes(fill: Callable[[Figure], None], suffix: str) -> bytes:
    """The file of a new matplotlib figure, after `fill` has drawn on it."""
    import matplotlib
    from matplotlib.figure import Figure

    figure, buffer = Figure(), io.BytesIO()
    # Many publishers refuse matplotlib's default, Type 3 fonts.
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "fbtool"}):
        fill(figure)
        metadata = _UNDATED.get(suffix)
        figure.savefig(buffer, format=suffix[1:], dpi=200, metadata=metadata, bbox_inches="tight")
    return buffer.getvalue()
