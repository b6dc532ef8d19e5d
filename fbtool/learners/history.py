"""Gives the guarded learner's policy what was known before it started."""

from typing import Any

import numpy as np

from fbtool.budget import Budget
from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.log_reader import is_log, read_log
from fbtool.io.loss_arrays import table_from
from fbtool.kernels import kernel, quickest
from fbtool.learners.agent_state import AgentState
from fbtool.learners.algorithms.guarded.policy import LeaderPolicy, inherit
from fbtool.learners.compilable import Counts, Nodes
from fbtool.sparse import Floats
from fbtool.units import Units

_WORK_PER_LOSS = 5


@kernel
def record_rounds(policy: LeaderPolicy, starts: Counts, nodes: Nodes, losses: Floats) -> None:
    """Round r saw the nodes from place `starts[r]` up to `starts[r + 1]`."""
    for place in range(len(starts) - 1):
        first, end = starts[place], starts[place + 1]
        policy.record_round(nodes[first:end], losses[first:end], 1.0)


def learn_from_data(policy: LeaderPolicy, data: Any, graph: FeedbackGraph, units: Units) -> None:
    """`data` is a log of decisions, or a table with every action's value in each round."""
    if is_log(data) and "action" not in graph.labels:
        log = read_log(data, graph, any_graph=True)
        _require_same_noun("log", log.rewards, units)
        if not len(log.value):
            return
        kept = log.node < graph.node_count
        if not kept.any():
            raise FbtoolError("the log that is given as history has none of this graph's actions")
        nodes = log.node[kept]
        losses = units.losses(log.value[kept], f"every {units.noun} in the log")
        starts = np.append(np.unique(log.decision[kept], return_index=True)[1], len(nodes))
    else:
        table = table_from(data, graph, units, lambda note: None)
        nodes, losses = np.tile(np.arange(graph.node_count), len(table)), table.ravel()
        starts = np.arange(len(table) + 1) * graph.node_count
    record = quickest(record_rounds, _WORK_PER_LOSS * len(losses), Budget())
    record(policy, starts.astype(np.int64), nodes.astype(np.uint32), np.array(losses))


def learn_from_agent(
    policy: LeaderPolicy, graph: FeedbackGraph, units: Units, old: AgentState, old_units: Units
) -> None:
    """Actions are matched by label. `old` is a copy, and is changed."""
    if old.epoch.guard is None:
        raise FbtoolError(
            f"{old.learner.name} keeps no means of the losses to pass on; give its log as ",
            Argument("history"),
        )
    _require_same_noun("agent", old_units.rewards, units)
    if old_units != units:
        raise FbtoolError(
            "an agent that is given as history must have the same ", Argument("value_range")
        )
    old_places = {label: at for at, label in enumerate(old.problem.analysis.graph.labels)}
    places = np.array([old_places.get(label, -1) for label in graph.labels])
    if places.max() < 0:
        raise FbtoolError("the agent that is given as history has none of this graph's actions")
    old.learn_answered()
    inherit(policy, old.epoch.guard.policy, places)


def _require_same_noun(what: str, rewards: bool, units: Units) -> None:
    if rewards != units.rewards:
        raise FbtoolError(
            f"the {what} that is given as history has {'rewards' if rewards else 'losses'}, "
            "so this learner needs ",
            Argument("rewards", rewards),
        )
