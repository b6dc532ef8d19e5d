"""What documents say about a simulation."""

from collections.abc import Callable, Iterator

from fbtool.render.document import Block, Field, Figure, Table
from fbtool.render.inline import Strong, Text
from fbtool.render.results import NOTHING, origin_paragraph
from fbtool.render.simulation import words
from fbtool.render.simulation.charts import simulation_chart
from fbtool.sentences import capitalised, joined
from fbtool.sim.results import Simulation, SimulationResult

_MEASURES: dict[str, Callable[[Simulation], str]] = {
    words.SPREAD: lambda one: words.spread_text(one.regret.final),
    "switches": lambda one: words.estimate_text(one.switches.final),
    "bound": words.bound_text,
}


def simulation_blocks(result: SimulationResult) -> Iterator[Block]:
    yield results_table(result)
    yield Figure("regret", [simulation_chart(result)])
    yield origin_paragraph(result)


def results_table(result: SimulationResult) -> Table:
    """A regret that no other clearly beats is in bold."""
    standings, swept = words.standings(result), words.swept_names(result)
    measures = dict(_MEASURES)
    if words.has_pseudo_regret(result):
        measures = {"pseudo-regret": lambda one: words.estimate_text(one.pseudo_regret), **measures}
    ranks = [rank for _, rank in standings]
    rows: list[list[Text]] = []
    for one, rank in standings:
        regret = words.estimate_text(one.regret.final)
        rows.append(
            [
                *(words.value_text(one.sweep.get(name, NOTHING)) for name in swept),
                *[str(rank or NOTHING)] * any(ranks),
                one.label,
                Strong(regret) if rank and rank.best == 1 else regret,
                *(measure(one) for measure in measures.values()),
            ]
        )
    fields = [Field(title, numeric=True) for title in (*swept, *["rank"] * any(ranks))]
    fields += [Field("learner"), *(Field(t, numeric=True) for t in (result.measure, *measures))]
    sources = {one.label: one.bound_source for one in result.simulations if one.bound_source}
    notes = [
        f"Adversary: {words.adversary_text(result)}.",
        result.description,
        capitalised(words.trial_text(result)),
        *words.slope_lines(result),
        *words.remarks(result, ranks),
        *(f"The bound of {label}: {source}." for label, source in sources.items()),
        *words.skipped_text(result),
    ]
    return Table(fields, rows, joined(" ", filter(None, notes)))
