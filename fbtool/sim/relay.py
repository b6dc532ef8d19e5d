"""Connects the game loop to a learner through a C function, so that the two are compiled apart.

The loop is then compiled once for each kind of losses, and each learner once, and not every pair
of them. That costs about 5 ns a round. A learner that is plain Python, or whose machine code is
not ready yet, is called back through a C function too.
"""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool.kernels import BoundKernel, kernel, on_numba_load
from fbtool.kernels.views import viewed
from fbtool.learners.compilable import Counts, Nodes, compilable
from fbtool.learners.draws import FOREVER
from fbtool.learners.game import Player
from fbtool.sparse import Floats

_FUNCTION, _ARGUMENTS, _CALL_OPEN, _ROUND, _OBSERVED, _ACTION, _ROUNDS, _WATCHING = range(8)
"""The places of a message. `_OBSERVED` is the length of a hold that is still to be observed."""
_GAME_OVER = -1
_CFunction = ctypes.CFUNCTYPE(None, ctypes.c_int64)


def _call(function: int, arguments: int) -> None:
    _CFunction(function)(arguments)


@on_numba_load
def _call_in_machine_code() -> None:
    from llvmlite import ir
    from numba import types
    from numba.extending import intrinsic, overload

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        c_function = ir.FunctionType(ir.VoidType(), [ir.IntType(64)])
        builder.call(builder.inttoptr(values[0], c_function.as_pointer()), values[1:])
        return context.get_dummy_value()

    call = intrinsic(lambda _, function, arguments: (types.void(types.int64, types.int64), emit))
    overload(_call)(
        lambda function, arguments: lambda function, arguments: call(function, arguments)
    )


@compilable
class Relay(NamedTuple):
    """The player that the loop sees. To save a call, losses are passed on with the next `act`.

    No exception can pass through a C function. A call that fails stays open in `message`, and the
    relay then calls no more and sits the game out.
    """

    message: Counts

    def act(self, t: int, rng: Generator) -> tuple[int, int, bool]:
        message = self.message
        if not message[_CALL_OPEN]:
            message[_CALL_OPEN], message[_ROUND] = 1, t
            _call(message[_FUNCTION], message[_ARGUMENTS])
        if message[_CALL_OPEN]:
            return 0, FOREVER, False
        return message[_ACTION], message[_ROUNDS], message[_WATCHING] > 0

    def observe(self, rounds: int, seen: Nodes, sums: Floats, rng: Generator) -> None:
        self.message[_OBSERVED] = rounds


@kernel
def observe_and_act(
    player: Player, message: Counts, starts: Counts, sees: Nodes, sums: Floats, rng: Generator
) -> None:
    """What a call from the relay does."""
    if message[_OBSERVED]:
        action = message[_ACTION]
        player.observe(message[_OBSERVED], sees[starts[action] : starts[action + 1]], sums, rng)
    if message[_ROUND] != _GAME_OVER:
        message[_ACTION], message[_ROUNDS], message[_WATCHING] = player.act(message[_ROUND], rng)
    message[_OBSERVED] = message[_CALL_OPEN] = 0


class Connection:
    """The learner's end of `relay`, which stands in for `player` for as long as this object lives.

    `sums` is the array in which the loop leaves the losses that were seen.
    """

    def __init__(self, player: Player, graph: FeedbackGraph, sums: Floats, rng: Generator) -> None:
        message, errors = np.zeros(8, dtype=np.int64), []
        rows = graph.sees.starts, graph.sees.indices.view(np.uint32)
        bound = BoundKernel(observe_and_act, player, message, *rows, sums, rng)

        def call_back(_: int) -> None:
            try:
                bound.interpreted()
            except BaseException as error:
                errors.append(error)

        self.relay, self.kernel = Relay(message), bound
        self._errors, self._rng, self._callback = errors, rng, _CFunction(call_back)
        message[_FUNCTION] = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def use_machine_code(self, budget: Budget, waits: bool) -> None:
        if code := self.kernel.machine_code(budget, waits):
            self.relay.message[[_FUNCTION, _ARGUMENTS]] = code.function, code.arguments

    def finish(self) -> None:
        """Pass on the losses of the last hold."""
        viewed(self.relay).act(_GAME_OVER, self._rng)

    @property
    def failure(self) -> BaseException | None:
        """What stopped the player, if anything did. The game's records are then void."""
        if not self.relay.message[_CALL_OPEN]:
            return None
        if self._errors:
            return self._errors[0]
        return RuntimeError("compiled code failed; numba has printed the error")
