"""`fbtool.learner`: a learner that its user drives decision by decision, on their own problem."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

from fbtool.analysis import Analysis, GraphLike, analyze
from fbtool.bounds.setting import Column, require_effect
from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io.decision_log import LogWriter
from fbtool.learners import saved
from fbtool.learners.agent_state import AgentState, Decision
from fbtool.learners.algorithms.guarded import guard_in, guarded_for
from fbtool.learners.choosing import LearnerLike, default_learner, runnable
from fbtool.learners.draws import generator
from fbtool.learners.history import learn_from_agent, learn_from_data
from fbtool.learners.problem import for_unit_losses, problem_for
from fbtool.learners.reported import NodeValues, proposed, reported_values
from fbtool.learners.transactions import Transactions
from fbtool.limits import MAX_DELAY, whole_number
from fbtool.text import shown
from fbtool.units import Units


def learner(
    graph: GraphLike,
    name: LearnerLike | None = None,
    *,
    horizon: int | None = None,
    rewards: bool | None = None,
    value_range: str | tuple[float, float] | None = None,
    max_pending: int = 1,
    log: str | os.PathLike[str] | None = None,
    history: Any = None,
    adversary: str | None = None,
    memory: int | None = None,
    switching_cost: float | None = None,
    feedback: str | None = None,
    seed: int | None = None,
    **tuning: float,
) -> Agent:
    """A learner to run on your own problem: the same code that `simulate` measures.

    Args:
        graph: Anything that `analyze` takes, or an `Analysis`, whose game is then the default.
        name: A learner's name or class. None takes the one that `analyze` recommends.
        horizon: The rounds to tune for; 1,000,000 by default. It may be played for longer.
        rewards: You will report rewards, so more is better.
        value_range: The least and the greatest value that you can report; (0, 1) by default. The
            guarantee and the switching cost are in these units.
        max_pending: How many decisions may await their feedback at once.
        log: A CSV file to which each decision's feedback is added, for `fbtool.evaluate`.
        history: What is known already: a log, a table with a row a round, or an earlier agent,
            whose actions may differ. It informs the guarded learner's policy.
        adversary: "oblivious" by default, or "switching", "memory-1" or "bounded-memory".
        memory: m, for "bounded-memory"; 2 by default.
        switching_cost: c, for "switching"; 1 by default.
        feedback: With memory, what you will show it: "one-step" (default) or "counterfactual".
        seed: With a seed it plays as the first run of `simulate` does. None draws a fresh one.
        **tuning: Parameters in place of the theorem's, such as `eta=0.1`. They void the guarantee.

    Returns:
        An `Agent`. Ask it to `decide`, and give what each decision showed to `observe`.

    >>> agent = learner([[1, 0], [0, 1]], "centred", horizon=1000, seed=1)
    >>> for _ in range(1000):
    ...     action = agent.act()
    ...     agent.observe({action: 0.2 if action == "1" else 0.7})
    >>> round(agent.guarantee), agent.probabilities["1"] > 0.99
    (27, True)
    """
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise FbtoolError(Argument("seed"), f" is a whole number from 0, not {shown(str(seed))}")
    column = Column(adversary or Column.OBLIVIOUS)
    delay = whole_number(max_pending, Argument("max_pending"), 1, MAX_DELAY) - 1
    require_effect([column], memory=memory, switching_cost=switching_cost, feedback=feedback)
    analysis = graph if isinstance(graph, Analysis) else analyze(graph)
    analysis = analysis.at(horizon, memory, switching_cost).in_units(value_range, rewards)
    units = analysis.setting.units
    analysis = for_unit_losses(analysis, column)
    if name is None and (bound := analysis.bounds.recommended(column)) and not bound.applies:
        # A guarantee holds at every earlier round too, so tune for the first T that has one.
        analysis = analysis.at(bound.informative_from)
    problem = replace(
        problem_for(analysis, column, feedback or "one-step"), memory_loss_range=1, delay=delay
    )
    if analysis.graph.node_count == 1:
        raise FbtoolError("with one action there is nothing to learn")
    if name is None and (unseen := analysis.classification.unseen_node) is not None:
        raise FbtoolError(
            f"no learner can learn here, because no action sees "
            f"{shown(analysis.graph.label(unseen))}; to run one anyway, give its ",
            Argument("name"),
        )
    if name is None and history is not None:
        name = guarded_for(column)
    chosen = runnable(
        default_learner(problem, analysis.setting.horizon) if name is None else name,
        analysis.structure,
    )
    seed = int.from_bytes(os.urandom(16)) if seed is None else int(seed)
    state = AgentState(chosen, problem, tuning, generator(seed, f"{chosen.name}/0", 0))
    state.start()
    if history is not None:
        _learn_from(history, state, units)
    return Agent(state, units, log)


def _learn_from(history: Any, state: AgentState, units: Units) -> None:
    guard, graph = guard_in(state.epoch.player), state.problem.analysis.graph
    if guard is None:
        raise _needs_guard(state.learner.name, "history")
    if isinstance(history, Agent):
        old, snapshot = history._state.read(lambda old: (old.twin(), old.snapshot()))
        old.restore(snapshot)
        learn_from_agent(guard.policy, graph, units, old, history._units)
    else:
        learn_from_data(guard.policy, history, graph, units)


def _needs_guard(name: str, argument: str) -> FbtoolError:
    return FbtoolError(
        f"{name} takes no ", Argument(argument), "; the learners guarded and batched-guarded do"
    )


def load_learner(
    path: saved.File, *, log: str | os.PathLike[str] | Literal[False] | None = None
) -> Agent:
    """Open a learner that `Agent.save` wrote. It goes on exactly as it would have.

    Args:
        path: The file's path, or an open file.
        log: By default it goes on adding to the log that it had. Give another file, or False for
            no log.

    Returns:
        The `Agent`, with the decisions that were pending when it was saved.

    >>> import io
    >>> agent, file = learner([[1, 0], [0, 1]]), io.BytesIO()
    >>> agent.save(file)
    >>> load_learner(io.BytesIO(file.getvalue())).act() == agent.act()
    True
    """
    state, units, its_log = saved.read(path)
    return Agent(state, units, its_log if log is None else log or None)


class Agent:
    """A learner in play. `fbtool.learner` makes one.

    Any thread may call any method, and a signal handler may `save`. A call that is refused, or
    that Ctrl-C cuts short, changes nothing. A plug-in cannot be set back, so after Ctrl-C it may
    miss some losses, but it never gets them twice.

    Attributes:
        name: The learner's name.
        graph: The feedback graph.
        max_pending: How many decisions may await their feedback at once.
    """

    def __init__(
        self, state: AgentState, units: Units, log: str | os.PathLike[str] | None = None
    ) -> None:
        self.name: str = state.learner.name
        self.graph: FeedbackGraph = state.problem.analysis.graph
        self.max_pending: int = state.problem.delay + 1
        self._units, self._has_plain_units = units, units == Units()
        self._log = None if log is None else self._opened_log(log, state)
        self._labels_for = state.labels_for
        self._state = Transactions(state)

    def decide(self, proposal: Hashable | Mapping[Any, float] | None = None) -> Decision:
        """Choose the action for a new round. The decision is pending until it is answered.

        Args:
            proposal: What your own model would play: a label, or a mapping from labels to
                probabilities. The guarded learner follows it as far as its guarantee allows.
        """
        return self._state.change(AgentState.decide, self._check_decision, proposal)

    def act(self) -> str:
        """The action of a new decision, for a loop that observes each before it makes the next."""
        return self._state.change(AgentState.decide, self._check_decision, None).action

    def observe(self, losses: Mapping[Any, float], decision: int | Decision | None = None) -> None:
        """Tell it what a decision showed. Decisions may be answered in any order.

        Args:
            losses: By label, a loss for each node that the action sees; `{}` if it sees none.
                They are rewards if the learner was made with `rewards=True`. The guarded learner
                also makes use of any other node's loss that you happen to know.
            decision: The decision or its id. It may be left out while only one is pending.
        """
        self._state.change(AgentState.answer, self._check_losses, decision, losses)

    def drop(self, decision: int | Decision | None = None) -> None:
        """Give up on a decision whose feedback will never come. This raises `guarantee`."""
        self._state.change(AgentState.answer, self._check_drop, decision)

    def sees(self, action: Hashable) -> tuple[str, ...]:
        """The labels whose losses `observe` expects after this action."""
        return self._labels_for(self.graph.index(action))[1]

    @property
    def pending(self) -> tuple[Decision, ...]:
        """The decisions that await their feedback, oldest first."""
        return self._state.read(AgentState.pending)

    @property
    def rounds(self) -> int:
        """How many decisions have been observed."""
        return self._state.read(lambda state: state.progress.observed)

    @property
    def dropped(self) -> int:
        """How many decisions have been dropped."""
        return self._state.read(lambda state: state.progress.dropped)

    @property
    def horizon(self) -> int:
        """The round up to which `guarantee` holds. Both grow when that round is passed."""
        return self._state.read(lambda state: state.progress.horizon)

    @property
    def guarantee(self) -> float | None:
        """A bound on mean regret, in your units, from the first round to any up to `horizon`.

        It is for losses that do not react to the learner; those of "robust" and "hedge" also hold
        if they do. None if no theorem covers this learner.
        """
        bound = self._state.read(AgentState.guarantee)
        return None if bound is None else bound * self._units.width

    @property
    def overruled(self) -> float | None:
        """The share of its choices in which the guard departed from its policy or your proposal.

        None for a learner that has no guard.
        """
        return self._state.read(AgentState.overruled)

    @property
    def tuning(self) -> dict[str, float | str]:
        """Its parameters by name, such as `eta`."""
        return self._state.read(
            lambda state: state.learner.tuning_of(state.epoch.plan, state.problem)
        )

    @property
    def probabilities(self) -> dict[str, float] | None:
        """The chance that each action had in the latest decision, given all that came before.

        None before the first decision, and for a learner that has no formula for its chances.
        """
        chances = self._state.read(AgentState.chances)
        if chances is None:
            return None
        return dict(zip(self.graph.labels, chances.tolist(), strict=True))

    def save(self, path: saved.File) -> None:
        """Write all that `fbtool.load_learner` needs to go on, as JSON.

        Args:
            path: A path, whose file is replaced whole or not at all; or an open file.
        """
        saved.write(path, {**self._document(), "log": self._log and str(self._log.path)})

    def __reduce__(self) -> tuple[Callable[..., Agent], tuple[object, ...]]:
        return _copied, (self._document(),)

    def __repr__(self) -> str:
        return f"<Agent: {self.name}, {self.rounds:,} of {self.horizon:,} rounds; {self.graph}>"

    def _document(self) -> dict[str, Any]:
        state, snapshot = self._state.read(lambda state: (state, state.snapshot()))
        return saved.document_of(state, snapshot, self._units)

    def _check_decision(self, state: AgentState, proposal: Any) -> tuple[bool, NodeValues | None]:
        state.require_room()
        if proposal is not None and state.epoch.guard is None:
            raise _needs_guard(self.name, "proposal")
        return self._log is not None, None if proposal is None else proposed(proposal, self.graph)

    def _check_losses(self, state: AgentState, given: Any, losses: Any) -> tuple[Any, ...]:
        """The log is written here, so that a failure to write it leaves the decision pending."""
        decision, action = state.find(given)
        units, (label, sees) = self._units, self._labels_for(action)
        has_guard = state.epoch.guard is not None
        values, everything = reported_values(losses, label, sees, self.graph, units, has_guard)
        if self._log:
            chances = state.progress.pending[decision].chances
            if chances is None:  # It was made before there was a log.
                self._log.drop(decision, action)
            else:
                nodes = self.graph.sees.row(action).tolist()
                self._log.append(decision, action, nodes, values, chances)
        if not self._has_plain_units:
            values = array("d", map(units.as_loss, values))
        return decision, values, everything

    def _check_drop(self, state: AgentState, given: Any) -> tuple[int, None]:
        decision, action = state.find(given)
        if self._log:
            self._log.drop(decision, action)
        return decision, None

    def _opened_log(self, path: str | os.PathLike[str], state: AgentState) -> LogWriter:
        if not isinstance(path, str | os.PathLike):
            raise FbtoolError(Argument("log"), f" is a file's path, not {shown(repr(path))}")
        if not hasattr(state.epoch.player, "chances"):
            raise FbtoolError(
                f"{self.name} has no formula for the chances of its actions, so it cannot keep a ",
                Argument("log"),
            )
        log = LogWriter(Path(path).absolute(), self.graph, self._units.rewards)
        if log.last_decision is not None and log.last_decision >= state.progress.next_id:
            # An earlier process went on after this state was saved. Skip the ids that it logged,
            # and those that it may have left pending, so that their late feedback is refused.
            state.progress.next_id = log.last_decision + self.max_pending + 1
            # It also used the next random numbers. Using them again would make the logged chances
            # untrue, because the log would already show how those draws fall.
            fresh = generator(int(state.rng.integers(2**63)), "log", state.progress.next_id)
            state.rng.bit_generator.state = fresh.bit_generator.state
        return log


def _copied(document: saved.Document) -> Agent:
    """A copy keeps no log, since two agents in one log would use the same ids."""
    return Agent(*saved.state_in(document))
