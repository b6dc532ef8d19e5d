"""Which certificates to try on a graph. Only the checkers give values."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fbtool.bounds.computed.candidates import colour_classes, hidden_sets
from fbtool.bounds.computed.game import CertifiedGame, members
from fbtool.bounds.computed.schedules import (
    Scored,
    backward_worlds,
    forward_worlds,
    held_worlds,
    high_held_worlds,
    tuned_walk,
)
from fbtool.bounds.computed.two_phases import TwoPhases
from fbtool.bounds.computed.walk import GaussianWalk
from fbtool.bounds.computed.worlds import Visibility, Worlds
from fbtool.sparse import Ints
from fbtool.structure.caching import cached_while_alive
from fbtool.structure.numbers import seen_counts
from fbtool.structure.survey import Structure

_LEAST_BACKWARD = 4
"""With fewer candidates than this, coins or the forward form do better."""
_SHORT_GAME = 2000
"""With more draws than this for each looped candidate, a walk beats worlds."""
_DRAFT_STAGES = 3
"""So few stages are enough to show which two schedules are best."""
_MOST_NODES_COLOURED = 20_000
_MOST_EDGES_CHECKED = 10**8
"""The checker of two phases reads every edge once for each set."""


class CandidateSet(NamedTuple):
    """Candidates, what the graph shows of them, and a node that sees none of them."""

    candidates: Ints
    view: Visibility
    safe: int | None = None


@cached_while_alive  # They hold for every T, and only this part of the search reads the edges.
def _candidate_sets(structure: Structure) -> list[CandidateSet]:
    """One set for each way in which the graph can show a set."""
    graph, found = structure.graph, {}
    for nodes in hidden_sets(structure):
        among = members(graph, nodes)
        seen = seen_counts(graph, among)
        view = Visibility(
            len(nodes), bool(graph.looped[nodes].any()), int(seen[~among].max(initial=0))
        )
        is_blind = ~among & (seen == 0)
        safe = int(is_blind.argmax()) if is_blind.any() and not view.own else None
        found[view, safe is not None] = CandidateSet(nodes, view, safe)
    return list(found.values())


Schedule = Callable[..., Scored[Worlds]]
"""It sets the numbers of the worlds, and may be given a number of stages as its argument."""


def find_worlds(structure: Structure, game: CertifiedGame) -> Worlds | None:
    """The best worlds found for this game, if any suit the graph."""
    options = [*_fresh_schedules(structure, game), *_held_schedules(structure, game)]
    if not options or game.horizon <= game.memory:
        return None
    options.sort(key=lambda one: (one[0](_DRAFT_STAGES).value, one[1].view))
    schedule, chosen = max(options[-2:], key=lambda one: one[0]().value)
    worlds = schedule().certificate
    safe = chosen.safe if worlds and worlds.safe is not None else None
    return worlds and replace(worlds, candidates=chosen.candidates, safe=safe)


def _fresh_schedules(
    structure: Structure, game: CertifiedGame
) -> Iterator[tuple[Schedule, CandidateSet]]:
    """Each forward or backward schedule that suits the game, with its candidates."""
    looped = structure.graph.looped
    options = [(one, False) for one in _candidate_sets(structure)]
    if game.memory:
        # Any nodes may be candidates, but looks cost more if no candidate sees another.
        unseen = [one for one, _ in options if not one.view.own]
        options = [(one._replace(view=one.view._replace(most_seen=1)), True) for one in unseen]
        if not looped.all():
            safe = int(looped.argmax()) if looped.any() else None
            view = Visibility(int((~looped).sum()), False, 1)
            options.append((CandidateSet(np.flatnonzero(~looped), view, safe), False))
    for option, outside_looks in options:
        count, sees_itself, seen, _ = view = option.view
        if not sees_itself and (game.longest_hold > 1 or not game.switching_cost):
            forward = partial(forward_worlds, view, game, outside_looks=outside_looks)
            if count >= 2:
                yield forward, option
            if 2 <= seen <= count <= 5:
                yield partial(forward, exclusive=True), option
            if count <= 2 and option.safe is not None:
                yield partial(forward, with_safe=True), option
        if count >= _LEAST_BACKWARD and not game.switching_cost:
            yield partial(backward_worlds, view, game, outside_looks=outside_looks), option


def _held_schedules(
    structure: Structure, game: CertifiedGame
) -> Iterator[tuple[Schedule, CandidateSet]]:
    """Held draws for looped candidates, which are best in short games with memory or a cost."""
    memory = game.memory
    for place, (nodes, seen) in enumerate(_switching_sets(structure, game)):
        view = Visibility(len(nodes), True, seen)
        is_short = game.horizon <= _SHORT_GAME * len(nodes) * (memory or game.switching_cost)
        if len(nodes) >= _LEAST_BACKWARD and is_short:
            # The first set's candidates may see each other, and so allow a hold of only m.
            held = partial(held_worlds, view, game, memory + (place > 0))
            schedule = held if memory else partial(high_held_worlds, view, game)
            yield schedule, CandidateSet(nodes, view)


def _switching_sets(structure: Structure, game: CertifiedGame) -> list[tuple[Ints, float]]:
    """Candidates among which a switch is dear, and the most of them that any node sees.

    The first set is a bandit: β's witness or, since memory shows one loss at a time, all nodes.
    """
    bandit = np.arange(structure.graph.node_count) if game.memory else structure.beta.members
    others = [(one.candidates, one.view.most_seen) for one in _candidate_sets(structure)]
    return [(bandit, 1), *others]


def find_two_phases(structure: Structure, game: CertifiedGame) -> TwoPhases | None:
    """Coins among the largest classes of a colouring, and then worlds, if both add something."""
    graph = structure.graph
    if structure.alpha.lower < _LEAST_BACKWARD or graph.node_count > _MOST_NODES_COLOURED:
        return None
    classes = colour_classes(graph)[: _MOST_EDGES_CHECKED // graph.edge_count]
    # The squares of the two bounds, over T, as fitted. Rounds are best shared in their proportion.
    shares = [
        (0.37 * math.log(count) - 0.1, 0.235 * (len(nodes) - 3), count)
        for count, nodes in enumerate(classes, start=1)
        if count >= 2 and len(nodes) >= _LEAST_BACKWARD
    ]
    if not shares or game.horizon < 2:
        return None
    coins, worlds, count = max(shares, key=lambda share: share[0] + share[1])
    sets = tuple(nodes[: len(classes[count - 1])] for nodes in classes[:count])
    rounds = min(max(int(game.horizon * coins / (coins + worlds)), 1), game.horizon - 1)
    most_seen = int(seen_counts(graph, members(graph, sets[0])).max())
    view, rest = Visibility(len(sets[0]), True, most_seen), CertifiedGame(game.horizon - rounds)
    second = backward_worlds(view, rest).certificate
    return TwoPhases(sets, rounds, second.stages) if second else None


def find_walk(structure: Structure, game: CertifiedGame) -> GaussianWalk | None:
    """The best walk found for a game with a switching cost or memory, if any suits the graph."""
    sets = _switching_sets(structure, game)[: 1 if game.memory else None]
    graph, pair = structure.graph, structure.classification.uncompared_pair
    if pair and structure.graph_class.is_strong and not game.memory:  # Else worlds beat any pair.
        sets.append((np.array(pair), seen_counts(graph, members(graph, np.array(pair))).max()))
    options = [(nodes, max(int(seen), 1)) for nodes, seen in sets if len(nodes) >= 2]
    if not options:
        return None
    nodes, seen = max(options, key=lambda one: tuned_walk(len(one[0]), one[1], game, 0).value)
    walk = tuned_walk(len(nodes), seen, game).certificate
    return walk and replace(walk, candidates=nodes)
