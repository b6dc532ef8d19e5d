"""`fbtool check`: test the predicted regimes by simulation."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from fbtool.budget import Budget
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

if TYPE_CHECKING:
    from fbtool.analysis import Analysis
    from fbtool.sim.results import CheckResult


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
    analysis = loader.analyze(loader.read(graph))
    result = launcher.run("Checking", _check_aloud, analysis, **game)
    console.show_result(result, as_json)
    outputs.write(result)
    if result.refuted:
        click.get_current_context().exit(REFUTED)


def _check_aloud(
    analysis: "Analysis",
    budget: Budget,
    progress: Callable[[float, "CheckResult"], None],
    **more: Any,
) -> "CheckResult":
    """Announce each verdict as it arrives."""
    from fbtool.render.check.words import VERDICT_WORDS, subject
    from fbtool.sim import check

    def report(fraction: float, so_far: "CheckResult") -> None:
        progress(fraction, so_far)
        for one in so_far.checks + so_far.lower_bounds:
            budget.announce(f"{VERDICT_WORDS[one.verdict]:12}  {subject(one)}")

    return check(analysis, budget=budget, progress=report, **more)
