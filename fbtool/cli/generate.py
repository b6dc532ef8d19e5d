"""`fbtool generate`."""

import sys

import click

from fbtool.cli.console import activity
from fbtool.cli.options import Count
from fbtool.errors import FbtoolError
from fbtool.families import DEFAULTS, FAMILIES, generate
from fbtool.io import edge_list_text

_UNCERTAINTY = ("edge_probability", "loop_probability")
_FAMILY_LIST = "\b\nFamilies:\n" + "\n".join(
    f"  {name:17} {family.description}" for name, family in FAMILIES.items()
)


@click.command("generate", epilog=_FAMILY_LIST)
@click.argument("family")
@click.argument("size", metavar="K", type=Count())
@click.option(
    "--seed",
    type=int,
    metavar="N",
    help=f"The seed of a random family [default: {DEFAULTS['seed']}].",
)
@click.option(
    "-p",
    "--probability",
    type=float,
    metavar="P",
    help=f"The chance of each edge in a random graph [default: {DEFAULTS['probability']}].",
)
@click.option(
    "--cliques", type=Count(), help=f"How many groups of nodes [default: {DEFAULTS['cliques']}]."
)
@click.option(
    "--between",
    type=float,
    metavar="P",
    help=f"The chance of an edge between planted groups [default: {DEFAULTS['between']}].",
)
@click.option(
    "--links",
    type=Count(),
    help=f"Edges of each new node in power-law [default: {DEFAULTS['links']}].",
)
@click.option(
    "--edge-probability",
    type=float,
    metavar="W",
    help="The chance that an edge between two nodes works in a round [default: 1].",
)
@click.option("--loop-probability", type=float, metavar="W", help="The same for a self-loop.")
def command(family: str, size: int, **options: float | None) -> None:
    """Write the edge list of a named graph with K nodes."""
    given = {name: value for name, value in options.items() if value is not None}
    with activity("Generating"):
        graph = generate(family, size, **given)  # type: ignore[arg-type]
    taken = (*FAMILIES[family].options, *(name for name in _UNCERTAINTY if name in given))
    if unused := given.keys() - {"seed", *taken}:
        raise FbtoolError(f"--{min(unused)} does not apply to {family}")
    settings = "".join(f" --{name.replace('_', '-')} {(DEFAULTS | given)[name]}" for name in taken)
    comment = f"fbtool generate {family} {size}{settings}\n{FAMILIES[family].description}"
    comment += "" if graph.self_loop_count else "\nIt has no self-loops."
    sys.stdout.writelines(edge_list_text(graph, comment))
    sys.stdout.flush()
