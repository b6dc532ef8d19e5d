"""Settings by name: reading NAME=VALUE, and the grid of a sweep."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fbtool.bounds.setting import parse_count
from fbtool.errors import Argument, FbtoolError
from fbtool.io.labels import comma_separated
from fbtool.learners.parameters import ACTION
from fbtool.limits import MAX_SIMULATIONS, MAX_SWEEP_NODES
from fbtool.sim.results import GAME_NAMES, Value
from fbtool.text import shown

_OTHER_SPELLINGS = {"horizon": "T", "switching_cost": "switching-cost"}


def parse_tuning(texts: Iterable[str]) -> dict[str, Value]:
    """Settings as people type them.

    Args:
        texts: Each is NAME=VALUE.

    Returns:
        What `simulate` takes as `tuning`. A value is a number, true or false, or else text.

    >>> parse_tuning(["eta=0.1", "tau=1e3", "mode=greedy"])
    {'eta': 0.1, 'tau': 1000, 'mode': 'greedy'}
    """
    found = parse_sweep(texts)
    for name, values in found.items():
        if len(values) > 1:
            raise FbtoolError(f"{shown(name)} is set to one value; several make a sweep")
    return {name: values[0] for name, values in found.items()}


def parse_sweep(texts: Iterable[str]) -> dict[str, list[Value]]:
    """Sweeps as people type them.

    Args:
        texts: Each is NAME=V1,V2,…

    Returns:
        What `simulate` takes as `sweep`.

    >>> parse_sweep(["T=1e3,10^4", "gap=0.1,0.2"])
    {'T': [1000, 10000], 'gap': [0.1, 0.2]}
    """
    found: dict[str, list[Value]] = {}
    for text in texts:
        name, _, listed = (part.strip() for part in text.partition("="))
        values = comma_separated(listed)
        if not (name and values and all(values)):
            raise FbtoolError(f"{shown(text)} is not NAME=VALUE, such as eta=0.1")
        if name in found:
            raise FbtoolError(f"{shown(name)} is given twice")
        found[name] = [_typed(name, value) for value in values]
    return found


def _typed(name: str, text: str) -> Value:
    value = _value_of(text)
    # An action goes by its label, and 1.50 is not the label 1.5.
    is_plain_integer = type(value) is int and str(value) == text
    return text if name == ACTION.name and not is_plain_integer else value


def _value_of(text: str) -> Value:
    with contextlib.suppress(FbtoolError):
        return parse_count(text)
    with contextlib.suppress(ValueError):
        return float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def checked_tuning(tuning: Mapping[str, object]) -> dict[str, Value]:
    """Under the usual names, and as values that a results file can hold."""
    return {name: _plain(name, value) for name, value in _by_usual_name(tuning).items()}


def checked_sweep(sweep: Mapping[str, Iterable[object]], node_count: int) -> dict[str, list[Value]]:
    """As `checked_tuning`, and with no more points than the limit."""
    found = {}
    for name, given in _by_usual_name(sweep).items():
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        values = [_plain(name, v) for v in itertools.islice(given, 10**6)] if is_list else []
        if len(set(values)) < max(len(values), 1):
            raise FbtoolError(
                f"a sweep of {shown(name)} takes a list of values, none of them twice"
            )
        found[name] = values
    require_few_simulations(math.prod(map(len, found.values())), node_count)
    return found


def all_settings(
    tuning: Mapping[str, Value], sweep: Mapping[str, list[Value]], arguments: Mapping[str, Any]
) -> dict[str, list[Value]]:
    """The values to play for each name, whether it was set, swept or given by its own argument."""
    given = _by_usual_name({name: own for name, own in arguments.items() if own is not None})
    for name in (*tuning, *sweep):
        if name in tuning and name in sweep:
            raise FbtoolError(f"{shown(name)} is both set and swept")
        if name in given and (argument := GAME_NAMES[name]):
            raise FbtoolError(f"{name} is given twice; leave out ", Argument(argument))
    return {**{name: [value] for name, value in {**given, **tuning}.items()}, **sweep}


def _by_usual_name(settings: Mapping[str, object]) -> dict[str, Any]:
    for other, usual in _OTHER_SPELLINGS.items():
        if other in settings and usual in settings:
            raise FbtoolError(f"{usual} is given twice, once as {other}")
    return {_OTHER_SPELLINGS.get(name, name): value for name, value in settings.items()}


def _plain(name: str, value: object) -> Value:
    value = value.item() if isinstance(value, np.generic) else value
    if name in GAME_NAMES and isinstance(value, bool):
        raise FbtoolError(f"{name} takes a number, not {value}")
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise FbtoolError(f"{shown(name)} takes a finite number or text, not {shown(str(value))}")


def require_few_simulations(count: int, node_count: int) -> None:
    """Each simulation keeps how often every action was played, so a large graph allows fewer."""
    most = min(MAX_SIMULATIONS, MAX_SWEEP_NODES // node_count)
    if count > most:
        reason = f" on {node_count:,} nodes" if most < MAX_SIMULATIONS else ""
        raise FbtoolError(
            f"this sweep has {count:,} combinations, more than the limit of {most:,}{reason}"
        )


def grid(sweep: Mapping[str, list[Value]]) -> list[dict[str, Value]]:
    """Every combination of the values; one empty combination if nothing is swept."""
    return [dict(zip(sweep, values, strict=True)) for values in itertools.product(*sweep.values())]
