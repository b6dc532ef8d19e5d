"""`fbtool.learner`: a learner that its user drives round by round, on their own problem."""

from __future__ import annotations

import contextlib
import functools
import os
from array import array
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from numbers import Integral
from operator import add
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.analysis import Analysis, GraphLike, analyze
from fbtool.bounds.setting import Column
from fbtool.budget import Budget
from fbtool.errors import Argument, FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.kernels import kernel, quickest
from fbtool.kernels.views import viewed
from fbtool.learners import saved
from fbtool.learners.choosing import LearnerLike, default_learner, runnable
from fbtool.learners.compilable import Nodes
from fbtool.learners.draws import generators
from fbtool.learners.game import Player
from fbtool.learners.journal import Journal
from fbtool.learners.learner import Learner
from fbtool.learners.problem import Problem, problem_for, require_named_adversary
from fbtool.sparse import Floats
from fbtool.text import label_set, shown

_EDGES_WORTH_COMPILING = 2000
"""On a smaller graph a round takes less time than a call into machine code."""
_NO_LIMIT = Budget()


def learner(
    graph: GraphLike,
    name: LearnerLike | None = None,
    *,
    horizon: int | None = None,
    adversary: str | None = None,
    memory: int | None = None,
    switching_cost: float | None = None,
    feedback: str = "one-step",
    seed: int | None = None,
    **tuning: float,
) -> Agent:
    """A learner to run on your own problem: the same code that `simulate` measures.

    Args:
        graph: Anything that `analyze` takes, or an `Analysis`, whose game is then the default.
        name: A learner's name or class. None takes the one that `analyze` recommends.
        horizon: The rounds to tune for; 1,000,000 by default. Past them it starts again, for
            twice as many.
        adversary: "oblivious" by default, or "switching", "memory-1" or "bounded-memory".
        memory: m, for "bounded-memory"; 2 by default.
        switching_cost: c, for "switching"; 1 by default.
        feedback: With memory, what you will show it: "one-step" or "counterfactual".
        seed: With a seed it plays as the first run of `simulate` does. None draws a fresh one.
        **tuning: Parameters in place of the theorem's, such as `eta=0.1`. They void the guarantee.

    Returns:
        An `Agent`. Call its `act` and `observe` in turn, once each in every round.

    >>> agent = learner([[1, 0], [0, 1]], horizon=1000, seed=1)
    >>> for _ in range(1000):
    ...     action = agent.act()
    ...     agent.observe({action: 0.2 if action == "1" else 0.7})
    >>> agent.name, round(agent.guarantee), agent.probabilities["1"] > 0.99
    ('centred', 27, True)
    """
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise FbtoolError(Argument("seed"), f" is a whole number from 0, not {shown(str(seed))}")
    column = Column(adversary or Column.OBLIVIOUS)
    require_named_adversary(
        {"adversary": adversary, "memory": memory, "switching_cost": switching_cost}
    )
    analysis = graph if isinstance(graph, Analysis) else analyze(graph)
    analysis = analysis.at(horizon, memory, switching_cost)
    if name is None and (bound := analysis.bounds.recommended(column)) and not bound.applies:
        # A guarantee holds at every earlier round too, so tune for the first T that has one.
        analysis = analysis.at(bound.informative_from)
    problem = replace(problem_for(analysis, column, feedback), memory_loss_range=1)
    if analysis.graph.node_count == 1:
        raise FbtoolError("with one action there is nothing to learn")
    if name is None and (unseen := analysis.classification.unseen_node) is not None:
        raise FbtoolError(
            f"no learner can learn here, because no action sees "
            f"{shown(analysis.graph.label(unseen))}; to run one anyway, give its ",
            Argument("name"),
        )
    chosen = runnable(
        default_learner(problem, analysis.setting.horizon) if name is None else name,
        analysis.structure,
    )
    seed = int.from_bytes(os.urandom(16)) if seed is None else int(seed)
    return Agent(chosen, problem, tuning, generators(seed, f"{chosen.name}/0", 1)[0])


def load_learner(path: str | os.PathLike[str]) -> Agent:
    """Open a learner that `Agent.save` wrote. It goes on exactly as it would have.

    Args:
        path: The file.

    Returns:
        The `Agent`, which awaits `observe` if it was saved after `act`.

    >>> import tempfile
    >>> agent = learner([[1, 0], [0, 1]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     agent.save(f"{folder}/agent.json")
    ...     load_learner(f"{folder}/agent.json").act() == agent.act()
    True
    """
    return saved.read(path, Agent._restored)


@kernel
def take_turn(
    player: Player, rounds: int, seen: Nodes, sums: Floats, t: int, rng: Generator
) -> tuple[int, int, bool]:
    """Show the player its last hold, if it watched any `rounds`, and ask for its next."""
    if rounds:
        player.observe(rounds, seen, sums, rng)
    return player.act(t, rng)


def _turn_quickly(
    state: Player, rounds: int, seen: Nodes, sums: Floats, t: int, rng: Generator
) -> tuple[int, int, bool]:
    """Interpreted at first, and as machine code once another process has compiled it."""
    turn = quickest(take_turn, 0, _NO_LIMIT)
    return turn(state, rounds, np.asarray(seen).view(np.uint32), np.asarray(sums), t, rng)


class _Sight(NamedTuple):
    """An action's label, and the nodes that it sees by label and by number."""

    action: str
    labels: tuple[str, ...]
    nodes: Any


class Agent:
    """A learner in play. `fbtool.learner` makes one. A call that is refused changes nothing.

    After Ctrl-C inside `act` or `observe`, make the call again: it goes on as if there had been
    none. A plug-in cannot be set back, so it may miss the last losses, but never gets them twice.

    Attributes:
        name: The learner's name.
        graph: The feedback graph.
        guarantee: A bound on its expected regret, from its first round to any round up to
            `horizon`; None if no theorem covers it. Each restart adds to both.
        horizon: The round after which it will next start again.
    """

    def __init__(
        self, learner: Learner, problem: Problem, overrides: Mapping[str, float], rng: Generator
    ) -> None:
        self.name: str = learner.name
        self.graph: FeedbackGraph = problem.analysis.graph
        self.guarantee: float | None = 0.0
        self.horizon: int = 0
        self._learner, self._problem, self._overrides, self._rng = learner, problem, overrides, rng
        self._sights: dict[int, _Sight] = {}
        self._awaits_losses = self._watching = False
        self._action = self._hold = self._left = 0
        self._sums: Any = array("d")
        self._sight = self._sight_of(0)
        self._start(problem.analysis.setting.horizon)

    @property
    def tuning(self) -> dict[str, float | str]:
        """Its parameters by name, such as `eta`."""
        return self._learner.tuning_of(self._plan, self._problem)

    @property
    def rounds(self) -> int:
        """How many rounds it has observed."""
        return self.horizon - self._length + self._played

    @property
    def probabilities(self) -> dict[str, float] | None:
        """The chance that each action had in the last `act`, given all that came before.

        None before the first `act`, and for a learner whose chances have no closed form.
        """
        if not self._hold or not hasattr(self._player, "chances"):
            return None
        self._take_back_cut_turn()
        elapsed = self._hold - self._left - (not self._awaits_losses)
        chances = self._player.chances(self._action, elapsed)
        if chances is None:
            return None
        return dict(zip(self.graph.labels, chances.tolist(), strict=True))

    def act(self) -> str:
        """The label of the action to play in this round."""
        if self._awaits_losses:
            raise FbtoolError("`act` was called twice; call `observe` after each")
        if not self._left:
            # Learning waits until now, so that `probabilities` costs nothing unless it is asked.
            rounds = self._hold if self._watching else 0
            seen, played = self._sight.nodes, self._played
            if self._journal:
                self._journal.begin((rounds, seen, self._sums, played))
            else:
                self._watching = False
            if played == self._length:
                self._start(2 * played)
                return self.act()
            action, hold, watching = self._turn(rounds, seen, self._sums, played, self._rng)
            hold = 1 if hold == 1 else min(hold, self._length - played)
            # Python takes Ctrl-C only at a call or in a loop, so what follows this is one step.
            self._sight = self._sights.get(action) or self._sight_of(action)
            self._action, self._watching = action, watching
            self._hold = self._left = hold
        self._awaits_losses = True
        return self._sight.action

    def sees(self, action: Hashable) -> tuple[str, ...]:
        """The labels whose losses `observe` expects after this action."""
        node = self.graph.index(action)
        return (self._sights.get(node) or self._sight_of(node)).labels

    def observe(self, losses: Mapping[Any, float]) -> None:
        """Tell it what the action just played showed.

        Args:
            losses: By label, a loss from 0 to 1 for each node that the action sees, and for no
                other; `{}` if it sees none.
        """
        if not self._awaits_losses:
            raise FbtoolError("`observe` needs an action to go with; call `act` first")
        labels = self._sight.labels
        try:
            values: array[float] = array("d", map(losses.get, labels))  # type: ignore[arg-type]
            is_plain = len(losses) == len(values)
            for value in values:
                if not 0.0 <= value <= 1.0:
                    is_plain = False
        except (AttributeError, OverflowError, TypeError, ValueError):
            is_plain = False
        if not is_plain:
            values = self._checked(losses)
        if self._left != self._hold:
            values = array("d", map(add, self._sums, values))
        self._sums, self._awaits_losses = values, False
        self._left -= 1
        self._played += 1

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all that `fbtool.load_learner` needs to go on, to a JSON file.

        Args:
            path: The file. It is replaced whole, or not at all.
        """
        saved.write(path, self._document())

    def __reduce__(self) -> tuple[Callable[..., Agent], tuple[object, ...]]:
        return Agent._restored, (self._document(),)

    def __repr__(self) -> str:
        return f"<Agent: {self.name}, {self.rounds:,} of {self.horizon:,} rounds; {self.graph}>"

    def _document(self) -> dict[str, Any]:
        self._take_back_cut_turn()
        progress = {name: getattr(self, f"_{name}") for name in _PROGRESS}
        # As they were understood, since JSON would not give back the types that they came in.
        overrides = {name: own for name, own in self.tuning.items() if name in self._overrides}
        return saved.document_of(
            self._learner,
            self._problem,
            overrides=overrides,
            tuning=dict(self._plan.parameters),
            horizon=self.horizon,
            guarantee=self.guarantee,
            generator=self._rng.bit_generator.state,
            progress={**progress, "sums": list(self._sums)},
            state=self._arrays,
        )

    @classmethod
    def _restored(cls, stored: Mapping[str, Any]) -> Agent:
        agent = cls(*saved.game_in(stored), stored["overrides"], generators(0, "", 1)[0])
        progress = stored["progress"]
        agent._start(progress["length"], stored["tuning"])
        for name, values in agent._arrays.items():
            values[...] = np.reshape(stored["state"][name], values.shape)
        for name in _PROGRESS:
            setattr(agent, f"_{name}", progress[name])
        agent.horizon, agent.guarantee = stored["horizon"], stored["guarantee"]
        agent._rng.bit_generator.state = stored["generator"]
        agent._sums, agent._sight = array("d", progress["sums"]), agent._sight_of(agent._action)
        return agent

    def _start(self, length: int, tuning: Mapping[str, float] | None = None) -> None:
        """Begin afresh for `length` rounds. Regrets add up, and a restart may cost a switch."""
        plan = self._learner.tuned(self._problem, length, **self._overrides)
        plan, game = plan.with_parameters(**tuning or {}), self._problem.game(length)
        starter = plan.prepare(game, plan)
        state = starter(self._rng)
        player: Any = viewed(state)
        turn = functools.partial(take_turn, player)
        arrays, journal = {}, None
        if plan.compilable:
            if self.graph.edge_count >= _EDGES_WORTH_COMPILING:
                turn = functools.partial(_turn_quickly, state)
            arrays = saved.own_arrays(state, starter(generators(0, "", 1)[0]))
            journal = Journal(arrays.values(), self._rng, turn)
        # No call from here on, so that Ctrl-C leaves either the old run or the new.
        self._player, self._turn, self._arrays, self._journal = player, turn, arrays, journal
        self._plan, self._length, self._watching = plan, length, False
        self._played = self._hold = 0
        if self.guarantee is None or plan.guarantee is None:
            self.guarantee = None
        else:
            self.guarantee += plan.guarantee + (game.switching_cost if self.horizon else 0)
        self.horizon += length

    def _take_back_cut_turn(self) -> None:
        if self._journal and not self._left:
            self._journal.take_back(self._played)

    def _sight_of(self, action: int) -> _Sight:
        seen = self.graph.sees.row(action)
        sight = _Sight(self.graph.label(action), self.graph.labels_of(seen), viewed(seen))
        self._sights[action] = sight
        return sight

    def _checked(self, losses: Any) -> array[float]:
        """The losses in order, taking labels as text; or the error that says what is wrong."""
        action, labels, _ = self._sight
        if not hasattr(losses, "items"):
            raise FbtoolError(
                Argument("losses"), f" maps labels to losses, and is no {type(losses).__name__}"
            )
        sees = f"{shown(action)} sees {label_set(labels) if labels else 'nothing'}"
        given: dict[Hashable, float] = {}
        wanted = set(labels)
        for key, loss in losses.items():
            label = self.graph.label(self.graph.index(key))
            if label not in wanted or label in given:
                raise FbtoolError(f"the loss of {shown(label)} is one too many: {sees}")
            if not _is_loss(loss):
                raise FbtoolError(
                    f"the loss of {shown(label)} is a number from 0 to 1, not {shown(repr(loss))}"
                )
            given[label] = float(loss)
        if missing := [label for label in labels if label not in given]:
            raise FbtoolError(f"the loss of {shown(missing[0])} is missing: {sees}")
        return array("d", map(given.__getitem__, labels))


def _is_loss(value: Any) -> bool:
    """By the rule of `observe`'s quick path: a number of any type, and no text."""
    with contextlib.suppress(OverflowError, TypeError, ValueError):
        return 0.0 <= array("d", [value])[0] <= 1.0
    return False


_PROGRESS = ("length", "played", "action", "hold", "left", "watching", "awaits_losses")
