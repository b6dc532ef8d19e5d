"""Which certificates to try on a graph. Only the checkers give values."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from fbtool.bounds.computed.candidates import blind_node, colour_classes, hidden_sets
from fbtool.bounds.computed.game import CertifiedGame, members, seen_counts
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
from fbtool.structure.survey import Structure

_LEAST_BACKWARD = 4
"""With fewer candidates than this, coins or the forward form do better."""
_SHORT_GAME = 2000
"""With more draws than this for each looped candidate, a walk beats worlds."""
_DRAFT_STAGES = 3
_MOST_NODES_COLOURED = 20_000
_MOST_EDGES_CHECKED = 10**8
"""The checker of two phases reads every edge once for each set."""


class CandidateSet(NamedTuple):
    """Candidates, what the graph shows of them, and a node that sees none of them."""

    candidates: Ints
    view: Visibility
    safe: int | None = None


_CANDIDATE_SETS: WeakKeyDictionary[Structure, list[CandidateSet]] = WeakKeyDictionary()
"""They hold for every T, and finding them is the part of the search that reads the edges."""


def _candidate_sets(structure: Structure) -> list[CandidateSet]:
    """One set for each view, less those that another beats in every way."""
    if structure in _CANDIDATE_SETS:
        return _CANDIDATE_SETS[structure]
    graph, found = structure.graph, {}
    for nodes in hidden_sets(structure):
        among = members(graph, nodes)
        seen = seen_counts(graph, among)
        view = Visibility(
            len(nodes), bool(graph.looped[nodes].any()), int(seen[~among].max(initial=0))
        )
        safe = None if view.looped else blind_node(among, seen)
        found[view, safe is not None] = CandidateSet(nodes, view, safe)

    def merits(option: CandidateSet) -> tuple[int, ...]:
        count, looped, most_seen = option.view
        return count, -looped, -most_seen, option.safe is not None or count > 2

    def beats(one: CandidateSet, other: CandidateSet) -> bool:
        return merits(one) != merits(other) and all(map(int.__ge__, merits(one), merits(other)))

    best = [one for one in found.values() if not any(beats(it, one) for it in found.values())]
    return _CANDIDATE_SETS.setdefault(structure, best)


Schedule = partial[Scored[Worlds]]
"""Takes the number of stages."""


def _schedules(
    structure: Structure, game: CertifiedGame
) -> Iterator[tuple[Schedule, CandidateSet]]:
    """Each way to set the numbers of worlds that suits the game, with its candidates."""
    looped, memory = structure.graph.looped, game.memory
    options = [(one, False) for one in _candidate_sets(structure)]
    if memory:
        # Any nodes may be candidates, but looks cost more if no candidate sees another.
        unseen = [one for one, _ in options if not one.view.looped]
        options = [(one._replace(view=one.view._replace(most_seen=1)), True) for one in unseen]
        if not looped.all():
            safe = int(looped.argmax()) if looped.any() else None
            view = Visibility(int((~looped).sum()), False, 1)
            options.append((CandidateSet(np.flatnonzero(~looped), view, safe), False))
    for option, outside_looks in options:
        count, sees_itself, seen = view = option.view
        if not sees_itself and (game.longest_hold > 1 or not game.switching_cost):
            ways = [(False, False)] * (count >= 2) + [(True, False)] * (2 <= seen <= count <= 5)
            for way in ways + [(False, True)] * (option.safe is not None and count <= 2):
                yield partial(forward_worlds, view, game, *way, outside_looks), option
        if count >= _LEAST_BACKWARD and not game.switching_cost:
            yield partial(backward_worlds, view, game, outside_looks), option
    if memory or game.switching_cost:
        yield from _held_schedules(structure, game)


def _held_schedules(
    structure: Structure, game: CertifiedGame
) -> Iterator[tuple[Schedule, CandidateSet]]:
    """Held draws for looped candidates, which are best in short games."""
    size, memory, beta = structure.graph.node_count, game.memory, structure.beta.members
    options = [
        (one.candidates, one.view.most_seen, memory + 1) for one in _candidate_sets(structure)
    ]
    options.append((np.arange(size), 1, memory) if memory else (beta, 1, 1))
    for nodes, seen, hold in options:
        view = Visibility(len(nodes), True, seen)
        is_short = game.horizon <= _SHORT_GAME * len(nodes) * (memory or game.switching_cost)
        if len(nodes) >= _LEAST_BACKWARD and is_short:
            held = partial(held_worlds, view, game, hold)
            yield (
                held if memory else partial(high_held_worlds, view, game),
                CandidateSet(nodes, view),
            )


def find_worlds(structure: Structure, game: CertifiedGame) -> Worlds | None:
    """The best worlds found for this game, if any suit the graph."""
    plans = list(_schedules(structure, game)) if game.horizon > game.memory else []
    if not plans:
        return None
    # A few stages show which is best, unless the two forms come close.
    plans.sort(key=lambda one: (one[0](_DRAFT_STAGES).value, one[1].view), reverse=True)
    best, finalists = plans[0][0], plans[:1]
    rivals = (one for one in plans if one[0].func is not best.func)
    if (rival := next(rivals, None)) and rival[0](_DRAFT_STAGES)[0] > 0.85 * best(_DRAFT_STAGES)[0]:
        finalists.append(rival)
    plan, option = max(finalists, key=lambda one: one[0]().value)
    worlds = plan().certificate
    safe = option.safe if worlds and worlds.safe is not None else None
    return worlds and replace(worlds, candidates=option.candidates, safe=safe)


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
    second = backward_worlds(view, rest, False).certificate
    return TwoPhases(sets, rounds, second.stages) if second else None


def find_walk(structure: Structure, game: CertifiedGame) -> GaussianWalk | None:
    """The best walk found for a game with a switching cost or memory, if any suits the graph."""
    graph = structure.graph
    options: list[tuple[Ints, int]] = [(np.arange(graph.node_count), 1)]
    if not game.memory:
        pair = np.array(structure.classification.uncompared_pair or (), dtype=np.int64)
        options = [(one.candidates, one.view.most_seen) for one in _candidate_sets(structure)]
        options.append((structure.beta.members, 1))
        if len(pair) and structure.graph_class.is_strong:  # On a weak graph worlds beat any pair.
            options.append((pair, int(seen_counts(graph, members(graph, pair)).max())))
    options = [(nodes, max(seen, 1)) for nodes, seen in options if len(nodes) >= 2]
    if not options:
        return None
    nodes, seen = max(options, key=lambda one: tuned_walk(len(one[0]), one[1], game, 0).value)
    walk = tuned_walk(len(nodes), seen, game).certificate
    return walk and replace(walk, candidates=nodes)
