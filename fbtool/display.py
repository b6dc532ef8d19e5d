"""The hooks through which results show themselves in notebooks and figures.

Jupyter and pandas users expect these as methods. They are the one place where the core names
a front end, and they load it only when called.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Displayable:
    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw onto a matplotlib axis, or onto a new one, and return the axis."""
        drawn: Axes = _notebook().plot(self, ax)
        return drawn

    def to_records(self) -> list[dict[str, Any]]:
        """Plain rows of text and numbers, as `pandas.DataFrame` takes them."""
        return list(_notebook().records(self))

    def _repr_html_(self) -> str:
        return str(_notebook().html(self))


def _notebook() -> Any:
    return importlib.import_module("fbtool.render.notebook")
