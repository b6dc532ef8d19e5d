"""`fbtool evaluate`: what each action would have earned, judged from a log."""

import click

from fbtool.cli import console, options
from fbtool.cli.output_options import Outputs, output_options
from fbtool.cli.subcommand import Subcommand
from fbtool.errors import FbtoolError


@click.command("evaluate", cls=Subcommand)
@click.argument("graph")
@click.argument("log")
@options.units_options
@output_options
@options.graph_options
@options.json_option
def command(
    graph: str,
    log: str,
    rewards: bool,
    value_range: str | None,
    loader: options.Loader,
    outputs: Outputs,
    as_json: bool,
) -> None:
    """Estimate from a log what each action would have lost.

    For each action of GRAPH, gives the mean loss or reward had it been played at every decision,
    with a 95% interval.

    LOG is a CSV file from `fbtool.learner(graph, log=…)` in Python. It may also be a bandit log
    with three columns: `action`; `loss` or `reward`; and `chance` or `propensity`, the probability
    with which that action was chosen. A column `reward` implies --rewards.
    """
    from fbtool.evaluation import evaluate

    if graph == log == "-":
        raise FbtoolError("only one of GRAPH and LOG can come from standard input")
    reading = loader.read(graph)
    with console.activity("Evaluating"):
        result = evaluate(reading, log, rewards=rewards, value_range=value_range)
    console.show_result(result, as_json)
    outputs.write(result)
