"""`fbtool compare`."""

from pathlib import Path

import click

from fbtool.bounds.setting import Setting
from fbtool.cli import console, options
from fbtool.cli.output_options import note_reading, require_unshared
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
        require_unshared(output)
    for path in graphs:
        if path != "-" and not Path(path).exists():
            loader.read(path)  # The reader's refusal, before any graph is solved.

    short_names = [Path(path).name for path in graphs]
    named = []
    for name, path in zip(
        short_names if len(set(short_names)) == len(set(graphs)) else graphs, graphs, strict=True
    ):
        named.append((name, analysis := loader.analyze(path, setting)))
        note_reading(analysis, f"{name}: ")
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
