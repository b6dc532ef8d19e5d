"""The `fbtool` command: finds a subcommand, and turns errors into one line and an exit status."""

import atexit
import contextlib
import gc
import importlib
import os
import sys
from typing import Any

import click

from fbtool.cli.endings import FAILED, explained
from fbtool.cli.streams import harden_streams
from fbtool.version import __version__

COMMANDS = (
    "analyze",
    "improve",
    "subgraphs",
    "generate",
    "simulate",
    "evaluate",
    "check",
    "report",
    "compare",
    "tui",
)


class Commands(click.Group):
    """Imports only the subcommand that runs, so that each starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            # click suggests a near miss from `commands`, which this group otherwise leaves empty.
            self.commands = {name: click.Command(name) for name in COMMANDS}
            return None
        command: click.Command = importlib.import_module(f"fbtool.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with explained():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with explained():
            return super().invoke(ctx)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="fbtool")
def cli() -> None:
    """How hard is online learning on this feedback graph, and why?

    A feedback graph has a node for each action. The edge u → v means that playing u shows the
    loss of v. In a bandit, each action has only an edge to itself, a self-loop.

    Most commands take a GRAPH. That is a file with a line `u v` for each edge, - for standard
    input, or a family of `fbtool generate` with its size, such as bandit:5. To begin, try
    `fbtool analyze bandit:5`. Each command has a --help of its own.
    """


def main() -> None:
    # No command uses BLAS threads, and starting them slows every start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting sympy's and numba's objects at exit takes a quarter of a short command's time.
    atexit.register(gc.freeze)
    harden_streams()
    try:
        cli(prog_name="fbtool")
    except SystemExit as ending:
        if isinstance(ending.code, int) and ending.code >= FAILED:
            # A thread may still be inside the compiler, and shutting down around it can crash.
            with contextlib.suppress(AttributeError, OSError):
                sys.stdout.flush()
            os._exit(ending.code)
        raise
