"""The sizes past which fbtool refuses at once. The manual's page on limits lists them."""

from numbers import Real
from typing import Any

from fbtool.errors import Argument, FbtoolError
from fbtool.text import shown

MAX_NODES = 20_000_000
MAX_EDGES = 100_000_000
MAX_LINE_LENGTH = 16 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_DOT_LENGTH = 2**20
MAX_DOT_DEPTH = 8
MAX_HORIZON = 10**18
MAX_MEMORY = 10**6
MAX_DELAY = 10**6
MAX_LOSSES_IN_TRANSIT = 10**8
MAX_SWITCHING_COST = 10**9
MAX_PRICE = 10**15
MAX_RUNS = 100_000
MAX_SIMULATIONS = 1000
MAX_SWEEP_NODES = MAX_NODES
MAX_SWEEP_RUNS = 10**6
MAX_JOBS = 1024
MAX_EFFORT = 10**6


def require_at_most(count: int, limit: int, what: str) -> None:
    """Refuse a `count` of `what` (a plural noun) that passes `limit`."""
    if count > limit:
        raise FbtoolError(f"{count:,} {what} are more than fbtool's limit of {limit:,}")


def whole_number(value: Any, what: str | Argument, least: int, most: int) -> int:
    """Refuse a value that is not a whole number in this range."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and least <= value <= most and value % 1 == 0:
        return int(value)
    raise FbtoolError(what, f" is a whole number from {least} to {most:,}, not {shown(str(value))}")
