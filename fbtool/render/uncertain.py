"""Which uncertain edges matter at the user's T, and whether the class of all the edges misleads."""

import math
from dataclasses import replace

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.bounds.symbols import Side
from fbtool.bounds.upper.uncertain import PER_NODE_RATES, edges_relied_on
from fbtool.graph import FeedbackGraph
from fbtool.render import words
from fbtool.sentences import joined, say
from fbtool.structure.classes import classify
from fbtool.text import counted
from fbtool.whatif import edge_text

_MOST_NAMED = 4


def uncertain_sentences(analysis: Analysis) -> str:
    """Empty for a sure graph, and for one on which there is nothing to learn or no way to."""
    if analysis.structure.uncertainty is None:
        return ""
    return joined(" ", [_reliance(analysis), _if_sure(analysis)])


def _reliance(analysis: Analysis) -> str:
    """The edges that the least guarantee needs, of the guarantees that can leave some out."""
    uppers = analysis.bounds.select(Column.OBLIVIOUS, "upper")
    uppers = [one for one in uppers if one.theorem not in PER_NODE_RATES]  # They count every edge.
    upper = min(uppers, key=lambda one: one.value or math.inf)
    used = analysis.graph.keeping(edges_relied_on(upper.theorem, analysis.structure, upper.inputs))
    horizon, edges = words.horizon_text(analysis.setting.horizon), _edges(analysis.graph, used)
    learner = upper.theorem.learner
    text = say("At $T = {}$ the guarantee of {} relies on {}.", horizon, learner, edges)
    if (used_class := classify(used).graph_class) != analysis.graph_class:
        text += f" With those alone the class is {used_class}."
    return text


def _if_sure(analysis: Analysis) -> str:
    """The class misleads if regret is proved to exceed what the same edges, if sure, guarantee."""
    graph = analysis.graph.without_probabilities()
    sure = Analysis(replace(analysis.structure, graph=graph, uncertainty=None), analysis.setting)
    # An upper bound with the probabilities holds without them too, and may be the smaller.
    sure = min(sure, analysis, key=lambda one: _best_value(one, "upper"))
    most = words.most_regret(sure, Column.OBLIVIOUS)
    text = say("If every edge always worked, regret would be at most {}", most)
    if _best_value(analysis, "lower") <= _best_value(sure, "upper"):
        return text + "."
    return say(
        "The class {} misleads here. {}; with these probabilities it can be {} or more.",
        *(analysis.graph_class, text, words.least_regret(analysis, Column.OBLIVIOUS)),
    )


def _best_value(analysis: Analysis, side: Side) -> float:
    bound = analysis.bounds.best(Column.OBLIVIOUS, side)
    assert bound and bound.value is not None
    return bound.value


def _edges(graph: FeedbackGraph, used: FeedbackGraph) -> str:
    chances = used.edge_probabilities()
    ends = dict.fromkeys(f"{end:.3g}" for end in (chances.min(), chances.max()))
    which = f"{used.edge_count:,} of the {counted(graph.edge_count, 'edge')}"
    if used.edge_count == graph.edge_count:
        which = "every edge"
    elif np.equal(*used.edge_arrays()).all():
        which = f"only the {counted(used.edge_count, 'self-loop')}"
    elif used.edge_count <= _MOST_NAMED:
        which = "only " + ", ".join(edge_text(*edge) for edge in used.edges())
    return f"{which}, of probability {' to '.join(ends)}"
