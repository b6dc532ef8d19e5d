"""`fbtool report`."""

from typing import Any

import click

from fbtool.bounds.setting import Setting
from fbtool.cli import options
from fbtool.cli.console import activity, note
from fbtool.cli.endings import REFUTED
from fbtool.cli.experiment_options import Launcher, effort_option, experiment_options
from fbtool.cli.improve import find_plans, planning_options
from fbtool.cli.output_options import require_output
from fbtool.cli.subcommand import Subcommand
from fbtool.render.destination import DOCUMENT_SUFFIXES, FIGURE_SUFFIXES, output_suffix


@click.command("report", cls=Subcommand)
@click.argument("graph")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .html, .tex or .md file.")
@click.option(
    "--only",
    type=click.Choice(("table", "bounds", "drawing")),
    metavar="PART",
    help="Write one part alone, to paste: the `table` of rates of regret, the `bounds` on it, or "
    "the `drawing` of the graph. The drawing can also be a .pdf, .svg or .png file.",
)
@options.setting_options
@planning_options
@click.option(
    "--check",
    "with_check",
    is_flag=True,
    help="Also test the rates by simulation, as `fbtool check` does.",
)
@effort_option
@experiment_options
@options.graph_options
def command(
    graph: str,
    output: str,
    only: str | None,
    setting: Setting,
    with_check: bool,
    effort: float,
    launcher: Launcher,
    loader: options.Loader,
    **planning: Any,
) -> None:
    """Write a report on GRAPH as HTML, LaTeX or Markdown.

    It has what `analyze` and `improve` find, with drawings and the sources of the bounds. With
    --check, it exits with 1 if the simulations refute a claim, after writing the report.
    """
    if only:
        options.refuse_given(("with_check", *planning), "goes with a whole report, not with --only")
    if not with_check:
        options.refuse_given(("effort", *vars(launcher)), "goes with --check")
    if only == "drawing":
        options.refuse_given(vars(setting), "changes nothing in a drawing")
        suffix = output_suffix(output, DOCUMENT_SUFFIXES + FIGURE_SUFFIXES, "a drawing")
    else:
        suffix = output_suffix(output, DOCUMENT_SUFFIXES, "a report")
    require_output(output)

    analysis, checked = loader.analyze(loader.read(graph), setting), None
    plans = None if only else find_plans(analysis, loader.time_limit, **planning)
    if with_check:
        from fbtool.sim import check

        checked = launcher.run("Checking", check, analysis, effort=effort)
    with activity("Writing"):
        from fbtool.render import figures, report

        if suffix in FIGURE_SUFFIXES:
            figures.save_figure(analysis, output)
        else:
            report.write_report(analysis, output, checked, only=only, improvement=plans)
    note(f"Wrote {output}.")
    if checked and checked.refuted:
        note(f"The check refutes a claim; {output} says which.")
        click.get_current_context().exit(REFUTED)
