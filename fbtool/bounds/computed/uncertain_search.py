"""Which worlds to try on a graph whose edges have probabilities. Only the checker gives values.

Edges of probability s make T rounds tell as much as sT rounds with sure edges do. So the search
takes the stages for that shorter game, stretches them, and then adjusts them.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from fbtool.bounds.computed.candidates import hidden_sets
from fbtool.bounds.computed.game import CertifiedGame, members
from fbtool.bounds.computed.schedules import Scored, backward_worlds, climb, forward_worlds
from fbtool.bounds.computed.uncertain_worlds import (
    MOST_FORWARD,
    UncertainWorlds,
    WorldsWithCoins,
    total_chances,
)
from fbtool.bounds.computed.worlds import Stage, Visibility, Worlds
from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.solvers.independent import maximum_independent_set
from fbtool.sparse import Csr, Floats, Ints, Mask
from fbtool.structure.survey import Structure
from fbtool.structure.uncertain import bands, likeliest_in_edges

_EVERY_SET_TO = 12
_LARGE_GRAPH_EDGES = 100_000
_FINALISTS = 3
_TINY = 1e-60

_SETS: WeakKeyDictionary[Structure, tuple[Mask, Floats]] = WeakKeyDictionary()
"""Sets of candidates, a row each, and what `_summary` says of them. They hold for every T."""


def find_uncertain_worlds(
    structure: Structure, game: CertifiedGame, with_coins: bool = False
) -> Worlds | None:
    """The best worlds found, among the sets of candidates that a rough formula ranks highest."""
    if with_coins and structure.graph.edge_count > _LARGE_GRAPH_EDGES:
        return None  # A second search would cost more of the time limit than it gains.
    if structure not in _SETS:
        _SETS[structure] = _candidate_sets(structure)
    masks, summaries = _SETS[structure]
    if with_coins:  # Only one or two candidates get a safe node.
        is_small = summaries[:, 0] <= 2
        masks, summaries = masks[is_small], summaries[is_small]
    (sizes, own, other), rounds = np.maximum(summaries.T, _TINY), float(game.horizon)
    # Fitted to the bounds of sure graphs, where candidates see themselves or only others do.
    by_own = np.maximum(0.49 * (1 - 1 / sizes) ** 1.6, 0.15) * np.sqrt(sizes * rounds / own)
    by_other = (0.85 - 0.5 / np.sqrt(sizes)) * np.cbrt(sizes * rounds**2 / other)
    order = np.argsort(by_own**-3 + by_other**-3, kind="stable")[:_FINALISTS]
    found = [
        _adjusted(draft, structure.graph, game, own[place])
        for place in order
        for plain in _drafts(structure.graph, masks[place], own[place], other[place], game.horizon)
        for draft in (_with_peers(plain, structure.graph, own[place]) if with_coins else [plain])
    ]
    return max(found, key=lambda one: one.value).certificate if found else None


def _candidate_sets(structure: Structure) -> tuple[Mask, Floats]:
    graph, count = structure.graph, structure.graph.node_count
    if count <= _EVERY_SET_TO:
        masks = np.arange(1, 2**count)[:, None] >> np.arange(count) & 1 > 0
        matrix = np.zeros((count, count))
        matrix[graph.edge_arrays()] = graph.edge_probabilities()
        summaries = _summary(masks, masks @ matrix.T)
    else:
        sets = [*hidden_sets(structure), *_faintly_joined_sets(graph)]
        masks = np.array([members(graph, nodes) for nodes in sets if len(nodes)])
        summaries = np.vstack([_summary(one, total_chances(graph, one)) for one in masks])
    summaries, firsts = np.unique(summaries, axis=0, return_index=True)
    return masks[firsts], summaries


def _summary(masks: Mask, totals: Floats) -> Floats:
    """Each set's size, the most that a node which may be best sees of it, and that any other does.

    A single candidate is matched with the node that sees it least.
    """
    sizes, own = masks.sum(axis=-1), (totals * masks).max(axis=-1)
    least, other = np.where(masks, np.inf, totals).min(axis=-1), (totals * ~masks).max(axis=-1)
    return np.stack([sizes, np.where(sizes == 1, np.maximum(own, least), own), other], axis=-1)


def _faintly_joined_sets(graph: FeedbackGraph) -> Iterator[Ints]:
    """The hardest nodes to see, and sets with faint self-loops and only faint edges among them."""
    (sources, targets), chances = graph.edge_arrays(), graph.edge_probabilities()
    hardest = likeliest_in_edges(graph).argsort(kind="stable")
    yield from (hardest[: 1 << power] for power in range(graph.node_count.bit_length()))
    most = 2 if graph.edge_count > _LARGE_GRAPH_EDGES else 5
    for _, loop in [(0, 0), *bands(graph.loop_probabilities[graph.looped], most)]:
        eligible = np.flatnonzero(is_eligible := graph.loop_probabilities <= loop)
        yield eligible
        numbers = is_eligible.cumsum() - 1
        inside = is_eligible[sources] & is_eligible[targets] & (sources != targets)
        for threshold, _ in bands(chances[inside], most):
            kept, shape = inside & (chances >= threshold), (len(eligible), len(eligible))
            edges = Csr.from_pairs(numbers[sources[kept]], numbers[targets[kept]], shape)
            yield eligible[maximum_independent_set(edges, Budget(0)).members]


def _drafts(
    graph: FeedbackGraph, among: Mask, own: float, other: float, rounds: int
) -> Iterator[UncertainWorlds]:
    nodes, totals = np.flatnonzero(among), total_chances(graph, among)
    count = len(nodes)

    def shorter(share: float) -> CertifiedGame:
        return CertifiedGame(max(round(rounds * share), 1))

    sure = []
    if count >= 2:
        seen = min(round(other / own), count)
        sure.append(backward_worlds(Visibility(count, True, seen), shorter(own), False))
        sure.append(backward_worlds(Visibility(count, False, 1), shorter(other), False))
    if count <= MOST_FORWARD:
        inward = graph.edge_probabilities()[among[graph.sees.indices]]
        seen = min(max(round(other / inward.max(initial=_TINY)), 1), count)
        view, game = Visibility(count, False, seen), shorter(max(other / seen, own))
        with_safe = [False] * (count >= 2) + [True] * (count <= 2 and not among.all())
        sure += [forward_worlds(view, game, False, safe, False) for safe in with_safe]
    for _, worlds in sure:
        if worlds:
            stretch = rounds / worlds.stages[-1].end
            ends = [min(round(one.end * stretch), rounds) for one in worlds.stages[:-1]] + [rounds]
            stages = {
                end: stage._replace(end=end, mu=stage.mu * stretch)
                for end, stage in zip(ends, worlds.stages, strict=True)
                if end
            }
            safe = None if worlds.safe is None else int(np.where(among, np.inf, totals).argmin())
            parts = worlds.form, nodes, tuple(stages.values())
            yield UncertainWorlds(*parts, safe=safe, safe_weight=worlds.safe_weight)


def _with_peers(
    draft: UncertainWorlds, graph: FeedbackGraph, own: float
) -> Iterator[WorldsWithCoins]:
    """The peers see no more of the candidates than the safe node does, or than a candidate does."""
    if draft.safe is not None:
        among = members(graph, draft.candidates)
        totals = np.where(among, np.inf, total_chances(graph, among))
        least, totals[draft.safe] = totals[draft.safe], np.inf
        for count in {int((totals <= most).sum()) for most in (least, own)} - {0}:
            peers = np.sort(totals.argsort(kind="stable")[:count])
            yield WorldsWithCoins(**vars(draft), peers=peers)


def _adjusted(
    draft: UncertainWorlds, graph: FeedbackGraph, game: CertifiedGame, own: float
) -> Scored[UncertainWorlds]:
    """The draft with its gaps and prices scaled, and its means and the safe node's weight moved."""
    view, first = draft.view(graph, game), draft.stages[0]

    def build(
        log_gap: float,
        log_price: float,
        tilt: float,
        lift: float,
        shift: float = 0,
        log_weight: float = 0,
    ) -> UncertainWorlds:
        stages = []
        for end, low, base, high, mu, nu, safe_loss in draft.stages:
            gap = math.exp(log_gap)
            price = gap * math.exp(log_price) * ((high - low) / (first.high - first.low)) ** tilt
            means = (low, high, safe_loss + shift * (high - low))
            low, high, safe_loss = (base + lift + gap * (mean - base) for mean in means)
            safe_loss = 1.0 if draft.safe is None else safe_loss
            stages.append(Stage(end, low, base + lift, high, mu * price, nu * price, safe_loss))
        weight = draft.safe_weight * math.exp(log_weight)
        return replace(draft, stages=tuple(stages), safe_weight=weight)

    # What the candidates see for free may call for narrower gaps than the draft has.
    widest = math.sqrt(view.size / (own * game.horizon))
    steps = [0.4, 0.4, 0.4, 1 / 12] + [0.1, 0.2] * (draft.safe is not None)
    start = [min(math.log(widest / (first.high - first.low)), 0.0)] + [0.0] * (len(steps) - 1)
    return climb(build, lambda worlds: worlds.value(view, game), start, steps, 2)
