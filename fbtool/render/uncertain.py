"""Which uncertain edges matter at the user's T, and whether the class of all the edges misleads."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.graph import FeedbackGraph
from fbtool.render import words
from fbtool.sentences import joined, say
from fbtool.structure.classes import GraphClass, classify
from fbtool.text import counted
from fbtool.whatif import edge_text

_MOST_NAMED = 4


@dataclass(frozen=True)
class Reliance:
    """What the least guarantee that can leave edges out makes of them, for oblivious losses."""

    learner: str | None
    used: FeedbackGraph
    """The edges that it relies on."""
    used_class: GraphClass
    if_sure: Analysis
    """Of the sure graph, or of this one if its upper bound is less: that holds for both."""
    class_misleads: bool
    """Whether regret is proved to exceed what the same edges would guarantee if they were sure."""


@functools.lru_cache(maxsize=1)  # The app works it out in a job, and then shows it.
def reliance(analysis: Analysis) -> Reliance | None:
    """None for a sure graph, and for one on which there is nothing to learn or no way to."""
    from fbtool.bounds.upper.uncertain import PER_NODE_RATES, edges_relied_on  # It loads sympy.

    structure, graph = analysis.structure, analysis.graph
    if structure.uncertainty is None:
        return None
    plain = replace(structure, graph=graph.without_probabilities(), uncertainty=None)
    if_sure = min(Analysis(plain, analysis.setting), analysis, key=_least_upper)
    uppers = analysis.bounds.select(Column.OBLIVIOUS, "upper")
    uppers = [one for one in uppers if one.theorem not in PER_NODE_RATES]  # They count every edge.
    upper = min(uppers, key=lambda one: one.value or math.inf)
    lower = analysis.bounds.best(Column.OBLIVIOUS, "lower")
    assert lower
    used = graph.keeping(edges_relied_on(upper.theorem, structure, upper.inputs))
    misleads = (lower.value or 0) > _least_upper(if_sure)
    return Reliance(upper.theorem.learner, used, classify(used).graph_class, if_sure, misleads)


def _least_upper(analysis: Analysis) -> float:
    bound = analysis.bounds.best(Column.OBLIVIOUS, "upper")
    assert bound and bound.value is not None
    return bound.value


def uncertain_sentences(analysis: Analysis) -> str:
    found = reliance(analysis)
    if found is None:
        return ""
    horizon = words.horizon_text(analysis.setting.horizon)
    edges = _edges(analysis.graph, found)
    parts = [say("At $T = {}$ the guarantee of {} relies on {}.", horizon, found.learner, edges)]
    if found.used_class != analysis.graph_class:
        parts.append(f"With those alone the class is {found.used_class}.")
    if_sure = words.most_regret(found.if_sure, Column.OBLIVIOUS)
    if found.class_misleads:
        least = words.least_regret(analysis, Column.OBLIVIOUS)
        text = (
            "The class {} misleads here. If every edge always worked, regret would be at most {}; "
            "with these probabilities it can be {} or more."
        )
        return joined(" ", [*parts, say(text, analysis.graph_class, if_sure, least)])
    return joined(
        " ", [*parts, say("If every edge always worked, regret would be at most {}.", if_sure)]
    )


def _edges(graph: FeedbackGraph, found: Reliance) -> str:
    used, spare = found.used, graph.edge_count - found.used.edge_count
    chances = used.edge_probabilities()
    ends = dict.fromkeys(f"{end:.3g}" for end in (chances.min(), chances.max()))
    which = f"{used.edge_count:,} of the {counted(graph.edge_count, 'edge')}"
    if not spare:
        which = "every edge"
    elif np.equal(*used.edge_arrays()).all():
        which = f"only the {counted(used.edge_count, 'self-loop')}"
    elif used.edge_count <= _MOST_NAMED:
        which = "only " + ", ".join(edge_text(*edge) for edge in used.edges())
    return f"{which}, of probability {' to '.join(ends)}"


def uncertain_document(analysis: Analysis) -> dict[str, Any] | None:
    if analysis.graph.probabilities is None:
        return None
    document: dict[str, Any] = {"edges": int((analysis.graph.probabilities < 1).sum())}
    if found := reliance(analysis):
        document |= {
            "edges_relied_on": found.used.edge_count,
            "least_probability_relied_on": float(found.used.edge_probabilities().min()),
            "class_relied_on": found.used_class,
            "class_misleads": found.class_misleads,
            "upper_if_sure": _least_upper(found.if_sure),
        }
    return document
