"""The saved learner's format: JSON with the graph and its numbers, the game, and the state."""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import os
from array import array
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column, Setting
from fbtool.errors import FbtoolError
from fbtool.io import atomic_write
from fbtool.json_form import flattened, graph_from, graph_json, reading, require_format
from fbtool.kernels.views import viewed
from fbtool.learners.agent_state import (
    AgentState,
    OpenDecision,
    Progress,
    Snapshot,
    spare_generator,
)
from fbtool.learners.algorithms import LEARNERS
from fbtool.learners.game import LearnerPlan
from fbtool.learners.holds import Hold
from fbtool.learners.problem import Problem
from fbtool.structure.stored import numbers_of, structure_from
from fbtool.text import printable
from fbtool.units import Units
from fbtool.version import __version__

FORMAT, VERSION = "fbtool-learner", 2

File: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]
Document: TypeAlias = Mapping[str, Any]

_ARRAYS_OF_A_HOLD = ("notes", "sums", "counts")


def document_of(state: AgentState, snapshot: Snapshot, units: Units) -> dict[str, Any]:
    """Of `state`, this reads only what never changes."""
    learner, problem, plan, progress = state.learner, state.problem, *snapshot[:2]
    if LEARNERS.get(learner.name) is not learner:
        raise FbtoolError(
            f"only built-in learners can be saved or copied, and {learner.name} is not one"
        )
    # As they were understood, since JSON would not give back the types that they came in.
    tuning = learner.tuning_of(plan, problem)
    changing = {
        "overrides": {name: tuning[name] for name in state.overrides},
        "tuning": plan.parameters,
        "exploration": {"nodes": plan.exploration, "weights": plan.exploration_weights},
        "generator": snapshot.generator,
        "progress": {
            **flattened(progress, without=("pending", "holds", "answered")),
            "pending": [{"id": key, **flattened(one)} for key, one in progress.pending.items()],
            "holds": {key: _hold_json(hold) for key, hold in progress.holds.items()},
            "answered": [_hold_json(hold) for hold in progress.answered],
        },
        "state": snapshot.arrays,
    }
    return {
        "format": FORMAT,
        "version": VERSION,
        "fbtool": __version__,
        "learner": learner.name,
        "adversary": problem.column,
        "feedback": problem.memory_feedback,
        "setting": flattened(problem.analysis.setting),
        "units": flattened(units),
        "max_pending": problem.delay + 1,
        **flattened(changing),
        "numbers": numbers_of(problem.structure),
        "graph": json.loads(b"".join(graph_json(problem.analysis.graph))),
    }


def state_in(document: Document) -> tuple[AgentState, Units]:
    structure = structure_from(graph_from(document["graph"]), document["numbers"])
    analysis = Analysis(structure, Setting(**document["setting"]))
    column, delay = Column(document["adversary"]), document.get("max_pending", 1) - 1
    problem = Problem(analysis, column, document["feedback"], memory_loss_range=1, delay=delay)
    learner = LEARNERS[document["learner"]]
    state = AgentState(learner, problem, document["overrides"], spare_generator())
    if document["version"] == 1:
        _restore_version_1(state, document)
        return state, Units()
    nodes, weights = document["exploration"]["nodes"], document["exploration"]["weights"]
    weights = None if weights is None else np.array(weights, dtype=float)
    plan = LearnerPlan(
        learner.prepare, document["tuning"], np.array(nodes, dtype=np.int64), weights
    )
    stored = document["progress"]
    progress = replace(
        Progress(**stored),
        pending={
            one["id"]: OpenDecision(one["hold_id"], one["probability"], one["chances"])
            for one in stored["pending"]
        },
        holds={int(key): _hold_from(hold) for key, hold in stored["holds"].items()},
        answered=[_hold_from(hold) for hold in stored["answered"]],
    )
    state.restore(Snapshot(plan, progress, document["state"], document["generator"]))
    return state, Units(**document["units"])


def write(file: File, document: Document) -> None:
    text = json.dumps({**document, "checksum": _checksum(document)})
    if isinstance(file, str | os.PathLike):
        with atomic_write(file) as opened:
            opened.write(text.encode())
        return
    try:
        file.write(text.encode() if _is_binary(file) else text)  # type: ignore[arg-type]
    except (AttributeError, OSError, ValueError) as error:
        raise FbtoolError(f"cannot write to {printable(name_of(file))}: {error}") from None


def read(file: File) -> Document:
    with reading(name_of(file), "learner"):
        is_path = isinstance(file, str | os.PathLike)
        document = json.loads(Path(file).read_bytes() if is_path else file.read())  # type: ignore[arg-type, union-attr]
        require_format(document, name_of(file), FORMAT, VERSION)
        # A changed digit would otherwise go on as another learner, under this one's guarantee.
        if document.pop("checksum") != _checksum(document):
            raise ValueError
        return document


def name_of(file: File) -> str:
    is_path = isinstance(file, str | os.PathLike)
    return str(file if is_path else getattr(file, "name", "the open file"))


def _is_binary(file: Any) -> bool:
    """Wrappers, such as `tempfile`'s, are of no `io` class, but only text refuses bytes."""
    with contextlib.suppress(TypeError):
        file.write(b"")
        return True
    return False


def _hold_json(hold: Hold) -> dict[str, Any]:
    """A loss that did not arrive is null, as JSON has no NaN."""
    stored = flattened(hold)
    for name in _ARRAYS_OF_A_HOLD:
        if stored[name] is not None:
            stored[name] = [None if math.isnan(value) else value for value in stored[name]]
    return stored


def _hold_from(stored: Document) -> Hold:
    arrays: dict[str, Any] = {
        name: array("d", [math.nan if value is None else value for value in stored[name]])
        for name in _ARRAYS_OF_A_HOLD
        if stored[name] is not None
    }
    return Hold(**{**stored, **arrays})


def _restore_version_1(state: AgentState, document: Document) -> None:
    """Version 1 had one hold under way, and kept the learner as it was just after choosing it."""
    old, horizon, tuning = document["progress"], document["horizon"], document["tuning"]
    length, rounds, left, awaits = old["length"], old["hold"], old["left"], old["awaits_losses"]
    plan = replace(state.tuned(length), parameters=tuning)
    cover = state.problem.structure.delta_star
    if cover and "centred" in state.learner.name and tuning["g"] and "g" not in state.overrides:
        weights = np.array(list(cover.weights.values()), dtype=float)
        nodes, weights = np.array(list(cover.weights)), weights / weights.sum()
        plan = replace(plan, exploration=nodes, exploration_weights=weights)
    observed = horizon - length + old["played"]
    progress = Progress(
        horizon,
        length,
        document["guarantee"],
        may_continue=False,
        decided_in_run=old["played"] + awaits,
        observed=observed,
        next_id=observed + awaits + 1,
        latest_hold_id=observed - (rounds - left) + 1,
        latest_action=old["action"],
        latest_elapsed=rounds - left - (not awaits) if rounds else 0,
    )
    arrays = dict(document["state"])
    if state.learner.name == "probing-hedge":  # It then drew afresh for every block.
        arrays["redraw"] = [1.0]
    state.restore(Snapshot(plan, progress, arrays, document["generator"]))
    if not rounds:
        return
    chances, progress = state.chances(), state.progress
    seen = state.problem.analysis.graph.sees.row(old["action"])
    hold = Hold(old["action"], rounds, None, horizon - length, left - awaits, left)
    if old["watching"]:
        hold.notes = state.run.turns.notes_now(state.run.player, hold.action, viewed(seen))
    if left < rounds:
        hold.sums, hold.counts = array("d", old["sums"]), array("d", [rounds - left] * len(seen))
    if left:
        progress.holds[progress.latest_hold_id] = hold
    elif old["watching"]:
        progress.answered.append(hold)
    if awaits:
        probability = None if chances is None else float(chances[hold.action])
        progress.pending[observed + 1] = OpenDecision(progress.latest_hold_id, probability, None)


def _checksum(document: Document) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:16]
