"""`fbtool analyze`."""

import click

from fbtool.bounds.setting import Setting
from fbtool.cli.console import activity, show, show_json
from fbtool.cli.options import Loader, graph_options, json_option, means_option, setting_options
from fbtool.cli.subcommand import Subcommand
from fbtool.whatif import what_if


@click.command("analyze", cls=Subcommand)
@click.argument("graph")
@setting_options
@means_option
@click.option("-v", "--verbose", is_flag=True, help="Show every bound, with its source.")
@click.option(
    "--what-if",
    "with_toggles",
    is_flag=True,
    help="List the edges whose addition or removal alone would change the graph's class, or how "
    "regret grows with the number of rounds.",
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
    means: str | None,
) -> None:
    """Say how hard learning on GRAPH is, and why.

    Gives bounds on regret, a learner to use, and the graph's class. The class says how regret can
    grow with the number of rounds T: as √T on a strongly observable graph, as T^(2/3) on a weakly
    observable one, and as T on an unobservable one.

    GRAPH is a file, - for standard input, or a family with its size, such as bandit:5. In a file,
    the line `u v` means that playing u shows the loss of v. A line with one label declares an
    action.
    """
    reading = loader.read(graph, quiet=not as_json)  # The summary has the notes.
    analysis = loader.analyze(reading, setting, means)
    toggles = None
    if with_toggles:
        with activity("Trying each edge"):
            toggles = what_if(analysis, time_limit=loader.time_limit)
    if as_json:
        from fbtool.render.as_json import analysis_document, what_if_document

        extra = {"what_if": what_if_document(toggles)} if toggles else {}
        show_json(analysis_document(analysis) | extra)
        return
    from fbtool.render import sections, words
    from fbtool.render.document import Heading, Paragraph

    blocks = [*sections.verdict(analysis), *sections.regret_blocks(analysis)]
    blocks += [Heading("Input"), Paragraph(words.reading_text(analysis))]
    if verbose:
        blocks += sections.structure_blocks(analysis, most_labels=None)
        blocks += [*sections.bound_sections(analysis), *sections.sources(analysis)]
    if toggles:
        blocks += [Heading("What if one edge changed?"), *sections.what_if_blocks(toggles)]
    show(blocks, marks=verbose)
