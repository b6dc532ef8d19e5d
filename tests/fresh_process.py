"""What a script imports, in a process that has imported nothing yet."""

import subprocess
import sys


def modules_loaded_by(script):
    """fbtool loads numba once it has interpreted kernels for a while, so that clock is stopped.

    The answer then depends on the work that the script asks for, and not on the machine's speed.
    """
    lines = "import sys, time", "time.thread_time = lambda: 0.0", script, "print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", "\n".join(lines)], text=True)
    return set(output.splitlines()[-1].split())
