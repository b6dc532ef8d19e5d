"""What an `Agent` knows and does, for one thread and with losses from 0 to 1."""

from __future__ import annotations

import math
from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.errors import Argument, FbtoolError
from fbtool.kernels.views import viewed
from fbtool.learners.algorithms.guarded import guard_in
from fbtool.learners.algorithms.guarded.player import POLICY_INFORMED, Guarded
from fbtool.learners.compilable import state_arrays
from fbtool.learners.draws import generator
from fbtool.learners.driver import Driver
from fbtool.learners.game import LearnerPlan
from fbtool.learners.guarded_plugin import ProposalFollower
from fbtool.learners.holds import Hold
from fbtool.learners.learner import Learner
from fbtool.learners.problem import Problem
from fbtool.learners.records import PROBABILITY
from fbtool.learners.reported import NodeValues
from fbtool.sparse import Floats
from fbtool.text import counted, shown


class Decision(NamedTuple):
    """One round's choice.

    Attributes:
        id: A whole number that names the decision to `observe` and `drop`.
        action: The label of the action to play.
        probability: The chance that this action had; None if the learner has no formula for it.
        sees: The labels whose losses the action shows.
    """

    id: int
    action: str
    probability: float | None
    sees: tuple[str, ...]


@dataclass(slots=True)
class OpenDecision:
    hold_id: int
    probability: float | None
    chances: list[float] | None
    """For the log: the chance to be seen of each node that the action sees."""


@dataclass(slots=True)
class Progress:
    """All that changes as an agent plays, apart from the learner's arrays and random stream.

    The fields' names are keys in a learner file, so renaming one needs a line in `saved`.
    """

    horizon: int
    epoch_length: int
    guarantee: float | None
    """For all the epochs so far, without what dropped decisions add."""
    may_continue: bool = True
    """Whether the learner may go straight on past the horizon, if its tuning stays the same."""
    decided_in_epoch: int = 0
    choices: int = 0
    """How many holds it has chosen and wanted the losses of."""
    observed: int = 0
    dropped: int = 0
    next_id: int = 1
    pending: dict[int, OpenDecision] = field(default_factory=dict)
    holds: dict[int, Hold] = field(default_factory=dict)
    """Those with rounds that are not yet answered, by the id of their first decision."""
    answered: list[Hold] = field(default_factory=list)
    """Those that the learner will be shown before it next chooses."""
    latest_hold_id: int = 0
    latest_action: int = 0
    latest_elapsed: int = 0
    """How many rounds into its hold the latest decision came."""
    latest_is_noted: bool = True
    """Whether the learner wanted the losses of its latest hold.

    If not, its next hold may continue the same random choice, and its notes must have the
    probabilities of that choice. So it is shown no losses until it has chosen that hold.
    """

    def copy(self) -> Progress:
        return replace(
            self,
            pending=dict(self.pending),
            holds={key: replace(hold) for key, hold in self.holds.items()},
            answered=list(self.answered),
        )


class Snapshot(NamedTuple):
    plan: LearnerPlan
    progress: Progress
    arrays: Mapping[str, Any]
    generator: Mapping[str, Any]


class Epoch(NamedTuple):
    """A player, from its start until a horizon at which the learner has to start again."""

    plan: LearnerPlan
    player: Any
    guard: Guarded | None
    """The guard in `player`, if it has one, with its arrays `viewed`."""
    driver: Driver
    arrays: dict[str, np.ndarray]


@dataclass(eq=False)
class AgentState:
    """Learning waits for the next choice, so until then the chances of the last one can be read."""

    learner: Learner
    problem: Problem
    overrides: Mapping[str, float]
    rng: Generator
    compiles: bool = True
    epoch: Epoch = field(init=False)
    progress: Progress = field(init=False)
    _labels: dict[int, tuple[str, tuple[str, ...]]] = field(init=False, default_factory=dict)

    def start(self) -> None:
        horizon = self.problem.analysis.setting.horizon
        plan = self.tuned(horizon)
        self.epoch = self._new_epoch(plan, horizon)
        self.progress = Progress(horizon, horizon, plan.guarantee)

    def tuned(self, length: int) -> LearnerPlan:
        return self.learner.tuned(self.problem, length, **self.overrides)

    def labels_for(self, action: int) -> tuple[str, tuple[str, ...]]:
        """An action's label, and those of the nodes that it sees."""
        if action not in self._labels:
            graph = self.problem.analysis.graph
            self._labels[action] = graph.label(action), graph.labels_of(graph.sees.row(action))
        return self._labels[action]

    def require_room(self) -> None:
        if (count := len(self.progress.pending)) > self.problem.delay:
            raise FbtoolError(
                f"{counted(count, 'decision')} already {'awaits' if count == 1 else 'await'} "
                "feedback, which is the limit; call `observe` or `drop` first, or make the learner "
                "with a larger ",
                Argument("max_pending"),
            )

    def decide(self, for_log: bool, proposal: NodeValues | None) -> Decision:
        progress = self.progress
        hold = progress.holds.get(progress.latest_hold_id)
        if hold is None or not hold.undecided:
            hold = self._choose(proposal)
        decision, action = progress.next_id, hold.action
        progress.latest_action, progress.latest_elapsed = action, hold.rounds - hold.undecided
        probability: float | None = None
        chances = None
        if hold.notes and not (progress.latest_elapsed or for_log):
            probability = hold.notes[PROBABILITY]
        elif (played := self._latest_chances()) is not None:
            probability = float(played[action])
            chances = self._chances_to_be_seen(action, played) if for_log else None
        progress.pending[decision] = OpenDecision(progress.latest_hold_id, probability, chances)
        hold.undecided -= 1
        progress.decided_in_epoch += 1
        progress.next_id += 1
        label, sees = self.labels_for(action)
        return Decision(decision, label, probability, sees)

    def pending(self) -> tuple[Decision, ...]:
        found = []
        for decision, one in self.progress.pending.items():
            label, sees = self.labels_for(self.progress.holds[one.hold_id].action)
            found.append(Decision(decision, label, one.probability, sees))
        return tuple(found)

    def find(self, decision: Any) -> tuple[int, int]:
        """The id and the action of an open decision; of the only one, if `decision` is None."""
        progress = self.progress
        if decision is None and len(progress.pending) == 1:
            (decision,) = progress.pending
        elif decision is not None and type(decision) is not int:
            decision = _id_of(decision)
        if decision is None or decision not in progress.pending:
            raise self._not_pending(decision)
        return decision, progress.holds[progress.pending[decision].hold_id].action

    def answer(
        self, decision: int, losses: array[float] | None, everything: NodeValues | None = None
    ) -> None:
        """Close an open decision with its losses, or with None if they will never come.

        If more was seen than the graph promises, `everything` has all of it, for the policy.
        """
        progress = self.progress
        hold_id = progress.pending.pop(decision).hold_id
        hold = progress.holds[hold_id]
        if losses is None:
            progress.dropped += 1
            losses = array("d", [math.nan]) * len(self.problem.analysis.graph.sees.row(hold.action))
        else:
            progress.observed += 1
        if everything and self.epoch.guard:
            self.epoch.guard.inform(*everything)
            if hold.rounds == 1 and hold.notes:
                hold.notes = hold.notes[:]  # A snapshot may share the old array.
                hold.notes[POLICY_INFORMED] = 1
        hold.answer(losses)
        if not hold.unanswered:
            del progress.holds[hold_id]
            if hold.notes is not None:
                progress.answered.append(hold)

    def chances(self) -> Floats | None:
        """Each action's chance in the latest decision."""
        return self._latest_chances() if self.progress.decided_in_epoch else None

    def guarantee(self) -> float | None:
        progress, per_drop = self.progress, self.learner.regret_per_drop
        if progress.guarantee is None or (progress.dropped and per_drop is None):
            return None
        return progress.guarantee + progress.dropped * (per_drop or 0)

    def overruled(self) -> float | None:
        player = self.epoch.player
        guard = player if isinstance(player, ProposalFollower) else self.epoch.guard
        if guard is None:
            return None
        return float(guard.overruled[0]) / max(self.progress.choices, 1)

    def learn_answered(self) -> None:
        progress, epoch = self.progress, self.epoch
        progress.answered.reverse()
        while progress.answered:  # Taken off first, so that a plug-in is never shown a loss twice.
            hold = progress.answered.pop()
            assert hold.notes is not None
            if hold.epoch_start == progress.horizon - progress.epoch_length:
                epoch.driver.learn(hold.action, hold.rounds, hold.totals(), hold.notes)
            elif epoch.guard and not hold.notes[POLICY_INFORMED]:
                # The policy outlives the guard's epochs.
                seen = self.problem.analysis.graph.sees.row(hold.action).view(np.uint32)
                epoch.guard.inform(seen, np.array(hold.totals()) / hold.rounds)

    def size(self) -> int:
        """The cost of a snapshot, in copied numbers. A decision's objects cost about 3,000."""
        waiting = len(self.progress.pending) + len(self.progress.answered)
        return sum(values.size for values in self.epoch.arrays.values()) + 3000 * waiting

    def snapshot(self) -> Snapshot:
        arrays = {name: values.copy() for name, values in self.epoch.arrays.items()}
        return Snapshot(self.epoch.plan, self.progress.copy(), arrays, self.rng.bit_generator.state)

    def restore(self, snapshot: Snapshot) -> None:
        if not hasattr(self, "epoch") or self.epoch.plan is not snapshot.plan:
            self.epoch = self._new_epoch(snapshot.plan, snapshot.progress.epoch_length)
        for name, values in self.epoch.arrays.items():
            values[...] = np.reshape(snapshot.arrays[name], values.shape)
        self.progress, self.rng.bit_generator.state = snapshot.progress.copy(), snapshot.generator

    def twin(self) -> AgentState:
        """Another state that can take these snapshots. A signal handler needs it, uncompiled."""
        return AgentState(self.learner, self.problem, self.overrides, spare_generator(), False)

    def _choose(self, proposal: NodeValues | None) -> Hold:
        progress = self.progress
        if progress.decided_in_epoch == progress.epoch_length:
            self._pass_horizon()
        if progress.latest_is_noted:  # Otherwise its notes would not be those of the draw.
            self.learn_answered()
            if proposal and self.epoch.guard:
                self.epoch.guard.propose(*proposal)
        action, rounds, notes = self.epoch.driver.decide(progress.decided_in_epoch)
        progress.latest_is_noted = notes is not None
        progress.choices += notes is not None
        rounds = min(rounds, progress.epoch_length - progress.decided_in_epoch)
        hold = Hold(action, rounds, notes, progress.horizon - progress.epoch_length, rounds, rounds)
        progress.latest_hold_id, progress.holds[progress.next_id] = progress.next_id, hold
        return hold

    def _pass_horizon(self) -> None:
        """Add twice as many rounds as last time, to this epoch if its tuning allows."""
        progress = self.progress
        added = progress.horizon + self.problem.analysis.setting.horizon
        if progress.may_continue and not self.learner.needs_horizon:
            longer = self.tuned(progress.epoch_length + added)
            if longer.parameters == self.epoch.plan.parameters:
                progress.horizon = progress.epoch_length = progress.epoch_length + added
                progress.guarantee = longer.guarantee
                return
        plan = self.tuned(added)
        last, self.epoch = self.epoch, self._new_epoch(plan, added)
        if isinstance(self.epoch.player, ProposalFollower):
            self.epoch.player.take_over(last.player, self.learner)
        elif self.epoch.guard and last.guard:
            self.epoch.guard.take_over(last.guard)
        progress.horizon, progress.epoch_length = progress.horizon + added, added
        progress.decided_in_epoch, progress.may_continue, progress.latest_is_noted = 0, False, True
        # The epochs' regrets add up, and a restart may cost a switch.
        if progress.guarantee is not None and plan.guarantee is not None:
            progress.guarantee += plan.guarantee + self.problem.game(added).switching_cost
        else:
            progress.guarantee = None

    def _new_epoch(self, plan: LearnerPlan, length: int) -> Epoch:
        game = self.problem.game(length)
        starter = plan.prepare(game, plan)
        player = starter(self.rng)
        arrays = state_arrays(player, starter(spare_generator())) if plan.compilable else {}
        driver = Driver(player, game.graph, self.rng, self.compiles and plan.compilable)
        return Epoch(plan, player, guard_in(viewed(player)), driver, arrays)

    def _latest_chances(self) -> Floats | None:
        player, progress = self.epoch.player, self.progress
        if not hasattr(player, "chances"):
            return None
        return np.array(player.chances(progress.latest_action, progress.latest_elapsed))

    def _chances_to_be_seen(self, action: int, played: Floats) -> list[float]:
        graph = self.problem.analysis.graph
        starts, edges = graph.seen_by.row_positions(graph.sees.row(action))
        by_edge = played[graph.seen_by.indices[edges]]
        if graph.seen_by_probabilities is not None:
            by_edge = by_edge * graph.seen_by_probabilities[edges]
        chances = np.add.reduceat(by_edge, starts[:-1])
        return np.minimum(chances, 1.0).tolist()

    def _not_pending(self, decision: int | None) -> FbtoolError:
        progress = self.progress
        if decision is None and not progress.pending:
            return FbtoolError("no decision awaits feedback; call `decide` or `act` first")
        if decision is None:
            return FbtoolError(
                f"{len(progress.pending):,} decisions await feedback, so give the id of one as ",
                Argument("decision"),
            )
        if 0 < decision < progress.next_id:
            return FbtoolError(f"decision {decision} was already observed or dropped")
        return FbtoolError(f"this learner has made no decision with the id {decision}")


def _id_of(decision: Any) -> int:
    if isinstance(decision, Decision):
        return decision.id
    if isinstance(decision, Integral) and not isinstance(decision, bool):
        return int(decision)
    raise FbtoolError(f"a decision's id is a whole number, not {shown(repr(decision))}")


def spare_generator() -> Generator:
    """A stream whose numbers do not matter, as its state will be replaced or thrown away."""
    return generator(0, "", 0)
