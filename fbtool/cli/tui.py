"""`fbtool tui`."""

import os
from pathlib import Path

import click

from fbtool.bounds.setting import Setting
from fbtool.cli.endings import BUG
from fbtool.cli.options import Loader, graph_options, setting_options
from fbtool.cli.subcommand import Subcommand


@click.command("tui", cls=Subcommand)
@click.argument("graph", required=False)
@setting_options
@graph_options
def command(graph: str | None, loader: Loader, setting: Setting) -> None:
    """Edit GRAPH in a terminal app, and watch its regret change.

    GRAPH is a file, or - for standard input. Without it, the app opens on a gallery of examples.
    """
    # Textual reads this on import. A key waits for the next frame, and idle frames cost nothing.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    from fbtool_tui import launch
    from fbtool_tui.app import FbtoolApp
    from fbtool_tui.document import Origin

    origin = None
    if graph is not None:
        path = Path(graph).absolute() if graph != "-" and Path(graph).is_file() else None
        origin = Origin.of(loader.read(graph, quiet=True), path)
    status = launch.run(FbtoolApp(origin, setting, loader.time_limit))
    click.get_current_context().exit(BUG if status else 0)  # Textual's crash is a 1.
