"""The saved learner's format: JSON with the graph and its numbers, the game, and the state."""

from __future__ import annotations

import hashlib
import json
import math
import os
from array import array
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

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
from fbtool.learners.records import notes_length
from fbtool.structure.stored import numbers_of, structure_from
from fbtool.text import printable
from fbtool.units import Units
from fbtool.version import __version__

FORMAT, VERSION = "fbtool-learner", 2

File: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]
Document: TypeAlias = Mapping[str, Any]

Record = TypeVar("Record", Progress, OpenDecision, Hold)

_KEYS = {
    "epoch_length": "run_length",
    "decided_in_epoch": "decided_in_run",
    "epoch_start": "run_start",
}
"""The key in a file of each field that has since been renamed."""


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
            **_json_of(progress),
            "pending": [{"id": key, **_json_of(one)} for key, one in progress.pending.items()],
            "holds": {key: _json_of(hold) for key, hold in progress.holds.items()},
            "answered": [_json_of(hold) for hold in progress.answered],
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
        _record_in(stored, Progress),
        pending={one["id"]: _record_in(one, OpenDecision) for one in stored["pending"]},
        holds={int(key): _hold_in(hold) for key, hold in stored["holds"].items()},
        answered=[_hold_in(hold) for hold in stored["answered"]],
    )
    state.restore(Snapshot(plan, progress, _arrays_in(document), document["generator"]))
    return state, Units(**document["units"])


def write(file: File, document: Document) -> None:
    text = json.dumps({**document, "checksum": _checksum(document)})
    if isinstance(file, str | os.PathLike):
        with atomic_write(file) as opened:
            opened.write(text.encode())
        return
    try:
        try:
            file.write(text)  # type: ignore[call-overload]
        except TypeError:  # Wrappers, such as `tempfile`'s, have no other way to say "binary".
            file.write(text.encode())  # type: ignore[arg-type]
    except (AttributeError, OSError, ValueError) as error:
        raise FbtoolError(f"cannot write to {printable(_name_of(file))}: {error}") from None


def read(file: File) -> tuple[AgentState, Units, str | None]:
    """The state, its units, and the path of its log if it had one."""
    with reading(_name_of(file), "learner"):
        is_path = isinstance(file, str | os.PathLike)
        document = json.loads(Path(file).read_bytes() if is_path else file.read())  # type: ignore[arg-type, union-attr]
        require_format(document, _name_of(file), FORMAT, VERSION)
        # A changed digit would otherwise go on as another learner, under this one's guarantee.
        if document.pop("checksum") != _checksum(document):
            raise ValueError
        return *state_in(document), document.get("log")


def _name_of(file: File) -> str:
    is_path = isinstance(file, str | os.PathLike)
    return str(file if is_path else getattr(file, "name", "the open file"))


def _json_of(record: Record) -> dict[str, Any]:
    """A loss that did not arrive is null, as JSON has no NaN."""
    stored = {}
    for field in fields(record):
        if isinstance(value := getattr(record, field.name), array):
            value = [None if math.isnan(number) else number for number in value]
        stored[_KEYS.get(field.name, field.name)] = value
    return stored


def _record_in(stored: Document, kind: type[Record]) -> Record:
    """A field that is newer than the file takes its default."""
    keys = {field.name: _KEYS.get(field.name, field.name) for field in fields(kind)}
    return kind(**{name: stored[key] for name, key in keys.items() if key in stored})


def _hold_in(stored: Document) -> Hold:
    arrays = {
        name: array("d", [math.nan if value is None else value for value in stored[name]])
        for name in ("notes", "sums", "counts")
        if stored[name] is not None
    }
    return _record_in({**stored, **arrays}, Hold)


def _arrays_in(document: Document) -> dict[str, Any]:
    """The player's arrays in today's form. Those that it no longer has do no harm."""
    arrays, count = dict(document["state"]), len(document["graph"]["labels"])
    arrays.setdefault("redraw", [1.0])  # In version 1, probing Hedge drew afresh for every block.
    for name in arrays.keys() & {"weights", "weights.values"}:  # They once ended in an unused 0.
        arrays[name] = arrays[name][:count]
    if {"estimates", "total"} <= arrays.keys():  # Exp3-IX's weights once had any total.
        arrays["weights"] = np.divide(arrays["weights"], arrays["total"][0] or 1.0)
    return arrays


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
        decided_in_epoch=old["played"] + awaits,
        observed=observed,
        next_id=observed + awaits + 1,
        latest_hold_id=observed - (rounds - left) + 1,
        latest_action=old["action"],
        latest_elapsed=rounds - left - (not awaits) if rounds else 0,
    )
    state.restore(Snapshot(plan, progress, _arrays_in(document), document["generator"]))
    if not rounds:
        return
    chances, progress = state.chances(), state.progress
    seen = state.problem.analysis.graph.sees.row(old["action"])
    hold = Hold(old["action"], rounds, None, horizon - length, left - awaits, left)
    if old["watching"]:
        hold.notes = array("d")
        if hasattr(state.epoch.player, "note"):
            hold.notes = array("d", [0.0] * notes_length(len(seen)))
            viewed(state.epoch.player).note(hold.action, viewed(seen), hold.notes)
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
