"""The saved learner's format: JSON with the graph and its numbers, the game, and the state."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column, Setting
from fbtool.errors import FbtoolError
from fbtool.io import atomic_write
from fbtool.json_form import flattened, graph_from, graph_json, reading, require_format
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.learner import Learner
from fbtool.learners.problem import Problem
from fbtool.structure.stored import numbers_of, structure_from
from fbtool.version import __version__

FORMAT, VERSION = "fbtool-learner", 1

Restored = TypeVar("Restored")


def document_of(learner: Learner, problem: Problem, **play: Any) -> dict[str, Any]:
    if LEARNERS.get(learner.name) is not learner:
        raise FbtoolError(
            f"only built-in learners can be saved or copied, and {learner.name} is not one"
        )
    return {
        "format": FORMAT,
        "version": VERSION,
        "fbtool": __version__,
        "learner": learner.name,
        "adversary": problem.column,
        "feedback": problem.memory_feedback,
        "setting": flattened(problem.analysis.setting),
        **flattened(play),
        "numbers": numbers_of(problem.structure),
        "graph": json.loads(b"".join(graph_json(problem.analysis.graph))),
    }


def game_in(document: Mapping[str, Any]) -> tuple[Learner, Problem]:
    structure = structure_from(graph_from(document["graph"]), document["numbers"])
    analysis = Analysis(structure, Setting(**document["setting"]))
    column = Column(document["adversary"])
    problem = Problem(analysis, column, document["feedback"], memory_loss_range=1)
    return LEARNERS[document["learner"]], problem


def write(path: str | os.PathLike[str], document: Mapping[str, Any]) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps({**document, "checksum": _checksum(document)}).encode())


def read(
    path: str | os.PathLike[str], restore: Callable[[Mapping[str, Any]], Restored]
) -> Restored:
    with reading(path, "learner"):
        document = json.loads(Path(path).read_bytes())
        require_format(document, path, FORMAT, VERSION)
        # A changed digit would otherwise go on as another learner, under this one's guarantee.
        if document.pop("checksum") != _checksum(document):
            raise ValueError
        return restore(document)


def own_arrays(player: Any, other: Any, prefix: str = "") -> dict[str, np.ndarray]:
    """A player's state by name: the arrays that it does not share with another from its starter."""
    found = {}
    for name in getattr(player, "_fields", ()):
        ours, theirs = getattr(player, name), getattr(other, name)
        if isinstance(ours, np.ndarray) and ours is not theirs:
            found[prefix + name] = ours
        found |= own_arrays(ours, theirs, f"{prefix}{name}.")
    return found


def _checksum(document: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:16]
