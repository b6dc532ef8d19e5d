"""Run the app as a whole process: take the keyboard, keep it responsive, and leave at once."""

import gc
import os
import sys
import threading

from fbtool.errors import FbtoolError
from fbtool_tui.app import FbtoolApp

RARE_COLLECTIONS = (10_000, 5, 500)
_SWITCH_SECONDS = 0.0005


def run(app: FbtoolApp) -> int:
    """The exit status, unless a job is still running, in which case the process ends here."""
    if not sys.stderr.isatty():  # Textual draws on it.
        raise FbtoolError("the app needs a terminal; for scripts, use `fbtool analyze --json`")
    _take_keyboard()
    # While a job runs Python code, as an import does, each wake-up of the interface waits
    # one switch interval for the GIL. A full collection with sympy loaded stops every
    # thread, so those are made rare.
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(*RARE_COLLECTIONS)
    app.run()
    status = app.return_code or 0
    gc.freeze()  # Shutdown would collect it all.
    if any(thread.name.startswith("fbtool") for thread in threading.enumerate()):
        # Shutting down around a thread that is inside compiled code can crash.
        sys.stdout.flush()
        os._exit(status)
    return status


def _take_keyboard() -> None:
    """After a graph came through a pipe, keys must come from the terminal itself."""
    if not sys.stdin.isatty():
        name = "CONIN$" if os.name == "nt" else os.ttyname(sys.stderr.fileno())
        keyboard = os.open(name, os.O_RDWR)
        os.dup2(keyboard, sys.stdin.fileno())
        os.close(keyboard)
