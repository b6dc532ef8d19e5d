"""Options that several commands share."""

import functools
from collections.abc import Callable, Collection
from contextlib import nullcontext
from typing import Any

import click
from click.core import ParameterSource

from fbtool.analysis import DEFAULT_TIME_LIMIT, Analysis, analyze, read_source
from fbtool.bounds.setting import Setting, parse_count
from fbtool.budget import Budget
from fbtool.cli.console import activity, note
from fbtool.errors import FbtoolError
from fbtool.io import FORMATS, Reading, clean_label
from fbtool.io.labels import comma_separated
from fbtool.probabilities import WEIGHTS
from fbtool.render.flags import message_of, self_loop_hint

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class Count(click.ParamType):
    """A whole number, which may be written as 1e6."""

    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return value if isinstance(value, int) else parse_count(value)
        except FbtoolError as error:
            self.fail(message_of(error), param, ctx)


def split_labels(text: str) -> list[str]:
    """The labels in `a,b,"c,d"`."""
    return [clean_label(label) for label in comma_separated(text) if label]


def _columns(text: str) -> list[str | int]:
    names = split_labels(text)
    return [int(name) if name.isdecimal() and len(name) < 19 else name for name in names]


class Loader:
    """Reads and analyses graphs as the command line asked, showing progress meanwhile."""

    def __init__(self, time_limit: float, **reading_options: Any) -> None:
        Budget(time_limit)  # Refuses a bad limit before a long read.
        self.time_limit, self.reading_options = time_limit, reading_options

    def read(self, path: str, quiet: bool = False, lead: str = "") -> Reading:
        """Unless `quiet`, say what was ignored or merged in the file, each note after `lead`."""
        # The user may be typing on standard input, so draw nothing over that.
        with nullcontext() if path == "-" else activity("Reading"):
            reading = read_source(path, **self.reading_options)
        for text in (*reading.notes, self_loop_hint(reading)):
            if text and not quiet:
                note(lead + text)
        return reading

    def analyze(
        self, reading: Reading, setting: Setting | None = None, means: str | None = None
    ) -> Analysis:
        with activity("Solving") as shown:
            return analyze(
                reading,
                **vars(setting or Setting()),
                means=means,
                time_limit=self.time_limit,
                budget=Budget(announce=shown.announce),
            )


def stacked(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(
        lambda inner, add: add(inner), decorators[::-1], command
    )


def gathered(name: str, make: Callable[..., Any], *options: Decorator) -> Decorator:
    """Add options to a command, which receives their values in one argument, `name=make(…)`."""
    add = stacked(*options)
    names = [option.name for option in click.command()(add(lambda: None)).params]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_gathered(**given: Any) -> Any:
            values = {str(own): given.pop(str(own)) for own in names}
            return command(**{name: make(**values)}, **given)

        return add(with_gathered)

    return decorate


graph_options = gathered(
    "loader",
    Loader,
    click.option("--undirected", is_flag=True, help="Every edge goes both ways."),
    click.option("--self-loops", is_flag=True, help="Every action also shows its own loss."),
    click.option(
        "--weights",
        type=click.Choice(WEIGHTS),
        metavar="KIND",
        help="If edges have weights: `probabilities` reads each as the chance that the edge "
        "shows its loss in a round, and `ignore` leaves the weights out.",
    ),
    click.option(
        "--time-limit",
        type=float,
        default=DEFAULT_TIME_LIMIT,
        metavar="SECONDS",
        show_default=True,
        help="For the hard searches, such as for the graph's independence number. A number that "
        "is not proved by then is shown as an interval.",
    ),
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        metavar="NAME",
        help=f"The graph file's format, if fbtool cannot tell: {', '.join(FORMATS)}.",
    ),
    click.option("--header/--no-header", default=None, help="Whether a row names the columns."),
    click.option(
        "--columns",
        metavar="A,B",
        callback=lambda ctx, param, text: None if text is None else _columns(text),
        help="The columns with each edge's source and target, by name or counted from 1.",
    ),
    click.option("--delimiter", metavar="TEXT", help="What separates the columns."),
    click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1252."),
)


def horizon_option(default: str = "1e6") -> Decorator:
    text = f"The number of rounds.  [default: {default}]"
    return click.option("-T", "--horizon", type=Count(), help=text)


adversary_options = stacked(
    click.option(
        "--memory",
        type=Count(),
        metavar="M",
        help="Against the bounded-memory adversary, a loss depends on the learner's last M "
        f"actions too.  [default: {Setting.memory}]",
    ),
    click.option(
        "--switching-cost",
        type=float,
        metavar="C",
        help="Against the switching adversary, the learner pays C whenever it changes its action.  "
        f"[default: {Setting.switching_cost:g}]",
    ),
)

units_options = stacked(
    click.option("--rewards", is_flag=True, help="Your values are rewards, so more is better."),
    click.option(
        "--range",
        "value_range",
        metavar="LO,HI",
        help="The least and the greatest loss or reward that can occur. Results and any switching "
        "cost are in these units.  [default: 0,1]",
    ),
)


setting_options = gathered(
    "setting", Setting().changed, horizon_option(), adversary_options, units_options
)


def refuse_given(names: Collection[str], reason: str) -> None:
    """Refuse the first of these options that was typed, since it would play no part."""
    context = click.get_current_context()
    for option in context.command.params:
        name = str(option.name)
        if name in names and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            raise FbtoolError(f"{option.opts[-1]} {reason}")


means_option = click.option(
    "--means",
    metavar="M,M,…",
    help="Each action's mean loss or reward, if these are random and drawn in the same way in "
    "every round (a stationary problem). Write 0.3,0.5 or a=0.3,b=0.5. In 0.3,0.5,... the last "
    "value holds for all the other actions.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for scripts.")
