"""An analysis for the terminal: one screen by default, or every bound and witness."""

from collections.abc import Callable, Iterator
from functools import partial

from rich.cells import cell_len
from rich.console import RenderableType
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from fbtool.analysis import Analysis
from fbtool.bounds.bound import Bound
from fbtool.bounds.rates import power_of_t
from fbtool.bounds.setting import Column
from fbtool.render import advice, words
from fbtool.render.difficulty import difficulty_sentences
from fbtool.render.flags import self_loop_hint
from fbtool.render.uncertain import uncertain_sentences
from fbtool.structure import reasons
from fbtool.structure.observability import Observability
from fbtool.text import counted, label_set
from fbtool.whatif import WhatIf

_WIDTH = 80
_MOST_NODE_REASONS = 40
_UNPROVED = "Some numbers are intervals; the bounds stay true. --time-limit may narrow them."


def summary(analysis: Analysis) -> Iterator[RenderableType]:
    answer, meaning = advice.expected_regret(analysis), advice.meaning(analysis)
    gap = "\n" if cell_len(answer) <= _WIDTH else " "  # An answer that wraps leaves room after it.
    yield Text.assemble((answer, "bold"), meaning and gap + meaning)
    lines = [
        (advice.recommendation(analysis), "cyan"),
        (advice.if_losses_react(analysis), "cyan"),
    ]
    yield from (Text(text, style) for text, style in lines if text)
    yield ""
    if probabilities := uncertain_sentences(analysis):
        yield from (Text(probabilities, "yellow"), "")
    yield Text(words.headline(analysis), "bold")
    yield Text(" ".join(analysis.reasons))
    yield from _numbers(analysis)
    yield from _rates(analysis)
    yield from _reading_notes(analysis)
    if analysis.instance:
        answer, *rest = difficulty_sentences(analysis.instance, analysis.setting.horizon)
        yield from ("", Text(answer, "bold"), *map(Text, rest))


def _reading_notes(analysis: Analysis) -> Iterator[Text]:
    yield Text(words.reading_text(analysis), "dim")
    if hint := self_loop_hint(analysis.reading):
        yield Text(hint, "yellow")


def _numbers(analysis: Analysis) -> Iterator[Text]:
    numbers = {name: analysis.structure.numbers[name] for name in ("alpha", "delta", "mas")}
    texts = {name: words.number_text(name, number) for name, number in numbers.items()}
    width = max(map(len, texts.values())) + 3
    for name, number in numbers.items():
        reason = _fitted(partial(reasons.number_reason, name, number), _WIDTH - width)
        yield Text.assemble((texts[name].ljust(width), "bold"), reason)
    if not analysis.structure.proved:
        yield Text(_UNPROVED, "yellow")


def _rates(analysis: Analysis) -> Iterator[Text]:
    titles = {column: words.column_title(column, analysis.setting) for column in Column}
    rates = {column: words.marked_rate(rate) for column, rate in analysis.best_known.items()}
    ranges = {column: words.regret_range(analysis, column) for column in Column}
    width = max(map(len, titles.values())) + 2
    paper = "Table 1 Õ" if analysis.graph_class.is_learnable else "upper"
    lower = "Ω" if analysis.graph_class.is_learnable else "lower"
    horizon = words.horizon_text(analysis.setting.horizon)
    header = f"{'adversary':{width}}{paper:11}{lower:13}{'best known':12}"
    regret = f"regret at T = {horizon}"
    yield Text(header + (regret if len(header + regret) <= _WIDTH else f"T={horizon}"), "underline")
    for column, printed in analysis.table1.items():
        yield Text.assemble(
            titles[column].ljust(width),
            f"{power_of_t(printed.upper):11}{power_of_t(printed.lower):8}",
            ("gap  " if printed.has_gap else " " * 5, "yellow"),
            (f"{rates[column]:12}", "bold"),
            ranges[column],
        )
    if learners := advice.least_upper_bounds(analysis):
        yield Text(learners)
    if note := words.sure_edges_note([analysis]):
        yield Text(note, "dim")
    if others := advice.other_learners(analysis):
        yield Text(others, "cyan")
    marks = words.marks_note([*rates.values(), *ranges.values()])
    yield Text("; ".join(filter(None, [marks, "--verbose gives the rest"])), "dim")


def _fitted(line_naming: Callable[[int], str], width: int) -> str:
    """The line that names the most nodes and still fits."""
    lines = map(line_naming, range(8, 0, -1))
    return next((line for line in lines if cell_len(line) <= width), None) or line_naming(0)


def details(analysis: Analysis) -> Iterator[RenderableType]:
    """What `--verbose` adds to the summary."""
    graph, found = analysis.graph, analysis.classification
    yield _heading("Nodes")
    if graph.node_count <= _MOST_NODE_REASONS:
        yield from (
            Text(reasons.node_reason(graph, found, node)) for node in range(graph.node_count)
        )
    else:
        for level in reversed(Observability):
            if labels := graph.labels_of(found.nodes_that_are(level)):
                yield _long(f"{counted(len(labels), 'node')} {level}: {label_set(labels, None)}")
    yield Text(reasons.strong_revealing_reason(graph, found))
    if pair := reasons.bandit_pair_reason(graph, found):
        yield Text(pair)
    yield _heading("Numbers")
    for name, number in analysis.structure.numbers.items():
        yield Text(f"{words.number_text(name, number)}, the {reasons.NUMBER_NAMES[name]}", "bold")
        yield _long("  " + reasons.number_reason(name, number, None))
    for column, rate in analysis.best_known.items():
        proviso = "" if graph.is_sure else " if every edge were sure"
        yield _heading(f"{words.column_title(column, analysis.setting)}: {rate}{proviso}")
        yield Text(words.rate_basis(rate), "dim")
        yield Text(words.intervals_text(analysis, column))
        if use := words.use_text(analysis, column):
            yield Text(use, "cyan")
        for bound in analysis.bounds:
            if bound.column == column:
                yield _bound(bound, analysis.bounds.is_best(bound))
    yield _heading("Sources")
    cited = [bound.source for bound in analysis.bounds]
    for rate in analysis.best_known.values():
        cited += [rate.upper_source, rate.lower_source]
    for work in dict.fromkeys(source.work for source in cited):
        yield Text(f"[{work.name}] {work.reference}.")


def _bound(bound: Bound, is_best: bool) -> RenderableType:
    status = bound.status
    if rescaled := words.rescaled_text(bound):
        status += f" ({rescaled})"
    body = Text(status + ("  ← best" if is_best else ""), "bold")
    body = Text("\n").join(
        [body, Text(words.formula_text(bound)), Text(words.provenance(bound), "dim")]
    )
    if tuning := words.tuning_text(bound):
        body.append(f"\n{tuning}", "cyan")
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    grid.add_row("≤" if bound.side == "upper" else "≥", body)
    return grid


def what_if(found: WhatIf) -> Iterator[RenderableType]:
    yield _heading("What if one edge changed?")
    if not found.is_sure:
        yield Text("This is about the class and its rates, which count every edge as sure.", "dim")
    for outcome in found.outcomes:
        yield Text(outcome.regime.changes_from(found.current), "bold")
        listed = [str(toggle) for toggle in outcome.toggles[:12]]
        if outcome.count > len(listed):
            listed.append(f"… {outcome.count - len(listed):,} more")
        yield Padding(Text(", ".join(listed)), (0, 0, 0, 2), expand=False)
    if not found.complete:
        yield Text("The time limit ended the search, so there may be more.", "yellow")
    elif not found.outcomes:
        yield "No single edge changes the class or a best known rate."


def plain_table(*titles: str) -> Table:
    """A title that starts with > is for a column aligned to the right."""
    table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False, header_style="underline")
    for title in titles:
        table.add_column(
            title.lstrip(">"), justify="right" if title.startswith(">") else "left", overflow="fold"
        )
    return table


def _heading(title: str) -> Text:
    return Text.assemble("\n", (title[:1].upper() + title[1:], "bold underline"))


def _long(text: str) -> RenderableType:
    """A line that the terminal wraps: rich needs seconds to wrap a million labels."""
    return Segments([Segment(text + "\n")])
