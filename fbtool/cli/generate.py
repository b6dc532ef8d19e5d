"""`fbtool generate`."""

import sys
from typing import Any

import click

from fbtool.cli.console import activity
from fbtool.cli.options import Count, Decorator
from fbtool.cli.subcommand import Subcommand
from fbtool.errors import FbtoolError
from fbtool.families import DEFAULTS, FAMILIES, generate
from fbtool.io import edge_list_text

_UNCERTAINTY = ("edge_probability", "loop_probability")
_FAMILY_LIST = "\b\nFamilies:\n" + "\n".join(
    f"  {name:17} {family.description}" for name, family in FAMILIES.items()
)


def _option(*flags: str, text: str, type: Any = float, metavar: str = "P") -> Decorator:
    default = DEFAULTS[flags[-1].removeprefix("--")]
    return click.option(*flags, type=type, metavar=metavar, help=f"{text}  [default: {default}]")


@click.command("generate", cls=Subcommand, epilog=_FAMILY_LIST)
@click.argument("family")
@click.argument("size", metavar="K", type=Count(), required=False)
@_option("--seed", type=int, metavar="N", text="The seed of a random family.")
@_option("-p", "--probability", text="The chance that each edge exists, in a random family.")
@_option("--cliques", type=Count(), metavar="N", text="How many groups, in a family with groups.")
@_option("--between", text="In planted-partition, the chance of an edge between two groups.")
@_option("--links", type=Count(), metavar="N", text="In power-law, the edges of each new node.")
@click.option(
    "--edge-probability",
    type=float,
    metavar="W",
    help="The chance that an edge between two actions shows its loss in a round.  [default: 1]",
)
@click.option("--loop-probability", type=float, metavar="W", help="The same for a self-loop.")
def command(family: str, size: int | None, **options: float | None) -> None:
    """Print the edges of a standard graph with K actions."""
    if size is None:
        raise click.UsageError("Give the family, a space and K, as in `fbtool generate bandit 5`.")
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
