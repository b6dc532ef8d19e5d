"""A row of the Simulate tab's list, with its details and its chart: of a learner, or of a claim."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from textual.content import Content

from fbtool.render.check.charts import check_charts
from fbtool.render.check.words import VERDICT_WORDS, is_as_hoped, prediction, slope_text, subject
from fbtool.render.inline import Mark, unmarked
from fbtool.render.pictures.chart import GREY, PALETTE, Chart, Series
from fbtool.render.results import NOTHING
from fbtool.render.simulation import words
from fbtool.render.simulation.charts import curves_chart, simulation_chart
from fbtool.render.words import review_note
from fbtool.sim import Check, CheckResult, Simulation, SimulationResult
from fbtool.text import amount, printable
from fbtool_tui import looks
from fbtool_tui.widgets.plot import THICK

_VERDICTS = {"consistent": "✓", "inconsistent": "✗", "inconclusive": "?"}
_COLOURS = {"solid": PALETTE[0], "dashed": GREY, "dotted": PALETTE[4]}
_TESTED = {"sweep": "best tuning", "forced": "tunings tried"}


@dataclass(frozen=True)
class Finding:
    row: Content
    detail: Content
    chart: Callable[[], Chart]
    why_blank: str = "Nothing is measured yet.\nA learner's first run waits for the compiler."
    share: float = 0
    """The length of its bar, from 0 to 1."""


def of_simulations(result: SimulationResult) -> list[Finding]:
    """In the order of the command's table: ranked, or by swept value."""
    standings = words.standings(result)
    table = [
        (words.swept_text(one), str(rank or ""), one.label, _regret(one)) for one, rank in standings
    ]
    widths = [max(len(printable(cell)) for cell in column) for column in zip(*table, strict=True)]
    means = [max([0, *one.regret.means[-1:]]) for one, _ in standings]
    ranks = [rank for _, rank in standings]
    notes = [result.description, words.trial_text(result), *words.remarks(result, ranks)]
    # The command's note on unreviewed results would name one of its options.
    notes = [note for note in notes if not isinstance(note, Mark)] + [*words.skipped_text(result)]
    notes.append(unmarked(review_note(map(words.bound_text, result.simulations), "Bounds (4)")))
    about = printable(" ".join(filter(None, notes)))
    findings = []
    for (one, _), cells, mean in zip(standings, table, means, strict=True):
        columns = zip(cells, "<><>", widths, ("", looks.MUTED, "bold", ""), strict=True)
        row = Content.assemble(
            *(
                (f"{printable(text):{side}{width}} ", look)
                for text, side, width, look in columns
                if width
            )
        )
        detail = looks.lines(
            *map(printable, _details(result, one)), Content.styled(about, looks.MUTED)
        )
        chart = partial(_chart, result, one)
        findings.append(Finding(row, detail, chart, share=mean / (max(means) or 1)))
    return findings


def _regret(one: Simulation) -> str:
    if not one.runs and one.regret.rounds:
        return f"{amount(one.regret.means[-1])} by round {amount(one.regret.rounds[-1])}"
    return words.estimate_text(one.regret.final)


def _details(result: SimulationResult, one: Simulation) -> list[str]:
    figures = {
        "upper bound": unmarked(words.bound_text(one)),
        "pseudo-regret": words.estimate_text(one.pseudo_regret),
        "switches": words.estimate_text(one.switches.final),
    }
    known = "; ".join(f"{name} {text}" for name, text in figures.items() if text != NOTHING)
    runs = words.runs_note(one, words.has_own_losses(result))
    slopes = words.slope_lines(replace(result, simulations=_of_learner(result, one)))
    return list(filter(None, [runs, known, words.tuning_note(one), *slopes]))


def _of_learner(result: SimulationResult, one: Simulation) -> tuple[Simulation, ...]:
    return tuple(other for other in result.simulations if other.label == one.label)


def _chart(result: SimulationResult, one: Simulation) -> Chart:
    """The command's chart, with `one` thick and in its band; only its line, if there are many."""
    if len({other.label for other in result.simulations}) > len(PALETTE):
        result = replace(result, simulations=_of_learner(result, one))
    chart = simulation_chart(result)
    if chart.rows:  # The list has the bars already.
        chart = curves_chart(replace(result, simulations=(one,)))
    own = (one.label, f"{one.label}, {words.swept_text(one)}")
    series = [
        replace(line, weight=THICK) if line.label in own else replace(line, band=())
        for line in chart.series
    ]
    return replace(chart, series=series)


def of_check(one: Check, result: CheckResult) -> Finding:
    is_control = one.claim == "control"
    as_hoped = is_as_hoped(one)
    colour = "$success" if as_hoped else "$warning" if one.verdict == "inconclusive" else "$error"
    tested = "control" if is_control else _TESTED.get(one.kind, one.learner or "no learner")
    row = Content.assemble(
        (f"{_VERDICTS[one.verdict]} ", f"bold {colour}"),
        f"{one.adversary:15}{looks.cut(tested, 15):15} ",
        ("     " if one.slope is None else f"{one.slope:.3f}", "bold"),
        (" (bound)" if one.kind == "forced" else f" ({prediction(one)})", looks.MUTED),
    )
    remark = ", as a control should be" if is_control and as_hoped else ""
    detail = Content.assemble(
        (VERDICT_WORDS[one.verdict] + remark, f"bold {colour}"),
        f": {one.reason}.",
        (f" The claim: {subject(one)}.", looks.MUTED),
        (f" Slope {slope_text(one)}, at 99%." if one.interval else "", looks.MUTED),
        (f" Feedback is {one.feedback}." if one.feedback != "oblivious" else "", looks.MUTED),
    )
    (chart,) = check_charts(replace(result, checks=(one,), lower_bounds=()))
    names = {"solid": "measured", "dashed": f"slope {one.expected}", "dotted": f"{one.side} bound"}
    series = []
    for part in chart.series:
        # A lower bound can be negative at a short horizon, and log axes have no place for that.
        if points := [(x, y) for x, y in part.points if y > 0 or not chart.logarithmic]:
            line = Series(points, names[part.stroke], _COLOURS[part.stroke], part.stroke)
            series.append(replace(line, weight=THICK) if part.stroke == "solid" else line)
    return Finding(row, detail, lambda: replace(chart, series=series), "This claim has no curve.")
