"""Algorithm 6 of Feng and Loh: a learner for a graph becomes one for a preserving subgraph."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.analysis import Analysis, GraphLike
from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.learners.choosing import LearnerLike, runnable
from fbtool.learners.compilable import Counts, Nodes, compilable, counter
from fbtool.learners.game import Game, LearnerPlan, Starter
from fbtool.learners.learner import Learner
from fbtool.learners.problem import Problem
from fbtool.sim.delay import with_feedback
from fbtool.sim.execution.provenance import digest
from fbtool.sim.execution.supervision import analysis_of
from fbtool.sim.loop import Player
from fbtool.sparse import Floats, Ints
from fbtool.structure.survey import Structure
from fbtool.subgraphs import check_subgraph


def reduced(
    learner: LearnerLike, graph: GraphLike, nodes: Iterable[Hashable]
) -> tuple[FeedbackGraph, Learner]:
    """The subgraph on `nodes`, and a learner for it that follows `learner` on the whole graph.

    Where that one would play an outside node, this plays the node's observer, and tells it that
    every outside node had loss 1. So it never loses more than that one does on the lifted losses.

    Args:
        learner: A learner for the whole graph: a name or a class.
        graph: Anything that `analyze` takes.
        nodes: The labels of a set that preserves observability.

    Returns:
        The subgraph and the learner, to pass to `simulate` together.

    >>> subgraph, follower = reduced("exp3g", [[1, 0, 0], [0, 1, 0], [0, 1, 1]], ["0", "1"])
    >>> subgraph.labels, follower.name
    (('0', '1'), 'exp3g, reduced')
    """
    analysis = analysis_of(graph)
    whole, found = analysis.graph, check_subgraph(analysis.graph, nodes)
    if found.observers is None:
        raise FbtoolError(found.reason)
    members = whole.indices(found.nodes)
    subgraph = whole.subgraph(members)
    stand_ins = subgraph.indices(found.observers.get(label, label) for label in whole.labels)
    inner = runnable(learner, analysis.structure)
    return subgraph, _Reduced(
        f"{inner.name}, reduced",
        inner.title,
        inner.prepare,
        inner.parameters,
        inner=inner,
        whole=analysis,
        members=members,
        stand_ins=stand_ins,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class _Reduced(Learner):
    inner: Learner
    whole: Analysis
    members: Ints
    stand_ins: Ints

    @property
    def identity(self) -> str:
        return f"{self.inner.identity} on {digest(self.members, *self.whole.graph.edge_arrays())}"

    def why_not(self, structure: Structure) -> str | None:
        if structure.graph != self.whole.graph.subgraph(self.members):
            return "it was reduced to another subgraph"
        return None

    def takes(self, name: str) -> bool:
        return self.inner.takes(name)

    def tuned(self, problem: Problem, horizon: int, /, **overrides: float) -> LearnerPlan:
        self.require_delay_allowed(problem.delay)
        analysis = replace(self.whole, setting=problem.analysis.setting)
        outer = replace(problem, analysis=analysis)
        plan = self.inner.tuned(outer, horizon, **overrides)
        details = (plan.prepare, outer.game(horizon), self.members, self.stand_ins)
        prepare = functools.partial(_prepare, *details)
        return replace(plan, prepare=prepare).without_guarantee()


@compilable
class Follower(NamedTuple):
    leader: Player
    starts: Counts
    sees: Nodes
    stand_ins: Counts
    members: Counts
    choice: Counts
    lifted: Floats
    """By node of the whole graph: the latest summed loss, or −1 for an outside node."""
    sums: Floats

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        choice, rounds, watching = self.leader.act(t, rng)
        self.choice[0] = choice
        return self.stand_ins[choice], rounds, watching

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        for place in range(len(seen)):
            self.lifted[self.members[seen[place]]] = sums[place]
        shown = self.sees[self.starts[self.choice[0]] : self.starts[self.choice[0] + 1]]
        for place in range(len(shown)):
            loss = self.lifted[shown[place]]
            self.sums[place] = rounds if loss < 0 else loss
        self.leader.observe(rounds, shown, self.sums, rng)


def _prepare(
    prepare: Any, whole: Game, members: Ints, stand_ins: Ints, game: Game, plan: LearnerPlan
) -> Starter:
    start, sees = prepare(whole, plan), whole.graph.sees
    return lambda rng: Follower(
        with_feedback(start(rng), whole),
        sees.starts,
        sees.indices.view(np.uint32),
        stand_ins.astype(np.int64),
        members.astype(np.int64),
        counter(),
        np.full(whole.actions, -1.0),
        np.zeros(whole.actions),
    )
