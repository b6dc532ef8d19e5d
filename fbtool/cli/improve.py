"""`fbtool improve`."""

from typing import Any

import click

from fbtool.analysis import GraphLike
from fbtool.bounds.setting import Column
from fbtool.budget import Budget
from fbtool.cli import options
from fbtool.cli.console import activity, note, show_result
from fbtool.cli.experiment_options import ADVERSARY_HELP
from fbtool.cli.output_options import require_output
from fbtool.cli.subcommand import Subcommand
from fbtool.errors import FbtoolError
from fbtool.improvement import Goal, Improvement, improve
from fbtool.io import write_graph
from fbtool.text import counted


def find_plans(graph: GraphLike, time_limit: float, **arguments: Any) -> Improvement:
    """`improve`, showing progress meanwhile."""
    with activity("Planning") as shown:
        clock = Budget(announce=shown.announce)
        return improve(graph, **arguments, time_limit=time_limit, clock=clock)


planning_options = options.stacked(
    click.option(
        "--costs",
        metavar="FILE",
        help="A table with the columns source, target and price; no other edge can be bought. A "
        "column `probability` sells an edge that works only with that chance. Rows with the same "
        "name in a column `bundle` are sold together, for one price.  [default: each edge costs 1]",
    ),
    click.option(
        "--budget",
        type=float,
        metavar="B",
        help="Also find the edges that most lower the bound on regret and cost at most B in all. "
        "With `inf`, see what every amount buys.",
    ),
    click.option(
        "--adversary",
        type=click.Choice([column.value for column in Column]),
        default=Column.OBLIVIOUS.value,
        metavar="NAME",
        show_default=True,
        help=ADVERSARY_HELP,
    ),
)


@click.command("improve", cls=Subcommand)
@click.argument("graph")
@planning_options
@options.horizon_option()
@options.adversary_options
@click.option("-o", "--output", metavar="FILE", help="Write the graph with a plan's edges added.")
@click.option(
    "--goal",
    type=click.Choice([goal.value for goal in Goal]),
    metavar="NAME",
    help=f"The plan that -o writes: {', '.join(Goal)}.  "
    "[default: budget if one is given, else the first goal shown]",
)
@options.json_option
@options.graph_options
def command(
    graph: str,
    loader: options.Loader,
    output: str | None,
    goal: str | None,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Find which observations are worth buying.

    Shows the cheapest edges to add to GRAPH for each of four goals, and what they do for regret.

    \b
    observable           some action shows each loss, so learning is possible
    strongly observable  each loss is shown by its own action or by all others
    strongly revealing   in any pair, one of the two shows both losses
    full information     every action shows every loss
    """
    if output is not None:
        require_output(output)
    elif goal is not None:
        raise FbtoolError("--goal chooses the plan that -o writes, so it needs -o FILE")
    found = find_plans(loader.read(graph), loader.time_limit, **arguments)
    show_result(found, as_json)
    if output is not None:
        _write(found, goal, output)


def _write(found: Improvement, goal: str | None, output: str) -> None:
    try:
        plan = found.plan(goal)
    except FbtoolError as error:
        raise FbtoolError(f"cannot write {output}: ", *error.args) from None
    if plan.graph is None:
        cause = plan.obstacle or "its edges are too many to list"
        raise FbtoolError(f"cannot write {output} for the goal {plan.goal}: {cause}")
    write_graph(plan.graph, output)
    note(f"Wrote {output}, with {counted(plan.edge_count or 0, 'edge')} added ({plan.goal}).")
