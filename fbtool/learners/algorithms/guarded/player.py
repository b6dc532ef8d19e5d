"""The guard: it follows a policy or a proposal while the account allows, and else plays `centred`.

A round that follows them is *free*, and one of `centred` is *safe*. Free rounds draw from one
distribution, the *plan*, until the policy has new advice or the account asks for another.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.learners.algorithms import centred
from fbtool.learners.algorithms.guarded.account import Account, new_account
from fbtool.learners.algorithms.guarded.mixture import Mixture, empty_mixture
from fbtool.learners.algorithms.guarded.policy import (
    LeaderPolicy,
    inherit,
    line_through,
    new_policy,
)
from fbtool.learners.compilable import Counts, Nodes, Scratch, compilable
from fbtool.learners.draws import certain
from fbtool.learners.game import Game, LearnerPlan
from fbtool.learners.records import PROBABILITY
from fbtool.sparse import Floats

_ACTION, _HAS_PLAN, _HAS_PROPOSAL, _ADVICE_DUE, _IS_SAFE, _STRETCH, _SAFE_LEFT, _OPEN = range(8)
_NOTED_STRETCH, _FREE = 1, -1
"""In this place, the notes hold the number of a safe decision's stretch, or −1 for a free one."""
POLICY_INFORMED = 2
"""Set this place of the notes to 1 if `inform` has already given the policy that round's losses."""
_WRITE_OFF = 2
"""What the proof charges for a safe decision that is still open when its stretch ends."""

# No guarantee depends on the constants below.
_JUMPS = 2.0
"""The room for X_i should hold this many of the jumps that a surprising look can cause."""
_CALM = 1.5
"""Noise should use up the room for X_i with a chance of about exp(−2 times this)."""
_TRUST = 0.1
"""The share of a model's lead that is counted on. With more, its failure is noticed too late."""
_LOW_ROOM = 4.0
"""With this little room, nothing that is wished is played; with twice as much, all of it is."""
_MOST_WEIGHT = 2.0
"""If exploration would outweigh what it is added to, `centred` spreads its play better."""
_NODES_PER_ROUND = 64
"""Plans are so far apart that each round's share of their cost is at most this many nodes."""


@compilable
class Guarded(NamedTuple):
    policy: LeaderPolicy
    account: Account
    fallback: centred.Centred
    mixture: Mixture
    loopless: Nodes
    spacing: int
    """The fewest rounds between two pieces of advice from the policy."""
    stretch: int
    """Safe rounds come in stretches of this many."""
    first_excess: float
    """Each X_i at the start."""
    advice: Floats
    """The policy's latest distribution."""
    proposal: Floats
    state: Counts
    overruled: Floats
    """The rounds whose action was not the advised or proposed one.

    Against a distribution w, a draw of a from p counts as max(1 − w_a/p_a, 0) of a round.
    """
    rooms: Scratch[Floats]
    wanted: Scratch[Floats]

    @property
    def step_work(self) -> int:
        return min(3 * len(self.advice), 4 * _NODES_PER_ROUND)

    def propose(self, actions: Nodes, chances: Floats) -> None:
        """Use this distribution in place of the policy's, for the next decision only."""
        np.asarray(self.proposal).fill(0.0)  # This method is never compiled.
        for place in range(len(actions)):
            self.proposal[actions[place]] += chances[place]
        self.state[_HAS_PROPOSAL], self.state[_HAS_PLAN] = 1, 0

    def inform(self, nodes: Nodes, losses: Floats) -> None:
        """Give one round's losses to the policy alone. They cannot affect the guarantee."""
        self.policy.record_round(nodes, losses, 1.0)

    def take_over(self, old: "Guarded") -> None:
        """Go on past the horizon with what the old policy has learned. This is never compiled."""
        inherit(self.policy, old.policy, np.arange(len(self.advice)))
        self.overruled[0] = old.overruled[0]

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        state = self.state
        if state[_IS_SAFE] and state[_SAFE_LEFT] == 0:
            self.end_stretch()
        if not state[_IS_SAFE] and not (
            state[_HAS_PLAN]
            and self.policy.rounds[0] < state[_ADVICE_DUE]
            and self.account.affords_another(self.mixture, state[_ACTION])
        ):
            self.replan(t // self.fallback.batch)
        if state[_IS_SAFE]:
            action = self.fallback.act(t, rng)[0]
            state[_SAFE_LEFT] -= 1
        else:
            action = self.mixture.pick(rng.random())
        state[_ACTION] = action
        return action, self.fallback.batch, True

    def note(self, action: int, seen: Nodes, notes: Floats) -> None:
        state = self.state
        if state[_IS_SAFE]:
            self.fallback.note(action, seen, notes)
            notes[_NOTED_STRETCH] = state[_STRETCH]
            state[_OPEN] += 1
        else:
            self.account.book(self.mixture, seen, notes)
            notes[PROBABILITY], notes[_NOTED_STRETCH] = self.mixture.played[action], _FREE
        wished = self.proposal[action] if state[_HAS_PROPOSAL] else self.advice[action]
        if wished < notes[PROBABILITY]:
            self.overruled[0] += 1.0 - wished / notes[PROBABILITY]
        notes[POLICY_INFORMED] = state[_HAS_PROPOSAL] = 0

    def learn(self, rounds: int, seen: Nodes, sums: Floats, notes: Floats, rng: Generator) -> None:
        if not notes[POLICY_INFORMED]:
            self.policy.record_round(seen, sums, 1.0 / rounds)
        if notes[_NOTED_STRETCH] == _FREE:
            self.account.refund(rounds, seen, sums, notes)
        elif notes[_NOTED_STRETCH] == self.state[_STRETCH]:
            self.fallback.learn(rounds, seen, sums, notes, rng)
            self.state[_OPEN] -= 1

    def chances(self, action: int, elapsed: int) -> Floats:
        if self.state[_IS_SAFE]:
            return self.fallback.chances(action, elapsed)
        return certain(action, len(self.advice)) if elapsed else np.array(self.mixture.played)

    def replan(self, choices: int) -> None:
        """Make a plan for free rounds or, if none is affordable, begin a safe stretch."""
        state, account, policy, mixture = self.state, self.account, self.policy, self.mixture
        rounds = policy.rounds[0]
        if rounds >= state[_ADVICE_DUE]:
            policy.advise(mixture)
            for node in range(len(self.advice)):
                self.advice[node] = mixture.played[node]
            # Estimates move more slowly as rounds add up, but a change must still be noticed.
            state[_ADVICE_DUE] = rounds + min(max(rounds // 128, self.spacing), 32 * self.spacing)
        reserve = account.settle_up()
        tightest = account.share_out(reserve, self.rooms)
        is_steady = self.add_exploration(tightest, choices)
        if is_steady and account.open_plan(mixture, policy.means, self.rooms):
            state[_HAS_PLAN] = 1 - state[_HAS_PROPOSAL]
        else:
            account.lend_weights(reserve, self.fallback.exponents)
            self.fallback.age[0], self.fallback.stale[0] = 0, 1
            state[_IS_SAFE], state[_SAFE_LEFT], state[_HAS_PLAN] = 1, self.stretch, 0

    def end_stretch(self) -> None:
        """Leave safe play if the reserve can write off its open decisions twice over.

        The proof needs this choice to ignore what those decisions drew. A proposal or the policy
        might know that, so neither is asked.
        """
        state, fallback, write_off = self.state, self.fallback, _WRITE_OFF * self.state[_OPEN]
        fallback.refresh()
        self.account.follow_weights(fallback.exponents, fallback.tree[1])
        if write_off and self.account.settle_up() < 2 * write_off:
            state[_SAFE_LEFT] = self.stretch
        else:
            self.account.add_to_all(write_off)
            state[_IS_SAFE] = state[_OPEN] = 0
            state[_STRETCH] += 1

    def add_exploration(self, tightest: int, choices: int) -> bool:
        """Set the mixture to what is wished, plus the looks that keep the account's X_i steady.

        An estimate jumps by up to 1/P when its node is seen, and has a variance of σ²/P. Both
        must be small beside the room that X_i has. Return whether those looks are few enough.
        """
        policy, mixture, rooms, wanted = self.policy, self.mixture, self.rooms, self.wanted
        least_room, played = rooms[tightest], mixture.played
        if not least_room > 1.0:
            return False
        # Before the reserve runs out, turn to the action against which regret is highest. That
        # costs the account nearly nothing, so each round's allowance refills the reserve.
        followed = min(max(least_room / _LOW_ROOM - 1.0, 0.0), 1.0)
        wish, paid = self.proposal if self.state[_HAS_PROPOSAL] else self.advice, 0.0
        mixture.clear()
        mixture.add_weight(tightest, 1.0 - followed)
        for node in range(len(rooms)):
            if wish[node] > 0.0:
                mixture.add_weight(node, followed * wish[node])
            paid += played[node] * policy.means[node]
        most_calm = 0.0
        for node in range(len(rooms)):
            # A walk with variance v that falls by d a round rises by w with chance exp(−2dw/v).
            fall = policy.gaps[node] + self.account.allowance + 1e-9
            if self.state[_HAS_PROPOSAL]:
                # A model that uses context can beat even the leader. Only the account shows that.
                so_far = (self.first_excess - self.account.excess[node]) / (choices + 1)
                fall = max(fall, _TRUST * so_far)
            calm = _CALM * (1.0 - played[node]) ** 2 / (fall * -self.account.excess[node])
            # A loss of 0 must fit once. A loss as low as the leader's is likelier, and jumps less.
            worst_jump = max(policy.means[node], paid, 0.01)
            for_jumps = (worst_jump + min(_JUMPS * policy.gaps[node], worst_jump)) / rooms[node]
            wanted[node] = min(max(for_jumps, calm * policy.variances[node]), 1.0)
            most_calm = max(most_calm, calm)
        mixture.cover(wanted, policy.observers)
        # The estimate of the loss paid is in every X_i. It jumps where an action cannot see itself.
        roots = 0.0
        for node in self.loopless:
            roots += math.sqrt(played[node])
        for node in self.loopless:
            for_jumps = _JUMPS * math.sqrt(played[node]) * roots / least_room
            for_noise = most_calm * policy.variances[node] * played[node] ** 2
            wanted[node] = min(max(for_jumps, for_noise), 1.0)
        mixture.cover(wanted, policy.observers)
        return mixture.normalise() <= _MOST_WEIGHT


def prepare(game: Game, plan: LearnerPlan) -> Callable[[Generator], Guarded]:
    graph, count, given = game.graph, game.actions, plan.parameters
    new_fallback = centred.prepare(game, plan)
    rarest_first = np.argsort(graph.in_degrees, kind="stable").astype(np.uint32)
    line = line_through(rarest_first)
    loopless = np.flatnonzero(~graph.looped).astype(np.uint32)
    spacing = 1 + (count + graph.edge_count // 8) // _NODES_PER_ROUND
    terms = float(given["eta"]), float(given["allowance"]), float(given["reserve"])
    return lambda rng: Guarded(
        new_policy(graph, line, is_late=game.delay > 0),
        new_account(count, *terms),
        new_fallback(rng),
        empty_mixture(graph, rarest_first),
        loopless,
        spacing,
        stretch=16 * spacing + 8 * (game.delay // int(given.get("tau", 1))),
        first_excess=float(new_account(count, *terms).excess[0]),
        advice=np.zeros(count),
        proposal=np.zeros(count),
        state=np.zeros(8, dtype=np.int64),
        overruled=np.zeros(1),
        rooms=np.zeros(count),
        wanted=np.zeros(count),
    )
