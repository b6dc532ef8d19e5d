"""What `fbtool analyze` shows: a summary by default, and every bound and witness on request."""

from collections.abc import Iterator

from fbtool.analysis import Analysis
from fbtool.render import sections, words
from fbtool.render.document import Block, Heading, Paragraph
from fbtool.render.inline import Muted, Strong
from fbtool.text import cut_list
from fbtool.whatif import WhatIf


def summary(analysis: Analysis) -> Iterator[Block]:
    yield from sections.verdict(analysis)
    yield from sections.regret_blocks(analysis)
    yield Heading("Input")
    yield Paragraph(words.reading_text(analysis))


def details(analysis: Analysis) -> Iterator[Block]:
    """What `--verbose` adds to the summary."""
    yield from sections.structure_blocks(analysis, most_labels=None)
    yield from sections.bound_sections(analysis)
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
