"""The real command on a pseudo-terminal."""

import contextlib
import os
import re
import select
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")


def test_a_piped_graph_leaves_the_keyboard_working(tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "fbtool", "tui", "-", "--self-loops"]
    environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    options = {"stdout": theirs, "stderr": theirs, "cwd": tmp_path, "env": environment}
    process = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, **options)

    def wait_for(text):
        drawn = b""
        while text.encode() not in re.sub(rb"\x1b\[[0-?]*[@-~]", b"", drawn):
            assert select.select([ours], [], [], 120)[0], drawn.decode(errors="replace")
            drawn += os.read(ours, 2**16)

    try:
        os.close(theirs)
        process.stdin.write(b"left right\n")
        process.stdin.close()
        wait_for("standard input  2 nodes, 3 edges")
        os.write(ours, b" ")
        wait_for("unobservable    α = 1")
        os.write(ours, b"\x11")
        wait_for("not saved")
        os.write(ours, b"d")
        with contextlib.suppress(OSError):  # Linux ends a closed terminal's output with an error.
            while select.select([ours], [], [], 120)[0] and os.read(ours, 2**16):
                pass
        assert process.wait(120) == 0
    finally:
        process.kill()
        os.close(ours)
