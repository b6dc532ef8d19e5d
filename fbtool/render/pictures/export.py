"""Pictures as the bytes of a PDF, SVG or PNG file. The same pictures give the same bytes."""

import io
from collections.abc import Sequence

from fbtool.render.document import Picture
from fbtool.render.pictures.marks import MarkedGraph
from fbtool.render.pictures.svg import drawing_svg

_UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": {}}


def picture_bytes(pictures: Sequence[Picture], suffix: str, columns: int = 2) -> bytes:
    if suffix == ".svg" and isinstance(pictures[0], MarkedGraph):
        return drawing_svg(pictures[0]).encode()
    import matplotlib
    from matplotlib.figure import Figure

    from fbtool.render.pictures.axes import fill_figure

    figure, buffer = Figure(), io.BytesIO()
    # Many publishers refuse matplotlib's default, Type 3 fonts.
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "fbtool"}):
        fill_figure(figure, pictures, columns)
        figure.savefig(buffer, format=suffix[1:], dpi=200, metadata=_UNDATED[suffix])
    return buffer.getvalue()
