"""Sweeps over the graph itself, where it was named as a family: its size K, and p."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from fbtool.analysis import Analysis, analyze
from fbtool.budget import Budget
from fbtool.errors import FbtoolError
from fbtool.families import generate
from fbtool.limits import MAX_NODES, whole_number
from fbtool.sim.results import Value
from fbtool.text import shown

# Whether the family draws its self-loops at random too.
_RANDOM_FAMILIES = {"random": True, "looped-random": False}


def family_of(analysis: Analysis) -> str | None:
    return analysis.reading.family if analysis.reading else None


def member(analysis: Analysis, point: Mapping[str, Value], budget: Budget | None) -> Analysis:
    """The same game on the graph that the point's K and p give, if it has either."""
    family = family_of(analysis)
    if not (family and ("K" in point or "p" in point)):
        return analysis
    size = whole_number(point.get("K", analysis.graph.node_count), "K", 1, MAX_NODES)
    chance = point.get("p", 1)
    if isinstance(chance, str | bool) or not 0 <= chance <= 1:
        raise FbtoolError(f"p is a probability, from 0 to 1, not {shown(str(chance))}")
    if "p" in point and family in _RANDOM_FAMILIES:
        loops = chance if _RANDOM_FAMILIES[family] else 1
        graph = generate("full-information", size, edge_probability=chance, loop_probability=loops)
    else:
        graph = generate(family, size, edge_probability=chance)
    return replace(analysis, structure=analyze(graph, budget=budget).structure)


def family_text(
    family: str, fixed: Mapping[str, Value], sweep: Mapping[str, list[Value]], losses: str
) -> str:
    """What was played, given the words for the `losses` on the first graph."""
    if "K" in sweep:
        losses = f"At K = {sweep['K'][0]}: {losses}"
    if "p" not in {*fixed, *sweep}:
        return losses
    chance = f"probability p = {fixed['p']}" if "p" in fixed else "probability p"
    if family not in _RANDOM_FAMILIES:
        return f"In each round, each edge but a self-loop is present with {chance}. {losses}"
    shown_losses = "each loss, even its own," if _RANDOM_FAMILIES[family] else "each other loss"
    own = "" if _RANDOM_FAMILIES[family] else "its own loss, and "
    return f"In each round, an action shows {own}{shown_losses} with {chance}. {losses}"
