"""The results file's format: JSON with the graph, settings, seed, versions and finished runs."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import platform
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from fbtool.json_form import flattened, graph_from, reading, rebuilt, require_format
from fbtool.sim.results import CheckResult, Provenance, SimulationResult
from fbtool.sparse import Floats
from fbtool.version import __version__

FORMAT, VERSION = "fbtool-results", 2

PathLike = str | os.PathLike[str]
Result = SimulationResult | CheckResult


@dataclass(frozen=True, eq=False)
class Stored:
    """What a results file holds."""

    result: Result
    finished: dict[str, Floats]
    numbers: dict[str, Any] | None
    """The graph's numbers with their witnesses, as JSON. 0.1.0 stored none."""
    code: str | None
    """The `code_checksum` that played all its runs; None if that is unknown, or several did."""


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "numba")}
    return {"fbtool": __version__, **libraries, "python": platform.python_version()}


@functools.cache
def code_checksum() -> str:
    """Of fbtool's source and its libraries' versions. A clone can change between two releases."""
    summed = hashlib.sha256(json.dumps(versions()).encode())
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        summed.update(path.read_bytes())
    return summed.hexdigest()[:16]


def beside(path: PathLike, purpose: str) -> Path:
    """The hidden file that serves a results file, by whatever link that is named."""
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.{purpose}")


def encoded(stored: Stored, graph: Iterable[bytes]) -> Iterator[bytes]:
    """The file, in pieces. `graph` is from `graph_json`: it may be large, and never changes."""
    provenance, null = stored.result.provenance, np.array(None)
    # Version 2 adds the edges' probabilities, which a reader of version 1 would take for sure.
    document = {"format": FORMAT, "version": 1 if provenance.graph.is_sure else VERSION}
    for key in ("settings", "seed", "versions", "later_versions"):
        document[key] = flattened(getattr(provenance, key))
    document |= {"code": stored.code, "numbers": stored.numbers}
    document["result"] = flattened(stored.result, without=["provenance"])
    document["finished"] = {
        key: np.where(np.isnan(rows), null, rows).tolist() for key, rows in stored.finished.items()
    }
    yield json.dumps(document, default=str, allow_nan=False).encode()[:-1] + b', "graph": '
    yield from graph
    yield b"}"


def load_results(path: PathLike) -> Result:
    """Open a file that `simulate` or `check` wrote, in this release or an earlier one.

    Args:
        path: The file that was given as `results`.

    Returns:
        The result, with `complete` off if its run was interrupted or still goes on.

    >>> import tempfile
    >>> from fbtool.sim import simulate
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = simulate([[1, 1], [1, 1]], horizon=10, results=f"{folder}/run.json")
    ...     load_results(f"{folder}/run.json") == result
    True
    """
    return read(path).result


def read(path: PathLike) -> Stored:
    with reading(path, "results"):
        document = json.loads(Path(path).read_bytes())
        require_format(document, path, FORMAT, VERSION)
        # If a run of 0.2.0 was killed, its latest save is in a checkpoint with the file's token.
        with contextlib.suppress(OSError, ValueError):
            checkpoint = json.loads(beside(path, "checkpoint").read_bytes())
            if checkpoint.get("token") == document.get("token"):
                document |= checkpoint
        finished = {key: np.array(rows, dtype=float) for key, rows in document["finished"].items()}
        if any(np.isinf(records).any() for records in finished.values()):
            raise OverflowError
        graph = graph_from(document["graph"])
        later = tuple(map(dict, document.get("later_versions", ())))
        provenance = Provenance(
            graph, dict(document["settings"]), document["seed"], dict(document["versions"]), later
        )
        kind = CheckResult if provenance.settings["command"] == "check" else SimulationResult
        result = rebuilt(kind, dict(document["result"]), provenance=provenance)
        return Stored(result, finished, document.get("numbers"), document.get("code"))
