"""What fbtool's JSON files share: dataclasses and graphs as JSON, and one message for damage."""

from __future__ import annotations

import contextlib
import functools
import json
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.text import printable

_EDGES_AT_ONCE = 100_000
_hints = functools.cache(get_type_hints)


def flattened(value: Any, without: Collection[str] = ()) -> Any:
    """What `json` can write. A dataclass loses the fields named in `without`."""
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.name not in without]
        return {name: flattened(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {str(key): flattened(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [flattened(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return str(value) if isinstance(value, Fraction) else value


def rebuilt(hint: Any, stored: Any, **given: Any) -> Any:
    """The value of type `hint` that `flattened` turned into `stored`.

    A dataclass takes `given` for the fields that were left out, and the default of any field that
    it has gained since.

    >>> rebuilt(dict[int, tuple[Fraction, ...] | None], {"1": ["2/3"], "2": None})
    {1: (Fraction(2, 3),), 2: None}
    """
    kind, parts = _kind_and_parts(hint)
    if stored is None:
        return None
    if kind in (Union, UnionType):  # `X | None`, or a choice of types that JSON holds as they are.
        return rebuilt(parts[0], stored)
    if isinstance(kind, type) and is_dataclass(kind):
        names = [field.name for field in fields(kind) if field.name in stored]
        return kind(**{name: rebuilt(_hints(kind)[name], stored[name]) for name in names} | given)
    if kind in (dict, Mapping):
        key_from = parts[0] if parts[0] in (int, float) else str
        return {key_from(key): rebuilt(parts[1], item) for key, item in stored.items()}
    if kind is tuple:
        hints = parts[:1] * len(stored) if ... in parts else parts
        return tuple(rebuilt(*pair) for pair in zip(hints, stored, strict=True))
    if kind is Fraction:
        return Fraction(*map(int, stored.split("/")))
    return np.array(stored, dtype=None if stored else int) if kind is np.ndarray else stored


def _kind_and_parts(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The class that a hint names, and the hints in its brackets.

    An alias made by a `type` statement, as NumPy's `NDArray` is from 2.5, is replaced by its value.
    """
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if hasattr(kind, "__value__"):
        return _kind_and_parts(kind.__value__[parts] if parts else kind.__value__)
    return kind, parts


def graph_json(graph: FeedbackGraph) -> Iterator[bytes]:
    """The text that `graph_from` reads, in pieces: a list of all the edges would be large."""
    yield b'{"labels": %b, "edges": [' % json.dumps(graph.labels).encode()
    sources, targets = graph.edge_arrays()
    for first in range(0, len(sources), _EDGES_AT_ONCE):
        part = slice(first, first + _EDGES_AT_ONCE)
        ends = tuple(np.stack((sources[part], targets[part]), 1).ravel().tolist())
        yield ((b",[%d,%d]" * (len(ends) // 2)) % ends)[0 if first else 1 :]
    if graph.probabilities is not None:
        yield b'], "probabilities": ' + json.dumps(graph.probabilities.tolist()).encode()[:-1]
    yield b"]}"


def graph_from(stored: Mapping[str, Any]) -> FeedbackGraph:
    """The graph with these `labels`, and `edges` as pairs of positions in them.

    `probabilities`, one for each edge, are there only if some edge is uncertain.
    """
    labels, edges = stored["labels"], np.array(stored["edges"], dtype=np.int64).reshape(-1, 2)
    if ((edges < 0) | (edges >= len(labels))).any():
        raise IndexError
    probabilities = None
    if "probabilities" in stored:
        probabilities = np.array(stored["probabilities"], dtype=float).reshape(len(edges))
    return FeedbackGraph(labels, edges[:, 0], edges[:, 1], probabilities)


def require_format(
    document: Mapping[str, Any], path: str | os.PathLike[str], name: str, newest: int
) -> None:
    if document["format"] != name:
        raise KeyError
    if document["version"] > newest:
        raise FbtoolError(
            f"{printable(str(path))} is in format {document['version']}; it needs a newer fbtool"
        )


@contextlib.contextmanager
def reading(path: str | os.PathLike[str], kind: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file's contents into one message."""
    name = printable(str(path))
    try:
        yield
    except FbtoolError:
        raise
    except OSError as error:
        raise FbtoolError(f"cannot read {name}: {error.strerror}") from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise FbtoolError(f"{name} is not an fbtool {kind} file, or is damaged") from None
