"""Loss sequences built on a graph's witnesses: by name, as a family, and as theorems state them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from fbtool.bounds.computed.theorems import hardest_bound
from fbtool.bounds.computed.worlds import Worlds
from fbtool.errors import FbtoolError
from fbtool.io.loss_arrays import table_from
from fbtool.sim.environments.instances import (
    Alternating,
    CertifiedWorlds,
    ChangingGap,
    Gap,
    HiddenGap,
    Instance,
    LossTable,
    Lure,
    RandomWalk,
    Tailored,
    Tied,
)
from fbtool.sparse import Ints
from fbtool.structure.classes import GraphClass
from fbtool.structure.observability import Observability
from fbtool.structure.survey import Structure
from fbtool.text import shown
from fbtool.units import Units

DEFAULT_LOSSES = "gap:0.1"
_GAPS = {losses.kind: losses for losses in (Gap, ChangingGap, Lure, HiddenGap)}
_PAIRS = {losses.kind: losses for losses in (Alternating, Tailored)}
LOSS_NAMES = ", ".join([*(f"{kind}:SIZE" for kind in _GAPS), *_PAIRS, "mrw", "hardest"])


def gap_candidates(structure: Structure) -> Ints:
    """Actions that are hard to tell apart: independent ones, and weakly observable if any are."""
    found, independent = structure.classification, structure.alpha.members
    if found.unseen_node is not None:
        return hidden_candidates(structure)
    if found.weak_pair:
        weak = np.intersect1d(independent, found.nodes_that_are(Observability.WEAK))
        return weak if len(weak) >= 2 else hidden_candidates(structure)
    return independent if len(independent) >= 2 else np.arange(2)


def hidden_candidates(structure: Structure) -> Ints:
    """A node, then nodes that do not see it, where the graph has such."""
    found = structure.classification
    if found.unseen_node is not None:
        return np.roll(np.arange(structure.graph.node_count), -found.unseen_node)
    return np.array(found.weak_pair) if found.weak_pair else gap_candidates(structure)


def walk_candidates(structure: Structure) -> Ints:
    """The walk hides its gap only while no node sees two candidates, so β's witness comes first."""
    if len(structure.beta.members) >= 2:
        return structure.beta.members
    return np.array(structure.classification.uncompared_pair or (0, 1))


_CONSTANT_GAPS = (0, 1 / 2, 1 / 8)
WIDEST_GAP = _CONSTANT_GAPS.index(max(_CONSTANT_GAPS))
"""Its place in the `stationary_family` of a learnable graph."""


def stationary_family(structure: Structure, horizon: int) -> list[Instance]:
    """Coins whose means never change: gaps on the scale of each rate, constant gaps, and none."""
    if structure.graph_class == GraphClass.UNOBSERVABLE:
        # It costs every learner T/4. Other instances would only add terms of lower order.
        return [THEOREM_INSTANCES["unseen-node"](structure, horizon)]
    root, cube_root, fourth_root = (horizon ** (-1 / n) for n in (2, 3, 4))
    gaps = (*_CONSTANT_GAPS, 2 * root, 8 * root, cube_root, 4 * cube_root, 2 * fourth_root)
    candidates = gap_candidates(structure)
    instances: list[Instance] = [Gap(candidates, min(gap, 0.5)) for gap in gaps]
    if structure.graph_class.is_weak:
        hidden = hidden_candidates(structure)
        instances += [HiddenGap(hidden, gap) for gap in (0.5, cube_root)]
    return instances


def changing_family(structure: Structure) -> list[Instance]:
    """Oblivious losses that punish a learner for trusting the past, or for being predictable."""
    if structure.graph_class == GraphClass.UNOBSERVABLE:
        return []  # Regret is linear there already.
    nodes = gap_candidates(structure)
    return [ChangingGap(nodes, 0.5), Lure(nodes, 0.5), Alternating(nodes), Tailored(nodes)]


def hardest(structure: Structure, horizon: int) -> Tied | CertifiedWorlds:
    """Oblivious losses on which no learner's mean regret is below the best computed lower bound."""
    bound = hardest_bound(structure, horizon)
    worlds = bound.proof[0] if bound else None
    if isinstance(worlds, Worlds):
        return CertifiedWorlds(worlds.candidates, worlds)
    return Tied(np.arange(structure.graph.node_count))


THEOREM_INSTANCES: dict[str, Callable[[Structure, int], Instance]] = {
    "computed-coins": hardest,
    "computed-worlds": hardest,
    "computed-uncertain-worlds": hardest,
    "fair-coins": lambda found, horizon: Gap(gap_candidates(found)[:2], 0.0),
    "weak-pair": lambda found, horizon: HiddenGap(
        hidden_candidates(found), horizon ** (-1 / 3) / 2
    ),
    "unseen-node": lambda found, horizon: HiddenGap(hidden_candidates(found), 0.5),
    "bandit-subgraph": lambda found, horizon: RandomWalk(found.beta.members),
    "theorem-3": lambda found, horizon: RandomWalk(walk_candidates(found)[:2]),
}
"""The adversary in the proof of each lower bound, by the theorem's key."""


def instance_from(
    losses: Any,
    structure: Structure,
    horizon: int,
    candidates: Ints | None,
    announce: Callable[[str], None],
    units: Units | None = None,
) -> Instance:
    """The instance for a name such as "gap:0.1" or "mrw", a file, or an array of rounds × nodes."""
    if candidates is not None and len(set(candidates.tolist())) < max(len(candidates), 2):
        raise FbtoolError("the candidates are two or more different nodes")
    if isinstance(losses, str):
        kind, _, size = losses.partition(":")
        if losses == "hardest":
            if candidates is not None:
                raise FbtoolError("the hardest losses choose their own candidates")
            return hardest(structure, horizon)
        if losses == "mrw":
            return RandomWalk(walk_candidates(structure) if candidates is None else candidates)
        if losses in _PAIRS:
            return _PAIRS[losses](gap_candidates(structure) if candidates is None else candidates)
        if kind in _GAPS:
            default = hidden_candidates if kind == "hidden" else gap_candidates
            nodes = default(structure) if candidates is None else candidates
            return _GAPS[kind](nodes, checked_gap(size if ":" in losses else "0.1"))
        if losses != "-" and not Path(losses).exists():
            raise FbtoolError(
                f"there is no file {shown(losses, 200)}; the losses are {LOSS_NAMES} or a file"
            )
    table = table_from(losses, structure.graph, units or Units(), announce)
    if candidates is not None:
        table = table.copy()
        table[:, np.setdiff1d(np.arange(table.shape[1]), candidates)] = 1.0
    return LossTable(table)


def checked_gap(given: str | float) -> float:
    try:
        gap = float(given)
    except ValueError:
        gap = np.nan
    if not 0 <= gap <= 0.5:
        raise FbtoolError(f"a gap is a number from 0 to 0.5, not {shown(str(given))}")
    return gap
