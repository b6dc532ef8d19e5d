"""`fbtool subgraphs`."""

from collections.abc import Iterator
from typing import Any

import click

from fbtool.analysis import Analysis, analyze
from fbtool.bounds.setting import Setting
from fbtool.budget import Budget
from fbtool.cli import options
from fbtool.cli.console import activity, note, show, show_json
from fbtool.cli.subcommand import Subcommand
from fbtool.graph import FeedbackGraph
from fbtool.render import subgraphs as render
from fbtool.subgraphs import OutOfTime, check_subgraph, preserving_subgraphs

_POSITIVE = click.IntRange(min=1)


@click.command("subgraphs", cls=Subcommand)
@click.argument("graph")
@click.option(
    "--check",
    metavar="A,B,C",
    help='Test this set of actions. Quote a label that has a comma: "x,y".',
)
@click.option(
    "--min-size",
    type=_POSITIVE,
    default=2,
    metavar="N",
    help="The fewest actions in a set.  [default: 2]",
)
@click.option(
    "--max-size",
    type=_POSITIVE,
    metavar="N",
    help="The most actions in a set.  [default: no limit]",
)
@click.option(
    "--limit", type=_POSITIVE, default=20, metavar="N", help="List at most N sets.  [default: 20]"
)
@options.setting_options
@options.json_option
@options.graph_options
def command(
    graph: str,
    loader: options.Loader,
    setting: Setting,
    check: str | None,
    min_size: int,
    max_size: int | None,
    limit: int,
    as_json: bool,
) -> None:
    """Find sets of actions that show why GRAPH is hard.

    A set preserves observability if, for each action outside it, some action inside it shows every
    loss in the set that the outside one shows. Playing outside the set then teaches nothing more
    about it, so learning on GRAPH is at least as hard as on the set alone. Such sets are listed
    smallest first, and the whole graph is always one.
    """
    if check is not None:
        of_list = ("min_size", "max_size", "limit")
        options.refuse_given(of_list, "goes with a list, not with --check")
    elif not as_json:
        options.refuse_given(vars(setting), "changes nothing without --check or --json")
    whole = loader.read(graph).graph
    budget = Budget(loader.time_limit, announce=note)
    if check is not None:
        _check(whole, check, setting, budget, as_json)
        return
    search = preserving_subgraphs(
        whole, min_size=min_size, max_size=max_size, setting=setting, time_limit=None, budget=budget
    )
    _list(search, limit, as_json)


def _check(
    graph: FeedbackGraph, text: str, setting: Setting, budget: Budget, as_json: bool
) -> None:
    found = check_subgraph(graph, options.split_labels(text))
    subgraph = None
    if found.preserves:
        with activity("Solving"):
            induced = graph.subgraph(graph.indices(found.nodes))
            subgraph = analyze(induced, **vars(setting), time_limit=None, budget=budget)
    if as_json:
        show_json(render.preservation_document(found, subgraph))
    else:
        show(render.preservation_blocks(found, subgraph))


def _list(search: Iterator[Analysis], limit: int, as_json: bool) -> None:
    entry = render.subgraph_document if as_json else render.listing_row
    entries: list[Any] = []
    try:
        with activity("Searching"):
            entries.extend(entry(found) for _, found in zip(range(limit), search, strict=False))
            ending = next(search, None) and "There are more; raise --limit to see them."
    except OutOfTime:
        ending = "The time limit ended the search, so there may be more."
    if as_json:
        show_json({"subgraphs": entries, "complete": ending is None})
    else:
        show(render.listing_blocks(entries))
    if ending or not entries:
        note(ending or "No set of these sizes preserves observability.")
