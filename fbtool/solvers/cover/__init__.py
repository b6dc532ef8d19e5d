"""Set cover, its linear relaxation, and set packing. A row is a set and a column an element."""

from fbtool.solvers.cover.fractional import fractional_cover
from fbtool.solvers.cover.minimum import minimum_cover
from fbtool.solvers.cover.packing import maximum_packing

__all__ = ["fractional_cover", "maximum_packing", "minimum_cover"]
