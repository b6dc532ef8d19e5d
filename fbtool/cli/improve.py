"""`fbtool improve`."""

import functools
from dataclasses import dataclass
from typing import Any

import click

from fbtool.analysis import GraphLike
from fbtool.bounds.setting import Column
from fbtool.budget import Budget
from fbtool.cli.console import activity, note, show, show_json
from fbtool.cli.help import GroupedHelp
from fbtool.cli.options import (
    Command,
    Loader,
    adversary_options,
    graph_options,
    horizon_option,
    json_option,
)
from fbtool.cli.output_options import note_reading, require_unshared
from fbtool.errors import FbtoolError
from fbtool.improvement import Goal, Improvement, improve
from fbtool.io import write_graph
from fbtool.render.destination import require_writable
from fbtool.text import counted


@dataclass(frozen=True)
class Shopping:
    """The prices, the budget and the adversary that the command line gave."""

    costs: str | None
    budget: float | None
    adversary: str

    def plan(self, graph: GraphLike, time_limit: float, **game: Any) -> Improvement:
        with activity("Planning") as shown:
            clock = Budget(announce=shown.announce)
            return improve(graph, **vars(self), **game, time_limit=time_limit, clock=clock)


def shopping_options(command: Command) -> Command:
    """Add --costs, --budget and --adversary; the command receives them as `shopping`."""

    @click.option(
        "--costs",
        metavar="FILE",
        help="Rows `source target price`; no other edge can be added. Columns headed probability "
        "and bundle sell a higher probability, and several edges at one price.  "
        "[default: 1 an edge]",
    )
    @click.option(
        "--budget", type=float, metavar="B", help="Also find the best use of B, or of `inf`."
    )
    @click.option(
        "--adversary",
        type=click.Choice([column.value for column in Column]),
        default=Column.OBLIVIOUS.value,
        metavar="NAME",
        show_default=True,
        help=f"Whose regret counts: {', '.join(Column)}.",
    )
    @functools.wraps(command)
    def with_shopping(
        *, costs: str | None, budget: float | None, adversary: str, **options: Any
    ) -> Any:
        return command(shopping=Shopping(costs, budget, adversary), **options)

    return with_shopping


@click.command("improve", cls=GroupedHelp)
@click.argument("graph")
@shopping_options
@horizon_option()
@adversary_options
@click.option("-o", "--output", metavar="FILE", help="Write the improved graph.")
@click.option(
    "--goal",
    type=click.Choice([goal.value for goal in Goal]),
    metavar="NAME",
    help=f"The plan that -o writes: {', '.join(Goal)}.  [default: budget, else the first]",
)
@json_option
@graph_options
def command(
    graph: str,
    loader: Loader,
    shopping: Shopping,
    output: str | None,
    goal: str | None,
    as_json: bool,
    **game: Any,
) -> None:
    """Find which observations are worth buying.

    Shows the cheapest edges to add to GRAPH for each easier class, and what they do for regret.
    """
    if output is not None:
        require_writable(output)
        require_unshared(output)
    elif goal is not None:
        raise FbtoolError("--goal chooses the plan that -o writes, so it needs -o FILE")
    reading = loader.read(graph)
    found = shopping.plan(reading, loader.time_limit, **game)
    note_reading(found.analysis)
    if as_json:
        from fbtool.render.improvement_data import improvement_document

        show_json(improvement_document(found))
    else:
        from fbtool.render.improvement_sections import improvement_blocks

        show(improvement_blocks(found))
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
