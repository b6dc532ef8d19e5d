"""Which worlds to try on a graph whose edges have probabilities. Only the checker gives values.

The closed forms in `schedules` suppose that only the candidates, or only the other nodes, give much
information. Here both may, so the search starts from those schedules and adjusts them.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fbtool.bounds.computed.candidates import hidden_sets
from fbtool.bounds.computed.game import CertifiedGame, members
from fbtool.bounds.computed.schedules import Scored, backward_worlds, climb, forward_worlds
from fbtool.bounds.computed.uncertain_worlds import UncertainWorlds, total_chances
from fbtool.bounds.computed.worlds import Stage, Visibility
from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.solvers.independent import maximum_independent_set
from fbtool.sparse import Csr, Ints
from fbtool.structure.caching import cached_while_alive
from fbtool.structure.survey import Structure
from fbtool.structure.uncertain import LARGE_GRAPH_EDGES, bands, likeliest_in_edges

_TINY = 1e-60
_FEWEST_SIGHTINGS = 1e-4
"""A node that a game shows less often is planned for as never seen, to avoid rounding errors."""
_SINGLE_CANDIDATES = 8
"""So many of the nodes that are hardest to see are each tried as the only candidate."""


def find_uncertain_worlds(structure: Structure, game: CertifiedGame) -> UncertainWorlds | None:
    """The best worlds found, for one candidate and a safe node or for several candidates."""
    graph, sets, drafts = structure.graph, _candidate_sets(structure), []
    view = max((one for one in sets if one.size == 1), key=lambda one: _rough_bound(one, game))
    chance = max(view.own, view.most_seen)
    watched = Visibility(1, 0, chance if chance * game.horizon > _FEWEST_SIGHTINGS else 0)
    if worlds := forward_worlds(watched, game, with_safe=True).certificate:
        chances = total_chances(graph, members(graph, sets[view]))
        chances[sets[view]] = np.inf
        safe = int(chances.argmin())
        drafts.append(replace(UncertainWorlds(**vars(worlds)), candidates=sets[view], safe=safe))
    view = max((one for one in sets if one.size > 1), key=lambda one: _rough_bound(one, game))
    for simpler in (view, view._replace(own=0)):
        if worlds := backward_worlds(simpler, game).certificate:
            drafts.append(UncertainWorlds("backward", sets[view], worlds.stages))
    found = [_adjusted(draft, draft.view(graph, game), game) for draft in drafts]
    return max(found, key=lambda one: one.value).certificate if found else None


def _rough_bound(view: Visibility, game: CertifiedGame) -> float:
    """Fitted to the bounds of sure graphs, where candidates see themselves or only others do."""
    size, own, other, _ = view
    by_own = max(0.49 * (1 - 1 / size) ** 1.6, 0.15) * math.sqrt(size * game.horizon / own)
    by_other = (0.85 - 0.5 / math.sqrt(size)) * math.cbrt(size * game.horizon**2 / other)
    return 1 / math.cbrt(by_own**-3 + by_other**-3)


@cached_while_alive
def _candidate_sets(structure: Structure) -> dict[Visibility, Ints]:
    """By what the graph shows of them. A single candidate's safe node counts as a candidate."""
    graph, found = structure.graph, {}
    for nodes in filter(len, (*hidden_sets(structure), *_faintly_joined_sets(graph))):
        totals = np.maximum(total_chances(graph, members(graph, nodes)), _TINY)
        own, others = totals[nodes].max(), np.delete(totals, nodes)
        own = max(own, others.min()) if len(nodes) == 1 else own
        found[Visibility(len(nodes), float(own), float(others.max(initial=_TINY)))] = nodes
    return found


def _faintly_joined_sets(graph: FeedbackGraph) -> Iterator[Ints]:
    """The hardest nodes to see, and sets with faint self-loops and only faint edges among them."""
    (sources, targets), chances = graph.edge_arrays(), graph.edge_probabilities()
    hardest = likeliest_in_edges(graph).argsort(kind="stable")
    yield from hardest[:_SINGLE_CANDIDATES, None]
    yield from (hardest[: 1 << power] for power in range(1, graph.node_count.bit_length()))
    most = 2 if graph.edge_count > LARGE_GRAPH_EDGES else 5
    for _, loop in [(0, 0), *bands(graph.loop_probabilities[graph.looped], most)]:
        eligible = np.flatnonzero(is_eligible := graph.loop_probabilities <= loop)
        yield eligible
        numbers = is_eligible.cumsum() - 1
        inside = is_eligible[sources] & is_eligible[targets] & (sources != targets)
        for threshold, _ in bands(chances[inside], most):
            kept, shape = inside & (chances >= threshold), (len(eligible), len(eligible))
            edges = Csr.from_pairs(numbers[sources[kept]], numbers[targets[kept]], shape)
            yield eligible[maximum_independent_set(edges, Budget(0)).members]


def _adjusted(
    draft: UncertainWorlds, view: Visibility, game: CertifiedGame
) -> Scored[UncertainWorlds]:
    """The draft with its gaps and prices scaled, and its means and the safe node's weight moved."""
    first = draft.stages[0]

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

    # What is seen for free may call for narrower gaps than the draft has.
    widest = math.sqrt(view.size / (max(view.own, view.safe_sees, _TINY) * game.horizon))
    steps = [0.4, 0.4, 0.4, 1 / 12] + [0.1, 0.2] * (draft.safe is not None)
    start = [min(math.log(widest / (first.high - first.low)), 0.0)] + [0.0] * (len(steps) - 1)
    return climb(build, lambda worlds: worlds.value(view, game), start, steps, 2)
