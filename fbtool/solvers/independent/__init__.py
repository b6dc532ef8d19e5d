"""The exact maximum independent set solver."""

from fbtool.solvers.independent.maximum import maximum_independent_set

__all__ = ["maximum_independent_set"]
