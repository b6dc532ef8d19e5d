"""`fbtool compare`."""

from pathlib import Path

import click

from fbtool.bounds.setting import Setting
from fbtool.cli import console, options
from fbtool.cli.output_options import require_output
from fbtool.cli.subcommand import Subcommand
from fbtool.errors import FbtoolError
from fbtool.render.destination import COMPARISON_SUFFIXES, output_suffix


@click.command("compare", cls=Subcommand)
@click.argument("graphs", nargs=-1, required=True)
@click.option(
    "-o", "--output", metavar="FILE", help="Write a .csv, .json, .html, .tex or .md file."
)
@click.option(
    "--only", type=click.Choice(("table",)), help="With -o: write the table alone, to paste."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with every number and bound.")
@options.json_option
@options.setting_options
@options.graph_options
def command(
    graphs: tuple[str, ...],
    output: str | None,
    only: str | None,
    as_csv: bool,
    as_json: bool,
    setting: Setting,
    loader: options.Loader,
) -> None:
    """Put the regret bounds of several GRAPHS in one table.

    Each graph is analysed as by `fbtool analyze`, and gets the whole time limit.
    """
    if as_csv + as_json + (output is not None) > 1:
        raise FbtoolError("choose one of --csv, --json and -o")
    if only and output is None:
        raise FbtoolError("--only goes with -o")
    if graphs.count("-") > 1:
        raise FbtoolError("standard input holds one graph, so give - once")
    if output is not None:
        output_suffix(output, COMPARISON_SUFFIXES, "a comparison")
        require_output(output)

    names = [Path(path).name for path in graphs]
    if len(set(names)) < len(set(graphs)):
        names = list(graphs)
    # All are read first, so that a bad file is refused before any graph is solved.
    readings = [
        (name, loader.read(path, lead=f"{name}: "))
        for name, path in zip(names, graphs, strict=True)
    ]
    named = [(name, loader.analyze(reading, setting)) for name, reading in readings]
    from fbtool.render import comparison

    if output is not None:
        comparison.write_comparison(named, output, only_table=bool(only))
        console.note(f"Wrote {output}.")
    elif as_csv:
        click.echo(comparison.comparison_csv(named).encode(), nl=False)
    elif as_json:
        console.show_json(comparison.comparison_document(named))
    else:
        console.show(comparison.comparison_tables(named))
