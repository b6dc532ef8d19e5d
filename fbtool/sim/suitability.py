"""What users need to pick a learner for a graph, or to write their own."""

from fbtool.analysis import GraphLike
from fbtool.learners.choosing import LearnerLike, learner_from
from fbtool.learners.choosing import guarded as guarded
from fbtool.learners.choosing import learner_names as learner_names
from fbtool.learners.game import Game as Game
from fbtool.sim.execution.supervision import analysis_of


def why_not(learner: LearnerLike, graph: GraphLike) -> str | None:
    """Ask whether a learner can run on a graph.

    Args:
        learner: A name, "file.py:Name" or a class.
        graph: An `Analysis`, or anything that `analyze` takes.

    Returns:
        The reason that it cannot, or None if it can.

    >>> why_not("hedge", [[1, 0], [0, 1]])
    'it needs full information, and 0 does not see every action'
    """
    return learner_from(learner).why_not(analysis_of(graph).structure)
