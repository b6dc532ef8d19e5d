"""What `fbtool analyze` shows: a summary by default, and every bound and witness on request."""

from collections.abc import Iterator

from fbtool.analysis import Analysis
from fbtool.bounds.setting import Column
from fbtool.render import advice, sections, words
from fbtool.render.document import Block, Field, Heading, Paragraph, Table
from fbtool.render.inline import Muted, Strong
from fbtool.structure import reasons
from fbtool.structure.observability import Observability
from fbtool.text import counted, cut_list, label_set
from fbtool.whatif import WhatIf

_MOST_NODE_REASONS = 40
_DEFINITIONS = {
    "alpha": "the most nodes with no edge between any two of them",
    "delta": "the fewest nodes that together see every weakly observable node",
}


def summary(analysis: Analysis) -> Iterator[Block]:
    yield from sections.verdict(analysis, with_code=True)
    if analysis.graph.node_count > 1:
        yield from _numbers(analysis)
        yield from sections.adversary_blocks(analysis)
    if analysis.graph_class.is_learnable:
        yield from _learners(analysis)
    yield Heading("Input")
    yield Paragraph(words.reading_text(analysis))


def _numbers(analysis: Analysis) -> Iterator[Block]:
    yield Heading("The numbers that regret depends on")
    for name, number in (("alpha", analysis.alpha), ("delta", analysis.delta)):
        lead = "One such set is" if number.exact else "The best set found is"
        witness = f"{lead} {label_set(number.witness, 6)}."
        if number.upper == 0:
            witness = f"Here {reasons.number_reason(name, number)}."
        meaning = f" is the {reasons.NUMBER_NAMES[name]}: {_DEFINITIONS[name]}. {witness}"
        yield Paragraph(Strong(words.number_text(name, number)) + meaning)
    if note := sections.interval_note([analysis.structure]):
        yield Paragraph(f"{note} --verbose lists them; a longer --time-limit may narrow them.")


def _learners(analysis: Analysis) -> Iterator[Block]:
    titles = ("adversary", "least guarantee by", "recommended", "its guarantee")
    rows = [
        [words.column_title(column, analysis.setting), *advice.learner_cells(analysis, column)]
        for column in Column
    ]
    note = (
        "A guarantee is an upper bound on mean regret. The second column names the learner behind "
        "the upper bound in the table above. Where another is recommended, its guarantee is "
        "higher, but it usually has much less regret when the losses are not the worst possible. "
        "docs/learners.md describes the learners."
    )
    yield Table([Field(title) for title in titles], rows, note)
    yield from map(Paragraph, advice.long_runs(analysis))


def details(analysis: Analysis) -> Iterator[Block]:
    """What `--verbose` adds to the summary."""
    graph, found = analysis.graph, analysis.classification
    yield Heading("Nodes")
    if graph.node_count <= _MOST_NODE_REASONS:
        for node in range(graph.node_count):
            yield Paragraph(reasons.node_reason(graph, found, node))
    else:
        for level in reversed(Observability):
            if labels := graph.labels_of(found.nodes_that_are(level)):
                yield Paragraph(
                    f"{counted(len(labels), 'node')} {level}: {label_set(labels, None)}"
                )
    yield Paragraph(reasons.strong_revealing_reason(graph, found))
    if pair := reasons.bandit_pair_reason(graph, found):
        yield Paragraph(pair)
    yield Heading("Numbers")
    for name, number in analysis.structure.numbers.items():
        yield Paragraph(
            Strong(words.number_text(name, number)) + f", the {reasons.NUMBER_NAMES[name]}"
        )
        yield Paragraph("  " + reasons.number_reason(name, number, None))
    yield Heading("Bounds")
    yield from sections.bound_sections(analysis, with_learners=True)
    yield Heading("Sources")
    yield from sections.sources(analysis)


def what_if(found: WhatIf) -> Iterator[Block]:
    yield Heading("What if one edge changed?")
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
