"""`fbtool simulate`: play learners against an adversary."""

from typing import Any

import click
from click.core import ParameterSource

from fbtool.cli import console, options
from fbtool.cli.experiment_options import ADVERSARY_HELP, LEARNER_HELP, Launcher, experiment_options
from fbtool.cli.output_options import Outputs, output_options, require_output
from fbtool.cli.subcommand import Subcommand
from fbtool.errors import FbtoolError
from fbtool.render.destination import DOCUMENT_SUFFIXES, output_suffix

_LOSSES = """\b
Built-in losses, which docs/simulator.md defines:
  gap:SIZE     each loss is 0 or 1 at random; one action's mean is lower by SIZE
  change:SIZE  the same, but the best action changes after T/3 rounds
  lure:SIZE    the same, but another action looks best for T/10 rounds
  hidden:SIZE  as gap, but that action is either better or worse by SIZE
  alternate    two actions lose 1 and 0 in turn
  tailored     the action that the learner played in a trial run loses 1
  mrw          a multi-scale random walk, which is hard under switching costs
  hardest      the losses that prove the best lower bound for this graph and T
"""


@click.command("simulate", cls=Subcommand, epilog=_LOSSES)
@click.argument("graph")
@click.option(
    "--learner",
    "learners",
    multiple=True,
    metavar="NAME",
    help=f"Who plays: {LEARNER_HELP} Repeat the option to compare several, or give `all`. "
    "NAME,eta=0.1 sets a parameter of that learner alone.  "
    "[default: the one that `analyze` recommends]",
)
@click.option(
    "--adversary",
    default="oblivious",
    show_default=True,
    metavar="NAME",
    help=f"{ADVERSARY_HELP} Or your own Python class, as file.py:Name. With `reacting`, losses "
    "may depend on all past actions, and regret is against the best action on the losses that "
    "occurred.",
)
@click.option(
    "--losses",
    metavar="NAME|FILE",
    help="A name from the list below, or a CSV or .npy file with a row for each round and a column "
    "for each action.  [default: gap:0.1]",
)
@click.option(
    "--resample",
    is_flag=True,
    help="Draw each round at random from the rows of the --losses file, for any T.",
)
@options.means_option
@click.option(
    "--noise",
    metavar="KIND",
    help="How values vary around --means: bernoulli, constant, or gaussian:SD, with standard "
    "deviation SD and clipped to the range.  [default: bernoulli]",
)
@options.units_options
@click.option(
    "--candidates",
    metavar="A,B,…",
    help="Put the built-in losses on these actions; the others always lose 1.  "
    "[default: actions that are hard to tell apart]",
)
@options.horizon_option("1e6; a loss file's length; 1e4 with --learner all")
@options.adversary_options
@click.option(
    "--delay",
    type=options.Count(),
    metavar="D",
    help="The learner gets each round's losses D rounds late.  [default: 0]",
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="Set a parameter, such as the learning rate eta, in every learner that has it.",
)
@click.option(
    "--sweep",
    "sweeps",
    multiple=True,
    metavar="NAME=V1,V2,…",
    help="Repeat the simulation for each value of a learner's parameter, or of T, gap, memory, "
    "switching-cost or delay. If GRAPH is a family, as in looped-random:20, NAME may also be its "
    "size K, or p, the chance that an edge is present in a round (not the -p of `generate`).",
)
@click.option(
    "--batch", type=options.Count(), metavar="TAU", help="Keep each action for TAU rounds."
)
@click.option("--rate", type=float, metavar="ETA", help="Use this learning rate.")
@click.option("--exploration", type=float, metavar="G", help="Explore in this share of the rounds.")
@click.option(
    "--runs", type=options.Count(), default=16, help="How often each game is played.  [default: 16]"
)
@experiment_options
@output_options
@click.option(
    "--rows",
    type=click.Choice(("curves", "final", "runs", "plays")),
    metavar="KIND",
    help="What --csv has a row for: each recorded round (curves), each learner (final), each run "
    "(runs) or each action (plays).  [default: curves]",
)
@click.option("--table", metavar="FILE", help="Write the table of results as .tex, .html or .md.")
@options.graph_options
@options.json_option
def command(
    graph: str,
    learners: tuple[str, ...],
    candidates: str | None,
    settings: tuple[str, ...],
    sweeps: tuple[str, ...],
    rows: str | None,
    table: str | None,
    loader: options.Loader,
    launcher: Launcher,
    outputs: Outputs,
    as_json: bool,
    **game: Any,
) -> None:
    """Play learners against an adversary, and measure regret.

    In each round, a learner plays one of GRAPH's actions and sees the losses that its edges show.
    """
    from fbtool.sim import parse_sweep, parse_tuning, simulate

    if rows and outputs.csv is None:
        raise FbtoolError("--rows says what --csv writes, so give --csv FILE too")
    if table is not None:
        from fbtool.render.report import write_table

        output_suffix(table, DOCUMENT_SUFFIXES, "a table")
        require_output(table)
    source_of = click.get_current_context().get_parameter_source
    game = {name: own for name, own in game.items() if source_of(name) != ParameterSource.DEFAULT}
    game |= {"tuning": parse_tuning(settings), "sweep": parse_sweep(sweeps)}
    analysis = loader.analyze(loader.read(graph))
    labels = None if candidates is None else options.split_labels(candidates)
    result = launcher.run(
        "Simulating", simulate, analysis, learners or None, candidates=labels, **game
    )
    console.show_result(result, as_json)
    outputs.write(result, rows)
    if table is not None:
        write_table(result, table)
