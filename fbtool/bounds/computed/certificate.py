"""A certificate as plain data, with nodes by label, and back."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from fbtool.bounds.computed.coins import TiedCoins
from fbtool.bounds.computed.game import CertifiedGame, require
from fbtool.bounds.computed.two_phases import TwoPhases
from fbtool.bounds.computed.uncertain_worlds import UncertainWorlds
from fbtool.bounds.computed.walk import GaussianWalk, WalkStage
from fbtool.bounds.computed.worlds import Stage, Worlds
from fbtool.bounds.setting import Setting
from fbtool.graph import FeedbackGraph
from fbtool.sparse import Ints

Certificate = TiedCoins | Worlds | TwoPhases | GaussianWalk

_KINDS: dict[str, type[Certificate]] = {
    "coins": TiedCoins,
    "worlds": Worlds,
    "uncertain-worlds": UncertainWorlds,
    "two-phases": TwoPhases,
    "walk": GaussianWalk,
}


def to_document(
    certificate: Certificate, graph: FeedbackGraph, game: CertifiedGame
) -> dict[str, Any]:
    parts = _with_nodes(vars(certificate), lambda nodes: list(graph.labels_of(nodes)))
    if "stages" in parts:
        parts["stages"] = [stage._asdict() for stage in parts["stages"]]
    kind = next(name for name, kind in _KINDS.items() if type(certificate) is kind)
    return {"kind": kind, "game": asdict(game), **parts}


def from_document(
    document: Mapping[str, Any], graph: FeedbackGraph
) -> tuple[Certificate, CertifiedGame]:
    def nodes(labels: Any) -> Ints:
        require(isinstance(labels, list), "its candidates are a list")
        return graph.indices(labels)

    # The checkers' margins are made for Python's own numbers, which JSON gives. Arithmetic on a
    # NumPy float32 rounds by more than those margins, and on an int8 it overflows.
    parts = _with_nodes(json.loads(json.dumps(dict(document), default=np.generic.item)), nodes)
    kind, game = _KINDS[parts.pop("kind")], CertifiedGame(**parts.pop("game"))
    Setting(game.horizon, game.memory or 1, game.switching_cost or 1)  # It enforces their limits.
    require(not (game.memory and game.switching_cost), "its game has memory or a cost, not both")
    if "stages" in parts:
        stage_kind = WalkStage if kind is GaussianWalk else Stage
        parts["stages"] = tuple(stage_kind(**stage) for stage in parts["stages"])
    return kind(**parts), game


def _with_nodes(fields: Mapping[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    """The fields, with each list of nodes converted from numbers to labels or back."""
    parts = dict(fields)
    if "candidates" in parts:
        parts["candidates"] = convert(parts["candidates"])
    if "sets" in parts:
        parts["sets"] = [convert(nodes) for nodes in parts["sets"]]
    if parts.get("safe") is not None:
        (parts["safe"],) = convert([parts["safe"]])
    return parts
