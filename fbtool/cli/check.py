"""`fbtool check`: test the predicted regimes by simulation."""

from typing import Any

import click

from fbtool.cli import console, options
from fbtool.cli.endings import REFUTED
from fbtool.cli.experiment_options import (
    ADVERSARY_HELP,
    LEARNER_HELP,
    Launcher,
    effort_option,
    experiment_options,
)
from fbtool.cli.output_options import Outputs, output_options
from fbtool.cli.subcommand import Subcommand


@click.command("check", cls=Subcommand)
@click.argument("graph")
@click.option(
    "--adversary",
    metavar="NAME",
    help=f"{ADVERSARY_HELP} Or your own Python class, as file.py:Name.  [default: all four]",
)
@click.option(
    "--learner",
    metavar="NAME",
    help=f"Test whether this learner has the rate that Table 1 of Feng and Loh (2018) gives for "
    f"the graph: {LEARNER_HELP}",
)
@options.adversary_options
@effort_option
@experiment_options
@output_options
@options.graph_options
@options.json_option
def command(
    graph: str,
    loader: options.Loader,
    launcher: Launcher,
    outputs: Outputs,
    as_json: bool,
    **game: Any,
) -> None:
    """Test by simulation whether regret grows as theory says.

    Plays learners on hard losses for several numbers of rounds T. It then compares the growth of
    their regret with the rate that `analyze` predicts for GRAPH, such as √T. Exits with 1 if a
    prediction is refuted.
    """
    from fbtool.sim import check

    analysis = loader.analyze(loader.read(graph))
    result = launcher.run("Checking", check, analysis, **game)
    console.show_result(result, as_json)
    outputs.write(result)
    if result.refuted:
        click.get_current_context().exit(REFUTED)
