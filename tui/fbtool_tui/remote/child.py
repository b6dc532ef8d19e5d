"""The child's end: a thread for each call. It ends when the app closes its pipe."""

import os
import sys
import threading
from functools import partial
from typing import Any

from fbtool.budget import Budget
from fbtool.graph import FeedbackGraph
from fbtool_tui.failures import explained
from fbtool_tui.remote.wire import Parcel, Wire, packed, unpacked

_NICENESS = 5


def main() -> None:
    wire = Wire(sys.stdin.buffer, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # Whatever a plug-in prints must stay off the wire.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    budgets: dict[int, Budget] = {}

    def serve(number: int, labels: Any, edges: Any, request: Parcel) -> None:
        graph = None

        def reply(kind: str, *values: Any) -> None:
            wire.send(number, packed((kind, values), graph))

        try:
            graph = FeedbackGraph(labels, *edges)
            function, arguments, names = unpacked(request, graph)
            budgets[number].announce = partial(reply, "announce")
            callbacks = {name: partial(reply, name) for name in names}
            reply("return", function(**arguments, budget=budgets[number], **callbacks))
        except Exception as error:
            reply("raise", explained(error))
        finally:
            del budgets[number]

    for number, parcel in wire:
        if (message := unpacked(parcel)) is not None:
            budgets[number] = Budget()
            threading.Thread(target=serve, args=(number, *message), daemon=True).start()
        elif budget := budgets.get(number):
            budget.cancel()
    os._exit(0)  # Shutting down around a thread that is inside the compiler can crash.


if __name__ == "__main__":
    main()
