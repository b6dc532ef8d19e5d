"""A certificate as plain data, with nodes by label, and back."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from fbtool.bounds.computed.coins import TiedCoins
from fbtool.bounds.computed.game import CertifiedGame, require
from fbtool.bounds.computed.two_phases import TwoPhases
from fbtool.bounds.computed.uncertain_worlds import UncertainWorlds, WorldsWithCoins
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
    "worlds-with-coins": WorldsWithCoins,
    "two-phases": TwoPhases,
    "walk": GaussianWalk,
}


def to_document(
    certificate: Certificate, graph: FeedbackGraph, game: CertifiedGame
) -> dict[str, Any]:
    parts = {field.name: getattr(certificate, field.name) for field in fields(certificate)}
    for name in parts.keys() & {"candidates", "peers"}:
        parts[name] = list(graph.labels_of(parts[name]))
    if "sets" in parts:
        parts["sets"] = [list(graph.labels_of(nodes)) for nodes in parts["sets"]]
    if parts.get("safe") is not None:
        parts["safe"] = graph.label(parts["safe"])
    if "stages" in parts:
        parts["stages"] = [stage._asdict() for stage in parts["stages"]]
    kind = next(name for name, kind in _KINDS.items() if type(certificate) is kind)
    return {"kind": kind, "game": asdict(game), **parts}


def from_document(
    document: Mapping[str, Any], graph: FeedbackGraph
) -> tuple[Certificate, CertifiedGame]:
    labels = ("candidates", "peers", "sets", "safe")
    parts = {
        name: part if name in labels else _plain(part) for name, part in dict(document).items()
    }
    kind, game = _KINDS[parts.pop("kind")], CertifiedGame(**parts.pop("game"))
    Setting(game.horizon, game.memory or 1, game.switching_cost or 1)  # It enforces their limits.
    require(not (game.memory and game.switching_cost), "its game has memory or a cost, not both")
    for name in parts.keys() & {"candidates", "peers"}:
        parts[name] = _nodes(graph, parts[name])
    if "sets" in parts:
        parts["sets"] = tuple(_nodes(graph, labels) for labels in parts["sets"])
    if parts.get("safe") is not None:
        parts["safe"] = graph.index(parts["safe"])
    if "stages" in parts:
        parts["stages"] = tuple(
            (WalkStage if kind is GaussianWalk else Stage)(**stage) for stage in parts["stages"]
        )
    return kind(**parts), game


def _nodes(graph: FeedbackGraph, labels: Any) -> Ints:
    require(isinstance(labels, list | tuple), "its candidates are a list")
    return graph.indices(labels)


def _plain(value: object) -> Any:
    """The same data with Python's own numbers, for which the checkers' margins are made.

    Arithmetic on a NumPy float32 rounds by more than those margins, and on an int8 it overflows.
    """
    if isinstance(value, Mapping):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Integral | np.bool_):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    raise TypeError(type(value))
