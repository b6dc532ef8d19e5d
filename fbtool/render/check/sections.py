"""What documents say about a check."""

from collections.abc import Iterator, Sequence

from fbtool.render.check.charts import check_charts
from fbtool.render.check.words import (
    NO_PROOF,
    VERDICT_WORDS,
    headline,
    is_as_hoped,
    prediction,
    slope_text,
)
from fbtool.render.document import Block, Field, Figure, Paragraph, Table
from fbtool.render.inline import Strong, Text
from fbtool.render.results import (
    BAND,
    NOTHING,
    origin_paragraph,
)
from fbtool.sentences import capitalised, joined, say
from fbtool.sim.checking.verdict import CONFIDENCE, TOLERANCE
from fbtool.sim.results import Check, CheckResult

_CLAIMS = {"table1": "Table 1", "best-known": "best known"}


def check_blocks(result: CheckResult) -> Iterator[Block]:
    yield Paragraph(Strong(headline(result)))
    notes = [
        f"Rates hide logarithms, so a slope may miss its claim by {TOLERANCE} and still pass.",
        NO_PROOF,
    ]
    if any(one.claim == "control" for one in result.checks):
        notes.append("The control is false on purpose, and should be refuted.")
    helped = {str(one.learner) for one in result.checks if one.feedback == "counterfactual"}
    notes += [f"With memory, {name} has counterfactual feedback." for name in sorted(helped)]
    yield _checks_table("upper bound", result.checks, notes)
    if result.lower_bounds:
        lead = "A lower bound is held against the best of many tunings of the learner."
        yield _checks_table("lower bound", result.lower_bounds, [lead])
    caption = f"Mean regret on the worst instance tried, ± {BAND} standard errors, and its slope."
    yield Figure("regimes", check_charts(result), caption)
    yield origin_paragraph(result)


def _checks_table(title: str, checks: Sequence[Check], notes: list[str]) -> Table:
    """A verdict other than the hoped-for one is in bold, with its reason in a footnote."""
    footnotes: dict[str, int] = {}
    rows = []
    for one in checks:
        verdict: Text = VERDICT_WORDS[one.verdict]
        if not is_as_hoped(one):
            number = footnotes.setdefault(one.reason, len(footnotes) + 1)
            verdict = (Strong(VERDICT_WORDS[one.verdict]), f" ({number})")
        claim = f"{_CLAIMS.get(one.claim, one.claim)}: slope {prediction(one)}"
        if one.kind == "forced":
            claim = one.bound_source or "an explicit bound"
        rows.append([one.adversary, claim, one.learner or NOTHING, slope_text(one), verdict])
    fields = [Field("adversary"), Field(title, share=0.23), Field("learner")]
    fields += [Field(f"slope, {CONFIDENCE:.0%} interval"), Field("verdict")]
    reasons = [say("({}) {}.", number, capitalised(text)) for text, number in footnotes.items()]
    return Table(fields, rows, joined(" ", notes + reasons))
