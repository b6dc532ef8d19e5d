"""How hard is online learning on this feedback graph, and why?

>>> import fbtool
>>> result = fbtool.analyze(fbtool.generate("bandit", 3))
>>> print(result.graph_class, result.alpha, result.best_known["switching"])
bandit 3 T^(2/3)
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from fbtool.analysis import Analysis as Analysis
    from fbtool.analysis import analyze as analyze
    from fbtool.analysis import independence_number as independence_number
    from fbtool.analysis import weak_domination_number as weak_domination_number
    from fbtool.budget import Budget as Budget
    from fbtool.errors import FbtoolError as FbtoolError
    from fbtool.families import generate as generate
    from fbtool.graph import FeedbackGraph as FeedbackGraph
    from fbtool.io import read_graph as read_graph
    from fbtool.io import write_graph as write_graph
    from fbtool.subgraphs import check_subgraph as check_subgraph
    from fbtool.subgraphs import preserving_subgraphs as preserving_subgraphs
    from fbtool.whatif import what_if as what_if

# Names load on first use, so that `fbtool --help` does not wait for numpy.
_HOMES = {
    "Analysis": "analysis",
    "analyze": "analysis",
    "independence_number": "analysis",
    "weak_domination_number": "analysis",
    "Budget": "budget",
    "FbtoolError": "errors",
    "generate": "families",
    "FeedbackGraph": "graph",
    "read_graph": "io",
    "write_graph": "io",
    "check_subgraph": "subgraphs",
    "preserving_subgraphs": "subgraphs",
    "what_if": "whatif",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fbtool' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"fbtool.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
