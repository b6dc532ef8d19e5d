"""Off-policy evaluation: what each action would have earned, judged from a log of decisions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fbtool.analysis import GraphLike, as_graph
from fbtool.display import Displayable
from fbtool.errors import FbtoolError
from fbtool.evaluation.intervals import log_wealth, lower_bounds
from fbtool.io.log_reader import DecisionLog, read_log
from fbtool.io.source import Source
from fbtool.sparse import Floats, Mask
from fbtool.text import label_set
from fbtool.units import Units

ERROR = 0.05
# Raising a smaller chance to this keeps the sums finite.
_LEAST_CHANCE = 1e-150


@dataclass(frozen=True)
class ActionValue:
    """An action's mean loss or reward, had it been played at every decision of the log.

    Attributes:
        mean: The average of the values seen, each weighted by 1 / chance, moved into the interval
            if it lies outside. None if the action was never seen.
        low, high: A 95% confidence interval.
        steady_low, steady_high: A 95% interval that assumes more: the action's mean never changed,
            and whether feedback came did not depend on its value. It ignores the chances.
        plain: The importance-weighted estimate: the sum of value / chance, divided by the number
            of decisions that were not dropped. It can lie outside the range of the values.
        seen: How many decisions saw the action.
        may_be_best: False if the log shows the action to be worse than the evaluation's `leader`.
    """

    mean: float | None
    low: float
    high: float
    steady_low: float
    steady_high: float
    plain: float | None
    seen: int
    may_be_best: bool


@dataclass(frozen=True, repr=False)
class LogEvaluation(Displayable):
    """The result of `evaluate`, in the units of the log.

    Attributes:
        decisions: How many decisions the log holds, including the `dropped` ones.
        actions: The value of each action by its label, from the best mean to the worst.
        leader: The action whose interval has the best worst case. The others are compared with it.
        notes: Remarks on how the log was read, and on anything suspect in it.
    """

    decisions: int
    dropped: int
    rewards: bool
    value_range: tuple[float, float]
    actions: Mapping[str, ActionValue]
    leader: str
    notes: tuple[str, ...]

    @property
    def may_be_best(self) -> tuple[str, ...]:
        """The leader, and the actions that the log does not show to be worse than it."""
        return tuple(label for label, value in self.actions.items() if value.may_be_best)

    def __repr__(self) -> str:
        best = label_set(self.may_be_best)
        return f"<LogEvaluation: {self.decisions:,} decisions; the best action is in {best}>"


def evaluate(
    graph: GraphLike,
    log: Source | Any,
    *,
    rewards: bool = False,
    value_range: str | Iterable[float] | None = None,
) -> LogEvaluation:
    r"""Estimate each action's mean loss or reward, had it been played throughout a log.

    The intervals hold though the chances depended on earlier feedback, the values drifted, and
    decisions were dropped or are still pending.

    Args:
        graph: The feedback graph, in any form that `analyze` takes.
        log: A path, a binary file or a pandas data frame. It is either an agent's log, or a bandit
            log with the columns `action`, `loss` or `reward`, and `chance` or `propensity`.
        rewards: Whether higher values are better. A column headed `reward` implies it.
        value_range: The least and the greatest value that could occur, (0, 1) by default.

    >>> from io import BytesIO
    >>> log = b"action,reward,propensity\n" + b"0,0.9,0.5\n1,0.2,0.5\n" * 100
    >>> evaluate([[1, 0], [0, 1]], BytesIO(log))
    <LogEvaluation: 200 decisions; the best action is in {0}>
    """
    units = Units.of(value_range, rewards)
    graph = as_graph(graph)
    count = graph.node_count
    rows = read_log(log, graph)
    if not len(rows.value):
        raise FbtoolError("the log has no losses or rewards yet, so there is nothing to evaluate")
    notes = list(rows.notes)
    if rewards and not rows.rewards:
        notes.append("Read the column headed loss as rewards, as asked.")
    units = Units(units.low, units.high, rewards or rows.rewards)
    losses = units.losses(rows.value, f"every {units.noun} in the log")
    weights = 1 / np.maximum(rows.chance, _LEAST_CHANCE)
    decisions = len(rows.decisions)
    # Good news may come sooner than bad, so the intervals must count what is still unanswered.
    made = int(rows.decisions[-1] - rows.decisions[0]) + 1
    if made > decisions:
        notes.append(
            f"The log lacks {made - decisions:,} of the ids between its first and its last, as "
            "when decisions are still pending or a crash lost them. The 95% intervals and the "
            f"verdicts allow for any {units.noun} there; the other columns leave them out."
        )

    # Lowering a weight only widens an interval. With this cap, one freak chance cannot decide it.
    capped = np.minimum(weights, decisions)
    # An upper bound on the loss is 1 minus a lower bound on the gain, 1 − loss. A value that was
    # not seen counts as 0 in both, which is the worst case for each of them.
    weighted_losses, weighted_gains = capped * losses, capped * (1 - losses)
    gain_wealth = log_wealth(rows.node, count, weighted_gains)
    low = lower_bounds(log_wealth(rows.node, count, weighted_losses), made, ERROR / 2)
    high = 1 - lower_bounds(gain_wealth, made, ERROR / 2)
    if (crossed := low > high).any():
        low[crossed], high[crossed] = 0, 1
        notes.append(
            f"The log sees {label_set(graph.labels_of(np.flatnonzero(crossed)))} more often than "
            "its chances allow, so their intervals are the whole range. Check the chances, and "
            "that no decisions were removed; if either is at fault, no number here can be trusted."
        )
    leader = int(high.argmin())
    worse = _worse_than(leader, rows, made, weighted_losses, weighted_gains, gain_wealth)
    worse &= ~crossed & ~crossed[leader]

    seen = np.bincount(rows.node, minlength=count)
    # If the mean never changes, the values seen are a fair sample, however they were chosen.
    steady_loss, steady_gain = (
        lower_bounds(log_wealth(rows.node, count, terms), np.maximum(seen, 1), ERROR / 2)
        for terms in (losses, 1 - losses)
    )
    with np.errstate(invalid="ignore"):  # An action that was never seen gets NaN, and sorts last.
        totals = np.bincount(rows.node, weights, count)
        mean = np.clip(np.bincount(rows.node, weights * losses, count) / totals, low, high)
    plain = np.bincount(rows.node, weights * rows.value, count) / (decisions - len(rows.dropped))
    means, intervals = units.values(mean), np.array([[low, high], [steady_loss, 1 - steady_gain]])
    # For rewards, the two ends change places.
    (lows, highs), (steady_lows, steady_highs) = np.sort(units.values(intervals), axis=1)
    actions = {
        graph.label(node): ActionValue(
            mean=float(means[node]) if seen[node] else None,
            low=float(lows[node]),
            high=float(highs[node]),
            steady_low=float(steady_lows[node]),
            steady_high=float(steady_highs[node]),
            plain=float(plain[node]) if seen[node] else None,
            seen=int(seen[node]),
            may_be_best=not worse[node],
        )
        for node in mean.argsort(kind="stable").tolist()
    }
    return LogEvaluation(
        decisions=decisions,
        dropped=len(rows.dropped),
        rewards=units.rewards,
        value_range=(units.low, units.high),
        actions=actions,
        leader=graph.label(leader),
        notes=tuple(notes),
    )


def _worse_than(
    leader: int, rows: DecisionLog, made: int, losses: Floats, gains: Floats, gain_wealth: Floats
) -> Mask:
    """Which actions have a higher mean loss than the leader, given the weighted observations.

    An action's loss plus the leader's gain has the mean 1 + (the difference of their losses), so
    a lower bound above 1 settles it. Adding the two at each decision cancels the noise that they
    share. The data chose the leader, so the error is divided among all ordered pairs of actions.
    """
    count, decisions = gain_wealth.shape[1], len(rows.decisions)
    places, is_leader = rows.decisions.searchsorted(rows.decision), rows.node == leader
    leader_gains = np.zeros(decisions)
    leader_gains[places[is_leader]] = gains[is_leader]
    wealth = gain_wealth[:, [leader]] + log_wealth(rows.node, count, losses, leader_gains[places])
    worse = lower_bounds(wealth, made, ERROR / max(count * (count - 1), 1)) > 1
    worse[leader] = False
    return worse
