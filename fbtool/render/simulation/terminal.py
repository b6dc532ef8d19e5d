"""A simulation for the terminal: curves for a few learners, ranked bars for many or for a sweep."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import RenderableType
from rich.markup import escape
from rich.table import Table
from rich.text import Text

from fbtool.render.pictures.chart import positive_end
from fbtool.render.results import NOTHING, line_key, reuse_notes
from fbtool.render.simulation import words
from fbtool.render.simulation.charts import reference_points
from fbtool.render.terminal import plain_table
from fbtool.render.text_plot import Line, log_log
from fbtool.sim.ranking import Rank
from fbtool.sim.results import Simulation, SimulationResult
from fbtool.text import amount, printable

_DECADES = 4
_MOST_CURVES = 4
_BAR_CELLS, _WIDTH = 12, 80

Column = tuple[str, Sequence[str | Text]]
"""A title, after > if it is aligned to the right, and a cell for each row."""


def simulation_view(result: SimulationResult) -> Iterator[RenderableType]:
    heading = f"Adversary: {words.adversary_text(result)}. Losses: {result.losses}."
    yield Text(printable(heading), "bold")
    if result.description:
        yield Text(printable(result.description))
    yield Text(words.trial_text(result))
    yield ""
    standings = words.standings(result)
    rows, ranks = [one for one, _ in standings], [rank for _, rank in standings]
    has_curves = len(rows) <= _MOST_CURVES and not words.swept_names(result)
    yield from (_with_curves if has_curves else _with_bars)(result, rows, ranks)
    yield from (Text(printable(line)) for line in words.slope_lines(result))
    reuse = reuse_notes(result.provenance)
    for remark in (*words.remarks(result, ranks), *words.skipped_text(result), *reuse):
        yield Text(printable(remark), "dim")


def _with_curves(
    result: SimulationResult, rows: list[Simulation], ranks: list[Rank | None]
) -> Iterator[RenderableType]:
    lines, first_round = [], result.horizon / 10**_DECADES
    for place, one in enumerate(rows):
        points = zip(one.regret.rounds, one.regret.means, strict=True)
        late = [point for point in points if point[0] >= first_round]
        lines.append(Line(positive_end(late), *line_key(place), marks_every_point=False))
    yield _table(
        ("", [Text(line.mark, line.style) for line in lines]),
        *_opening(result, rows, ranks),
        *_pseudo_regret(result, rows),
        _column(">switches", rows, lambda one: words.estimate_text(one.switches.final)),
        _column(">upper bound", rows, words.bound_text),
    )
    yield ""
    reference = [point for point in reference_points(result) if point[0] >= first_round]
    drawn = [Line(reference, "*", "dim", marks_every_point=False), *lines]
    yield from log_log(drawn, "t", result.measure)
    if reference:
        yield Text(f"*: {words.REFERENCE}, which ends at {amount(reference[-1][1])}", "dim")
    for line, one in zip(lines, rows, strict=True):
        if not line.points:
            yield Text(f"{line.mark}: not drawn, as log axes cannot show a regret of 0 or less")
        for note in filter(
            None, (words.runs_note(one, words.has_own_losses(result)), words.tuning_note(one))
        ):
            yield Text(printable(f"{line.mark}: {note}"), "dim")


def _with_bars(
    result: SimulationResult, rows: list[Simulation], ranks: list[Rank | None]
) -> Iterator[RenderableType]:
    means = [max(one.regret.means[-1], 0) if one.regret.means else 0 for one in rows]
    halves = [round(2 * _BAR_CELLS * mean / (max(means) or 1)) for mean in means]
    last = _column("most played", rows, lambda one: words.plays_text(one, 1))
    if result.column != "oblivious" or not words.has_own_losses(result):
        last = _column(">switches", rows, lambda one: words.estimate_text(one.switches.final))
    columns = [
        *_opening(result, rows, ranks),
        ("", [Text("█" * (count // 2) + "▌" * (count % 2), "cyan") for count in halves]),
        _column(">upper bound", rows, _short_bound),
    ]
    for extra in (last, *_pseudo_regret(result, rows)):
        widths = (
            max(len(title.lstrip(">")), *map(len, cells)) for title, cells in [*columns, extra]
        )
        if sum(widths) + len(columns) <= _WIDTH:
            columns.append(extra)
    yield _table(*columns)
    yield ""


def _pseudo_regret(result: SimulationResult, rows: list[Simulation]) -> Iterator[Column]:
    if words.has_pseudo_regret(result):
        yield _column(">pseudo-regret", rows, lambda one: words.estimate_text(one.pseudo_regret))


def _short_bound(one: Simulation) -> str:
    return f"vacuous{words.bound_mark(one)}" if one.bound_is_vacuous else words.bound_text(one)


def _opening(
    result: SimulationResult, rows: list[Simulation], ranks: list[Rank | None]
) -> Iterator[Column]:
    for name in words.swept_names(result):
        values = (one.sweep.get(name, NOTHING) for one in rows)
        yield f">{printable(name)}", [Text(printable(words.value_text(value))) for value in values]
    if any(ranks):
        yield ">rank", [str(rank or NOTHING) for rank in ranks]
    yield _column("learner", rows, lambda one: one.label)
    yield _column(f">{result.measure}", rows, lambda one: words.estimate_text(one.regret.final))


def _column(title: str, rows: list[Simulation], cell: Callable[[Simulation], str]) -> Column:
    return title, [Text(printable(cell(one))) for one in rows]


def _table(*columns: Column) -> Table:
    table = plain_table(*(escape(title) for title, _ in columns))
    for cells in zip(*(cells for _, cells in columns), strict=True):
        table.add_row(*cells)
    return table
