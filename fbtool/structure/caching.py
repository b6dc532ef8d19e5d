"""A cache that does not keep a large graph alive, as `functools.cache` would."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

_Result = TypeVar("_Result")


def cached_while_alive(function: Callable[..., _Result]) -> Callable[..., _Result]:
    """Keeps each result for as long as the first argument is in use. No result may refer to it."""
    known: WeakKeyDictionary[Any, dict[Hashable, _Result]] = WeakKeyDictionary()

    def cached(owner: object, *others: Hashable) -> _Result:
        results = known.setdefault(owner, {})
        if others not in results:
            results[others] = function(owner, *others)
        return results[others]

    return cached
