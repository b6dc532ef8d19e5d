"""The guard's own policy: play the action with the least mean, and look at those that may beat it.

It has no guarantee and no horizon. The *leader* is the action that seems best, and an action's
*gap* is how much more it seems to lose. An *error* is the variance of such an estimate.

Losses that are seen together often share their noise. So the nodes are put in a *line*, and a gap
can be estimated by adding up the *steps*, which are the differences between neighbours in the line.
"""

import math
from typing import NamedTuple

import numpy as np

from fbtool.graph import FeedbackGraph
from fbtool.kernels import inlined_kernel
from fbtool.learners.algorithms.guarded.mixture import Mixture
from fbtool.learners.algorithms.guarded.tallies import (
    PRIOR_SCATTER,
    Persistence,
    Tallies,
    empty_tallies,
)
from fbtool.learners.compilable import Counts, Nodes, Scratch, compilable, counter
from fbtool.learners.neighbours import Neighbours, in_neighbours
from fbtool.sparse import Floats, Ints

_PRIOR_STEP_SCATTER = 0.01
"""Less than for single losses, since neighbours' losses often nearly agree."""
_PATIENCE = 0.8
_PATIENCE_GROWTH = 0.1
"""What a look may gain is valued more as play goes on, since more play is then likely to come."""
_AGEING = 5.0
"""Times the losses' autocorrelation, the power of t by which later rounds weigh more.

When losses move slowly, many looks in a row tell little more than one.
"""
_UNSEEN = 1e-3
"""Added to a count, so that a node that was never seen has a large but finite error."""
_MOST_LEADER_CHANGES = 2
_COST_OF_WAITING = 0.02
"""For each round that an observer misses, so that even the leader's faint edges are not free."""


@inlined_kernel
def expected_improvement(gap: float, error: float) -> float:
    """E max(−X, 0), where X is normal with mean `gap` and variance `error`. It is above 0."""
    if gap * gap > 50.0 * error:
        return 1e-100
    deviation = math.sqrt(error)
    z = gap / deviation
    density, tail = math.exp(-z * z / 2) / math.sqrt(2 * math.pi), math.erfc(z / math.sqrt(2)) / 2
    return deviation * (density - z * tail)


class Line(NamedTuple):
    """Each node's two neighbours. At an end of the line, a node is its own neighbour."""

    before: Nodes
    after: Nodes


def line_through(order: Nodes) -> Line:
    line = Line(np.arange(len(order), dtype=np.uint32), np.arange(len(order), dtype=np.uint32))
    line.before[order[1:]], line.after[order[:-1]] = order[:-1], order[1:]
    return line


@compilable
class LeaderPolicy(NamedTuple):
    """`record_round` costs what it is shown. `advise` visits the whole graph to set estimates."""

    seen_by: Neighbours
    line: Line
    is_late: bool
    """Whether decisions are made while others await their losses."""
    losses: Tallies
    steps: Tallies
    """Each node's loss less that of the node before it, from the rounds that showed both."""
    persistence: Persistence
    """Of the leader's losses."""
    leader: Counts
    rounds: Counts
    advised: Counts
    """How many rounds it had recorded when it last gave advice."""
    means: Floats
    variances: Floats
    """Of one loss."""
    gaps: Floats
    observers: Counts
    """For each node, the action that sees it at the least cost."""
    mean_errors: Scratch[Floats]
    gap_errors: Scratch[Floats]
    wanted: Scratch[Floats]
    by_node: Scratch[Floats]
    """The round's losses by node while `record_round` runs, and otherwise NaN."""

    def record_round(self, nodes: Nodes, sums: Floats, scale: float) -> None:
        """Learn one round's losses, which are `sums` times `scale`. NaN stands for none."""
        by_node, leader = self.by_node, self.leader[0]
        for place in range(len(nodes)):
            by_node[nodes[place]] = scale * sums[place]
        for node in nodes:
            self.losses.record(node, by_node[node])
            self.steps.record(node, by_node[node] - by_node[self.line.before[node]])
        if self.advised[0] > 4 and not math.isnan(by_node[leader]):  # By now the leader has a mean.
            self.persistence.track(by_node[leader] - self.means[leader])
        for node in nodes:
            by_node[node] = math.nan
        self.rounds[0] += 1

    def advise(self, mixture: Mixture) -> None:
        """Set `mixture` to the distribution to play."""
        self.age_tallies()
        typical_variance = self.estimate_means()
        for changes in range(_MOST_LEADER_CHANGES + 1):
            best = self.estimate_gaps(typical_variance)
            if best == self.leader[0] or changes == _MOST_LEADER_CHANGES:
                break
            self.leader[0] = best
        self.choose_observers()
        leader, gaps, wanted, errors = self.leader[0], self.gaps, self.wanted, self.mean_errors
        patience = _PATIENCE * ((self.rounds[0] + 10) / 1000) ** _PATIENCE_GROWTH
        wanted[leader] = 0.0
        for node in range(len(gaps)):
            if node != leader:
                self.means[node] = min(self.means[leader] + gaps[node], 1.0)
                # Look at the node and at the leader, each with odds of gain / (gain + its cost),
                # and less at the one that is already known better.
                gain = patience * expected_improvement(gaps[node], self.gap_errors[node])
                part = 2.0 * errors[node] / (errors[node] + errors[leader])
                wanted[node] = min(part, 1.0) * gain / (gain + gaps[self.observers[node]])
                odds = min(2.0 - part, 1.0) * gain / (gain + gaps[self.observers[leader]])
                wanted[leader] = max(wanted[leader], odds)
        for node in range(len(gaps)):  # So far these are shares of play, and not of sightings.
            wanted[node] *= mixture.chance_along(self.observers[node], node)
        mixture.clear()
        if self.is_late and self.rounds[0] == 0:
            # Many decisions may come before the first answer. They should not all be the same.
            for node in range(len(gaps)):
                mixture.add_weight(node, 1.0)
        else:
            mixture.add_weight(leader, 1.0)
            mixture.cover(wanted, self.observers)
        mixture.normalise()

    def age_tallies(self) -> None:
        share = (self.rounds[0] - self.advised[0]) / (self.rounds[0] + 100)
        power, self.advised[0] = _AGEING * self.persistence.autocorrelation(), self.rounds[0]
        for node in range(len(self.means)):
            self.losses.age_by(node, share, power)
            self.steps.age_by(node, share, power)

    def estimate_means(self) -> float:
        """From each node's own losses. Return the variance of a loss, pooled over the nodes."""
        sum_of_means, known, scatters, freedom = 0.5, 1.0, 0.25, 1.0
        for node in range(len(self.means)):
            self.mean_errors[node] = self.losses.test_for_change(node)
            count, mean, scatter = self.losses.pooled(node)
            if count:
                sum_of_means, known = sum_of_means + mean, known + 1.0
                scatters, freedom = scatters + scatter, freedom + count - 1.0
        typical_mean, typical_variance = sum_of_means / known, scatters / freedom
        for node in range(len(self.means)):
            count, mean, scatter = self.losses.pooled(node)
            self.means[node] = mean if count else typical_mean
            variance = (scatter + PRIOR_SCATTER + typical_variance) / (count + _UNSEEN)
            self.variances[node] = min(variance, 0.25)
            self.mean_errors[node] += min(variance / (count + _UNSEEN), 1.0)
        return typical_variance

    def estimate_gaps(self, typical_variance: float) -> int:
        """Walk along the line, both ways from the leader. Return the node that seems best.

        A gap is the last node's gap plus the step, or the difference of two means if that errs
        less. A step uses every round that showed both neighbours, which is often far more rounds
        than showed the node together with the leader.
        """
        best = leader = self.leader[0]
        least, self.gaps[leader] = 0.0, 0.0
        for sign in (-1.0, 1.0):
            onward = self.line.after if sign > 0.0 else self.line.before
            last, gap, error = leader, 0.0, 0.0
            while onward[last] != last:
                node = int(onward[last])
                step, step_error = self.estimate_step(node if sign > 0 else last, typical_variance)
                gap, error = gap + sign * step, error + step_error
                error_of_means = self.mean_errors[node] + self.mean_errors[leader]
                if error_of_means <= error:
                    gap, error = self.means[node] - self.means[leader], error_of_means
                self.gaps[node], self.gap_errors[node], last = max(gap, 0.0), error, node
                if gap < least:
                    best, least = node, gap
        return best

    def estimate_step(self, node: int, typical_variance: float) -> tuple[float, float]:
        """How much more the node loses than the one before it, and the error of that."""
        doubt = self.steps.test_for_change(node)
        count, mean, scatter = self.steps.pooled(node)
        # A steady cost often hides a rare gain, as when more stock is seldom sold.
        scatter += _PRIOR_STEP_SCATTER + typical_variance / 2 + 6.0 * mean * mean
        return mean, scatter / (count + _UNSEEN) ** 2 + doubt

    def choose_observers(self) -> None:
        gaps, leader = self.gaps, self.leader[0]
        for node in range(len(gaps)):
            least = math.inf
            for edge in range(self.seen_by.starts[node], self.seen_by.starts[node + 1]):
                action, plays = self.seen_by.nodes[edge], 1.0 / self.seen_by.edge_chance(edge)
                cost = gaps[action] * plays + _COST_OF_WAITING * (plays - 1.0)
                if cost < least or (action == leader and cost == least):
                    self.observers[node], least = action, cost


def new_policy(graph: FeedbackGraph, line: Line, is_late: bool = False) -> LeaderPolicy:
    """Its first leader is the action that sees the most."""
    count = graph.node_count
    return LeaderPolicy(
        in_neighbours(graph),
        line,
        is_late,
        losses=empty_tallies(count),
        steps=empty_tallies(count),
        persistence=Persistence(np.zeros(3)),
        leader=counter(int(graph.sees.lengths().argmax())),
        rounds=counter(),
        advised=counter(),
        means=np.zeros(count),
        variances=np.zeros(count),
        gaps=np.zeros(count),
        observers=np.zeros(count, dtype=np.int64),
        mean_errors=np.zeros(count),
        gap_errors=np.zeros(count),
        wanted=np.zeros(count),
        by_node=np.full(count, np.nan),
    )


def inherit(new: LeaderPolicy, old: LeaderPolicy, places: Ints) -> None:
    """Give a new policy what an old one has learned, perhaps on another list of actions.

    `places` has each new node's number in the old graph, or −1 for a node that was not in it.
    """
    kept = np.flatnonzero(places >= 0)
    # A step is of use only if the same node still comes before it.
    is_same_step = places[np.asarray(new.line.before)] == np.asarray(old.line.before)[places]
    parts = (new.losses, old.losses, kept), (new.steps, old.steps, kept[is_same_step[kept]])
    for new_tallies, old_tallies, nodes in parts:
        for ours, theirs in zip(new_tallies, old_tallies, strict=True):
            np.asarray(ours)[nodes] = np.asarray(theirs)[places[nodes]]
    for leader in np.flatnonzero(places == old.leader[0]):
        new.leader[0] = int(leader)
    new.rounds[0], new.advised[0] = old.rounds[0], old.advised[0]
    np.asarray(new.persistence.sums)[:] = old.persistence.sums
