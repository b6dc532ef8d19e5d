"""What the terminal and documents say about a simulation."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from fbtool.render.document import Block, Field, Figure, Paragraph, Table
from fbtool.render.inline import Muted, Strong
from fbtool.render.results import NOTHING, columns_played, feedback_note, origin_paragraph
from fbtool.render.simulation import words
from fbtool.render.simulation.charts import simulation_chart
from fbtool.render.words import adversary_lines, parameters_note
from fbtool.sentences import joined, say
from fbtool.sim.results import Simulation, SimulationResult

_MOST_DESCRIBED = 4


def simulation_blocks(result: SimulationResult) -> Iterator[Block]:
    yield Paragraph(Strong(words.adversary_text(result)))
    yield Paragraph(
        joined(" ", [_memory_text(result), result.description, words.trial_text(result)])
    )
    table, notes = _table_and_notes(result)
    yield table
    yield from map(Paragraph, notes)
    yield Figure("regret", [simulation_chart(result)])
    if len(result.simulations) <= _MOST_DESCRIBED:
        tunings = list(map(words.shown_tuning, result.simulations))
        for one, tuning in zip(result.simulations, tunings, strict=True):
            runs = words.runs_note(one, words.has_own_losses(result))
            if about := joined("; ", [runs, words.tuning_note(one, tuning)]):
                yield Paragraph(Muted(say("{}: {}.", words.name_text(one), about)))
        if note := parameters_note(name for tuning in tunings for name in tuning):
            yield Paragraph(Muted(joined(" ", [note, "`--json` gives every parameter."])))
    yield origin_paragraph(result)


def results_table(result: SimulationResult) -> Table:
    """The table to paste into a paper, with all that a reader needs in its note."""
    sources = {one.label: one.bound_source for one in result.simulations if one.bound_source}
    game = [words.adversary_text(result), result.description, words.trial_text(result)]
    cited = [f"The bound of {label}: {source}." for label, source in sources.items()]
    table, notes = _table_and_notes(result)
    return replace(table, note=joined(" ", [*game, *notes, *cited]))


def _memory_text(result: SimulationResult) -> str:
    """What an adversary with memory does. The others are explained where they are named."""
    columns = [column for column in columns_played([result.adversary]) if column.has_memory]
    return joined(" ", [*adversary_lines(columns), feedback_note([result.simulations[0].feedback])])


def _table_and_notes(result: SimulationResult) -> tuple[Table, list[str]]:
    """A regret that no other clearly beats is in bold."""
    standings, swept = words.standings(result), words.swept_names(result)
    measures: dict[str, Callable[[Simulation], str]] = {"upper bound": words.bound_text}
    if words.has_pseudo_regret(result):
        measures["pseudo-regret"] = lambda one: words.estimate_text(one.pseudo_regret)
    if result.column == "oblivious" and words.has_own_losses(result):
        measures["most played"] = lambda one: words.plays_text(one, 1)
    measures["switches"] = lambda one: words.estimate_text(one.switches.final)
    measures[words.SPREAD] = lambda one: words.spread_text(one.regret.final)
    has_ranks = any(rank for _, rank in standings)
    rows: list[list[str]] = []
    for one, rank in standings:
        regret = words.regret_text(one)
        rows.append(
            [
                *(words.value_text(one.sweep.get(name, NOTHING)) for name in swept),
                *[str(rank or NOTHING)] * has_ranks,
                one.label,
                Strong(regret) if rank and rank.best == 1 else regret,
                *(measure(one) for measure in measures.values()),
            ]
        )
    fields = [Field(title, numeric=True) for title in (*swept, *["rank"] * has_ranks)]
    fields += [Field("learner"), Field(words.measure_text(result), numeric=True)]
    fields += [Field(title, numeric=True, optional=title != "upper bound") for title in measures]
    remarks = joined(" ", words.remarks(result, [rank for _, rank in standings]))
    return Table(fields, rows), [*words.slope_lines(result), remarks, *words.skipped_text(result)]
