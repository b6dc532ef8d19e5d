"""`fbtool analyze`."""

import click

from fbtool.bounds.setting import Setting
from fbtool.cli.console import activity, note, show, show_json
from fbtool.cli.help import GroupedHelp
from fbtool.cli.options import Loader, graph_options, json_option, means_options, setting_options
from fbtool.render.flags import self_loop_hint
from fbtool.whatif import what_if


@click.command("analyze", cls=GroupedHelp)
@click.argument("graph")
@setting_options
@means_options
@click.option("-v", "--verbose", is_flag=True, help="Show every bound, with its source.")
@click.option(
    "--what-if",
    "with_toggles",
    is_flag=True,
    help="List single edges that change the class or a rate.",
)
@json_option
@graph_options
def command(
    graph: str,
    loader: Loader,
    setting: Setting,
    verbose: bool,
    with_toggles: bool,
    as_json: bool,
    **problem: str | None,
) -> None:
    """Say how hard learning on GRAPH is, and why.

    GRAPH is a file, or - for standard input. The line `u v` means that playing u shows the loss
    of v; a line with one label declares a node.
    """
    analysis = loader.analyze(graph, setting, **problem)
    toggles = None
    if with_toggles:
        with activity("Trying each edge"):
            toggles = what_if(analysis, time_limit=loader.time_limit)
    if as_json:
        from fbtool.render.as_json import analysis_document, what_if_document

        extra = {"what_if": what_if_document(toggles)} if toggles else {}
        show_json(analysis_document(analysis) | extra)
        if hint := self_loop_hint(analysis.reading):
            note(hint)
        return
    from fbtool.render import terminal

    details = terminal.details(analysis) if verbose else ()
    changes = terminal.what_if(toggles) if toggles else ()
    show([*terminal.summary(analysis), *details, *changes], marks=verbose)
