"""What the commands that write files share: --plot, --csv, and care for their inputs."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fbtool.cli.options import gathered
from fbtool.errors import FbtoolError
from fbtool.render.destination import FIGURE_SUFFIXES, output_suffix, require_writable

if TYPE_CHECKING:
    from fbtool.render.views import Result


@dataclass(frozen=True)
class Outputs:
    """The files that the command line asked for, which are known to be writable."""

    plot: str | None
    csv: str | None

    def __post_init__(self) -> None:
        if self.plot is not None:
            output_suffix(self.plot, FIGURE_SUFFIXES, "a figure")
            require_output(self.plot)
        if self.csv is not None:
            require_output(self.csv)

    def write(self, result: "Result", rows: str | None = None) -> None:
        if self.csv is not None:
            from fbtool.render.tables import write_csv

            with contextlib.suppress(BrokenPipeError):  # As `--csv /dev/stdout | head` gives.
                write_csv(result, self.csv, rows)
        if self.plot is not None:
            from fbtool.render.figures import save_figure

            save_figure(result, self.plot)


output_options = gathered(
    "outputs",
    Outputs,
    click.option("--plot", metavar="FILE", help="Draw the result to a .pdf, .svg or .png file."),
    click.option("--csv", metavar="FILE", help="Write the measurements to a CSV file."),
)


def require_output(output: str) -> None:
    """Refuse a file that cannot be written, or that the command has another use for."""
    require_writable(output)
    context = click.get_current_context()
    given = [
        context.params[str(one.name)]
        for one in context.command.params
        if isinstance(one, click.Argument) or "FILE" in (one.metavar or "")
    ]
    paths = [path for one in given for path in (one if isinstance(one, tuple) else [one]) if path]
    if sum(Path(path).resolve() == Path(output).resolve() for path in paths) > 1:
        raise FbtoolError(f"cannot write {output}: this command uses that file for something else")
