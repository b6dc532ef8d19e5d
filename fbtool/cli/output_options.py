"""What the commands that write files share: --plot, --csv, and care for their inputs."""

import contextlib
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fbtool.analysis import Analysis
from fbtool.cli.console import note
from fbtool.cli.options import Command
from fbtool.errors import FbtoolError
from fbtool.render.destination import FIGURE_SUFFIXES, output_suffix, require_writable
from fbtool.render.flags import self_loop_hint

if TYPE_CHECKING:
    from fbtool.render.views import Result

_FILE_PARAMETERS = (
    "graph",
    "graphs",
    "losses",
    "log",
    "costs",
    "results",
    "plot",
    "csv",
    "table",
    "output",
)


@dataclass(frozen=True)
class Outputs:
    """The files that the command line asked for, which are known to be writable."""

    plot: str | None
    csv: str | None

    def write(self, result: "Result", rows: str | None = None) -> None:
        if self.csv is not None:
            from fbtool.render.tables import write_csv

            with contextlib.suppress(BrokenPipeError):  # As `--csv /dev/stdout | head` gives.
                write_csv(result, self.csv, rows)
        if self.plot is not None:
            from fbtool.render.figures import save_figure

            save_figure(result, self.plot)


def output_options(command: Command) -> Command:
    """Add --plot and --csv; the command receives them as `outputs`."""

    @click.option("--plot", metavar="FILE", help="Draw the result to a .pdf, .svg or .png file.")
    @click.option("--csv", metavar="FILE", help="Write the measurements to a CSV file.")
    @functools.wraps(command)
    def with_outputs(*, plot: str | None, csv: str | None, **options: Any) -> Any:
        if plot is not None:
            output_suffix(plot, FIGURE_SUFFIXES, "a figure")
            require_unshared(plot)
        if csv is not None:
            require_writable(csv)
            require_unshared(csv)
        return command(outputs=Outputs(plot, csv), **options)

    return with_outputs


def require_unshared(output: str) -> None:
    """Refuse an output file that the running command also has another use for."""
    given = [click.get_current_context().params.get(name) for name in _FILE_PARAMETERS]
    paths = [path for one in given for path in (one if isinstance(one, tuple) else [one]) if path]
    if sum(Path(path).resolve() == Path(output).resolve() for path in paths) > 1:
        raise FbtoolError(f"cannot write {output}: this command uses that file for something else")


def note_reading(analysis: Analysis, lead: str = "") -> None:
    """Say what was ignored or merged in the graph's file, as the result itself is not on screen."""
    remarks = [
        *(analysis.reading.notes if analysis.reading else ()),
        self_loop_hint(analysis.reading),
    ]
    for remark in filter(None, remarks):
        note(lead + remark)
