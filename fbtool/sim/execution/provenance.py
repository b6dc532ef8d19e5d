"""What identifies an experiment: its settings, its seed, and checksums of what is large."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import numpy as np

from fbtool.analysis import Analysis
from fbtool.limits import whole_number
from fbtool.sim.execution import results_file
from fbtool.sim.results import Provenance
from fbtool.structure.stored import numbers_of


def digest(*arrays: Any) -> str:
    summed = hashlib.sha256()
    for array in arrays:
        summed.update(f"{np.shape(array)}".encode())
        summed.update(np.ascontiguousarray(array, dtype=float).data)
    return summed.hexdigest()[:16]


def witness_digest(analysis: Analysis) -> str:
    """Under a time limit a large graph's witnesses can vary, and the tunings with them."""
    return hashlib.sha256(json.dumps(numbers_of(analysis.structure)).encode()).hexdigest()[:16]


def provenance_of(analysis: Analysis, seed: int, **settings: Any) -> Provenance:
    setting, witnesses = analysis.setting, witness_digest(analysis)
    settings.update(
        memory=setting.memory, switching_cost=float(setting.switching_cost), witnesses=witnesses
    )
    seed = whole_number(seed, "the seed", 0, 2**64)
    return Provenance(analysis.graph, settings, seed, results_file.versions())
