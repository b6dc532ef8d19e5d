"""Pictures as the bytes of a PDF, SVG or PNG file. The same pictures give the same bytes."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

from fbtool.render.document import Picture
from fbtool.render.pictures.marks import MarkedGraph

_UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def picture_bytes(pictures: Sequence[Picture], suffix: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    from fbtool.render.pictures.axes import fill_figure, spelled

    # Many publishers refuse matplotlib's default, Type 3 fonts.
    settings: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "fbtool"}
    # A drawing's labels stay text, so the viewer's fonts show the scripts that matplotlib's lack.
    if stays_text := suffix == ".svg" and isinstance(pictures[0], MarkedGraph):
        settings["svg.fonttype"] = "none"
    figure, buffer, metadata = Figure(), io.BytesIO(), _UNDATED.get(suffix)
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        fill_figure(figure, pictures, spell=str if stays_text else spelled)
        figure.savefig(buffer, format=suffix[1:], dpi=200, metadata=metadata, bbox_inches="tight")
    return buffer.getvalue()
