"""What the terminal, a report and a notebook say about an analysis, part by part."""

from collections.abc import Iterable, Iterator

from fbtool.analysis import Analysis
from fbtool.bounds.bound import Bound
from fbtool.bounds.notation import to_unicode
from fbtool.bounds.setting import Column, Setting
from fbtool.bounds.table import BoundTable
from fbtool.render import advice, words
from fbtool.render.charts import graph_figure
from fbtool.render.difficulty import difficulty_sentences
from fbtool.render.document import Block, Code, Field, Heading, Paragraph, Table
from fbtool.render.flags import self_loop_hint
from fbtool.render.inline import Muted, Strong, stacked
from fbtool.render.uncertain import uncertain_sentences
from fbtool.sentences import capitalised, joined, say
from fbtool.structure import reasons
from fbtool.structure.classes import GraphClass
from fbtool.structure.observability import Observability
from fbtool.structure.survey import SYMBOLS, Structure
from fbtool.text import amount, counted, cut_list, label_set
from fbtool.whatif import WhatIf

_MOST_NODE_REASONS = 40
_HOW_TO_READ = "Each node is an action, which sees the losses of the nodes that it points to."
BOUNDS_KEY = (
    "These are bounds on minimax policy regret, rounded so that they stay true. Bold marks the "
    "tightest on each side. Against memory, the learner is taken to see what an action would lose "
    "now, after the learner's real past actions (one-step feedback). Some upper bounds assume that "
    "it sees what the action would lose had it always been played (counterfactual feedback). Those "
    "are listed, but are left out of the ranges and are never bold. “No constant” means that the "
    "source gives a rate but no number. A range that ends at T, or at a multiple of T, says only "
    "that no more can be lost."
)


def verdict(analysis: Analysis) -> Iterator[Block]:
    """The class, the regret to expect and the learner: each a line in bold, then explained."""
    yield Paragraph(Strong(words.headline(analysis)))
    yield Paragraph(joined(" ", [_HOW_TO_READ, *analysis.reasons]))
    if hint := self_loop_hint(analysis.reading):
        yield Paragraph(Strong(hint))
    if analysis.graph_class == GraphClass.TRIVIAL:
        return
    yield Paragraph(Strong(advice.expected_regret(analysis)))
    yield Paragraph(advice.meaning(analysis))
    if probabilities := uncertain_sentences(analysis):
        yield Paragraph(probabilities)
    if analysis.instance:
        answer, *rest = difficulty_sentences(analysis.instance, analysis.setting.horizon)
        yield from (Paragraph(Strong(answer)), Paragraph(" ".join(rest)))
    yield Paragraph(Strong(advice.recommendation(analysis)))
    yield Paragraph(advice.how_it_learns(analysis))
    if analysis.graph_class.is_learnable:
        noun = analysis.setting.units.noun
        yield Paragraph(f"To run it, with your own function that gives a node's {noun} in round t:")
        yield Code(advice.python_lines(analysis))
    if reacting := advice.if_losses_react(analysis):
        yield Paragraph(reacting)


def overview(analysis: Analysis) -> Iterator[Block]:
    """The verdict, the drawing, α and δ, and the regret and the learner for each adversary."""
    yield from verdict(analysis)
    yield graph_figure(analysis)
    yield from regret_blocks(analysis)


def regret_blocks(analysis: Analysis) -> Iterator[Block]:
    if analysis.graph.node_count == 1:
        return
    yield Heading("The numbers that regret depends on")
    yield from (_number_paragraph(analysis, name, 6) for name in ("alpha", "delta"))
    if analysis.mas.lower > analysis.alpha.upper:
        yield _number_paragraph(analysis, "mas", 6)
        yield Paragraph(say("One-way edges put it above $α$. Some guarantees grow with it."))
    if note := interval_note([analysis.structure]):
        yield Paragraph(f"{note} A longer --time-limit may narrow them.")
    yield Heading("Regret against each kind of adversary")
    yield from map(Paragraph, words.adversary_lines())
    yield rates_table(analysis)
    if analysis.graph_class.is_learnable:
        yield Heading("The learner to use against each kind")
        yield _learners_table(analysis)
        yield from map(Paragraph, advice.long_runs(analysis))


def _learners_table(analysis: Analysis) -> Table:
    titles = ("adversary", "recommended", "its guarantee", "upper bound (learner)")
    rows = [
        [words.column_title(column, analysis.setting), *advice.learner_cells(analysis, column)]
        for column in Column
    ]
    note = (
        "A guarantee is an upper bound on mean regret. The last column repeats the upper bound of "
        "the table above, with the learner that has it. Where another learner is recommended, "
        "that is because it usually has much less regret when the losses are not the worst "
        "possible. docs/learners.md describes the learners."
    )
    return Table([Field(title) for title in titles], rows, note)


def structure_blocks(analysis: Analysis, most_labels: int | None) -> Iterator[Block]:
    """Every node's observability and every number, naming at most so many nodes of a set."""
    graph, found = analysis.graph, analysis.classification
    yield Heading("Nodes")
    if graph.node_count <= (most_labels or _MOST_NODE_REASONS):
        for node in range(graph.node_count):
            yield Paragraph(reasons.node_reason(graph, found, node))
    else:
        for level in reversed(Observability):
            if labels := graph.labels_of(found.nodes_that_are(level)):
                count = counted(len(labels), "node")
                yield Paragraph(f"{count} {level}: {label_set(labels, most_labels)}")
    yield Paragraph(reasons.strong_revealing_reason(graph, found))
    if pair := reasons.bandit_pair_reason(graph, found):
        yield Paragraph(pair)
    yield Heading("Numbers")
    for name in analysis.structure.numbers:
        yield _number_paragraph(analysis, name, most_labels)


def _number_paragraph(analysis: Analysis, name: str, most_labels: int | None) -> Paragraph:
    number = analysis.structure.numbers[name]
    value = words.number_text(name, number) if number else say("${}$", SYMBOLS[name])
    meaning = reasons.number_reason(name, number, most_labels)
    return Paragraph(say("{} is the {}: {}", Strong(value), reasons.NUMBER_NAMES[name], meaning))


def interval_note(structures: Iterable[Structure]) -> str:
    if all(structure.proved for structure in structures):
        return ""
    return (
        "The time limit left some numbers as intervals. Their ends are proved, so the bounds hold."
    )


def rates_table(analysis: Analysis) -> Table:
    """For each adversary, the paper's rates, the best known one, and the bounds at the horizon."""
    rows = [
        [
            words.column_title(column, analysis.setting),
            str(printed),
            words.marked_rate(analysis.best_known[column]),
            words.regret_range(analysis, column),
        ]
        for column, printed in analysis.table1.items()
    ]
    title, origin = "rate", ""
    if analysis.graph_class.is_learnable:
        title = "Table 1"
        origin = (
            "“Table 1” is how fast regret grows according to Table 1 of Feng and Loh (2018), "
            "“Online learning with graph-structured feedback against adaptive adversaries”; where "
            "that leaves a gap, its lower and upper rates are both shown. “Best known” includes "
            "later results."
        )
    notes = [
        origin,
        "Rates leave out constants and logarithms. In the last column, no learner can guarantee "
        "less than the first number, and some learner guarantees the second.",
        words.review_note((cell for row in rows for cell in row), "--verbose"),
        words.sure_edges_note([analysis]),
    ]
    titles = ("adversary", title, "best known", _regret_title(analysis.setting))
    return Table(list(map(Field, titles)), rows, joined(" ", notes))


def _regret_title(setting: Setting) -> str:
    return say("regret at $T = {}$", words.horizon_text(setting.horizon))


def bound_sections(analysis: Analysis) -> Iterator[Block]:
    yield Heading("Bounds")
    yield Paragraph(BOUNDS_KEY)
    for column in Column:
        yield from bounds_against(analysis, column)


def bounds_against(analysis: Analysis, column: Column) -> Iterator[Block]:
    """The rate, the regret, the learner and every bound, for one adversary."""
    rate = analysis.best_known[column]
    proviso = "" if analysis.graph.is_sure else " if every edge always worked"
    title = capitalised(words.column_title(column, analysis.setting))
    yield Heading(title + ": " + words.marked_rate(rate) + proviso, level=2)
    yield Paragraph(words.intervals_text(analysis, column))
    yield Paragraph(Muted(f"Source of the rate: {words.rate_basis(rate)}."))
    if use := words.use_text(analysis, column):
        yield Paragraph(use)
    yield bounds_table(analysis.bounds, [b for b in analysis.bounds if b.column == column])


def best_bounds_table(table: BoundTable) -> Table:
    best = (table.best(column, side) for column in Column for side in ("upper", "lower"))
    return bounds_table(table, [bound for bound in best if bound], brief=True)


def bounds_table(table: BoundTable, bounds: list[Bound], brief: bool = False) -> Table:
    """It names the adversaries if there are several. A `brief` one leaves out the tunings."""
    several = len({bound.column for bound in bounds}) > 1
    rows: list[list[str]] = []
    for place, bound in enumerate(bounds):
        is_first = place == 0 or bounds[place - 1].column != bound.column
        title = words.column_title(bound.column, table.setting) if is_first else ""
        is_best = not brief and table.is_best(bound)
        lines = [
            *words.formula_lines(bound),
            Muted(words.provenance(bound)),
            "" if brief else Muted(words.tuning_text(bound)),
        ]
        rows.append([*[title][:several], _value(bound, is_best), stacked(lines)])
    fields = [
        *[Field("adversary", share=0.15)][:several],
        Field(_regret_title(table.setting), share=0.19),
        Field("bound and source", share=0.58 if several else 0.76),
    ]
    return Table(fields, rows, _symbols_note(table, bounds))


def _symbols_note(table: BoundTable, bounds: list[Bound]) -> str:
    """The graph's numbers that the formulas use, as the table may stand alone in a paper."""
    structure, width = table.structure, amount(table.setting.units.width, digits=12)
    used = {to_unicode(symbol) for bound in bounds for symbol in bound.expression.free_symbols}
    numbers = {name: getattr(structure, name) for name, symbol in SYMBOLS.items() if symbol in used}
    values = [say("$K = {:,}$", structure.graph.node_count)] * ("K" in used)
    values += [words.number_text(name, number) for name, number in numbers.items()]
    values += [say("$d = {:,}$", len(structure.exploration_set))] * ("d" in used)
    note = say("Here {}.", joined(", ", values)) if values else ""
    if not all(number.exact for number in numbers.values()):
        note += " Of an interval, each bound takes the end that keeps it true."
    if table.setting.units.width != 1:
        scaled = "Formulas and tunings take losses and costs divided by {}, so each bound is {} "
        note = joined(" ", [note, say(scaled + "times its formula.", width, width)])
    return note


def _value(bound: Bound, is_best: bool) -> str:
    if bound.value is None or bound.vacuous:
        return say("{}: {}", bound.side, bound.status)
    value = ("at most " if bound.side == "upper" else "at least ") + bound.status
    lines = [Strong(value) if is_best else value]
    if bound.loss_range != 1 and (rescaled := bound.comparable_value):
        lines.append(Muted(bound.rounded(rescaled) + f" for {words.values_text(bound.setting)}"))
    return stacked(lines)


def sources(analysis: Analysis) -> Iterator[Block]:
    yield Heading("Sources")
    rates = [*analysis.table1.values(), *analysis.best_known.values()]
    cited = [source for rate in rates for source in (rate.upper_source, rate.lower_source)]
    cited += [bound.source for bound in analysis.bounds]
    for work in dict.fromkeys(source.work for source in cited):
        yield Paragraph(say("{} {}.", Strong(f"{work.name}."), work.reference))


def what_if_blocks(found: WhatIf) -> Iterator[Block]:
    if not found.is_sure:
        yield Paragraph("The class and its rates treat every edge as if it always worked.")
    for outcome in found.outcomes:
        yield Paragraph(Strong(words.change_text(found.current, outcome.regime)))
        changes = cut_list(map(str, outcome.toggles), outcome.count, 12)
        yield Paragraph(f"Any one of these does that: {', '.join(changes)}.")
    if not found.complete:
        yield Paragraph(Muted("The time limit ended the search, so there may be more."))
    elif not found.outcomes:
        yield Paragraph("No single edge changes the class or a best known rate.")
