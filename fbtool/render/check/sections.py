"""What the terminal and documents say about a check."""

from collections.abc import Iterator, Sequence

from fbtool.learners.algorithms import LEARNERS
from fbtool.render.check.charts import check_charts, check_overview
from fbtool.render.check.words import (
    VERDICT_WORDS,
    bound_origin,
    chosen_learner,
    headline,
    is_as_hoped,
    prediction,
)
from fbtool.render.document import Block, Field, Figure, Paragraph, Table
from fbtool.render.inline import Strong
from fbtool.render.results import BAND, NOTHING, origin_paragraph
from fbtool.render.words import adversary_lines
from fbtool.sentences import Math, capitalised, joined, say
from fbtool.sim.checking.verdict import CONFIDENCE, STANDARD_ERRORS, TOLERANCE
from fbtool.sim.results import Check, CheckResult
from fbtool.text import amount

_QUESTIONS = {
    "table1": "Does regret grow no faster than Table 1 of Feng and Loh (2018) says?",
    "recommended": "Do the learners that fbtool recommends keep their guarantees?",
    "best-known": "Does regret grow no faster than the best known rate?",
    "control": "Can this check fail? This claim is false on purpose, and should be refuted.",
    "sweep": "Does regret grow as fast as the lower bound says, however a learner is tuned?",
    "forced": "Do the losses from a lower bound's proof cause the regret that it claims?",
}
_METHOD = say(
    "Each learner played games of several lengths $T$, and the worst of the losses tried counts. "
    "If its mean regret grows as {}, then its slope is $x$, given here with a {:.0%} interval. "
    "Rates leave out logarithms, so a slope may miss its claim by {} and still pass. "
    "“Of bound” is the largest share of its guarantee that the learner's regret reached. "
    "“Not refuted” is no proof: other losses or longer games could refute a claim.",
    *(Math("T^x", "T^x"), CONFIDENCE, TOLERANCE),
)


def check_blocks(result: CheckResult) -> Iterator[Block]:
    yield Paragraph(Strong(headline(result)))
    if any(one.claim == "control" for one in result.checks):
        yield Paragraph("The count leaves out the control, a false claim that should be refuted.")
    yield Paragraph(joined(" ", [_METHOD, _feedback_note(result)]))
    yield Paragraph(joined(" ", adversary_lines()))
    claim = "Table 1's rate" if chosen_learner(result) else "the prediction"
    everything = result.checks + result.lower_bounds
    for topic, question in _QUESTIONS.items():
        if checks := [one for one in everything if _topic(one) == topic]:
            yield Paragraph(Strong(question))
            yield _checks_table(checks, claim)
    caption = f"Mean regret on the worst losses tried, ± {BAND} standard errors, and its slope."
    yield Figure("regimes", check_charts(result), caption, check_overview(result))
    yield origin_paragraph(result)


def _topic(one: Check) -> str:
    return one.claim if one.kind == "upper" else one.kind


def _feedback_note(result: CheckResult) -> str:
    meanings = {
        "counterfactual": "had always been played (counterfactual feedback, as Table 1 assumes)",
        "one-step": "were played in this round alone (one-step feedback)",
    }
    used = {one.feedback for one in result.checks + result.lower_bounds}
    kinds = ", or if it ".join(meaning for name, meaning in meanings.items() if name in used)
    return kinds and f"Against memory, a learner sees what an action would lose if it {kinds}."


def _checks_table(checks: Sequence[Check], claim: str) -> Table:
    """A verdict other than the hoped-for one is in bold, with its reason in a footnote."""
    is_forced = checks[0].kind == "forced"
    cells = [(_value_cells if is_forced else _slope_cells)(one) for one in checks]
    footnotes: dict[str, int] = {}
    rows = []
    for one, own in zip(checks, cells, strict=True):
        verdict = VERDICT_WORDS[one.verdict]
        if not is_as_hoped(one):
            reason = one.reason
            if "the prediction" in reason:
                reason = reason.replace("the prediction", claim)
            number = footnotes.setdefault(reason, len(footnotes) + 1)
            verdict = Strong(verdict) + f" ({number})"
        rows.append([one.adversary, *own.values(), verdict])
    notes = [say("({}) {}.", number, capitalised(text)) for text, number in footnotes.items()]
    if names := dict.fromkeys(str(one.learner) for one in checks if _is_judged_by_bound(one)):
        notes.append(
            f"For {' and '.join(names)}, the verdict rests on “of bound” alone. Such a learner "
            "uses more of its guarantee in some games than in others, so its slope can be above "
            "the claim while the guarantee holds."
        )
    if is_forced:
        notes.append(
            f"Regret is a mean ± one standard error. It passes if it is at most {STANDARD_ERRORS} "
            "standard errors below the claim."
        )
    fields = [Field(title) for title in ("adversary", *cells[0], "verdict")]
    return Table(fields, rows, joined(" ", notes))


def _is_judged_by_bound(one: Check) -> bool:
    learner = LEARNERS.get(one.learner or "")
    has_bound = one.kind == "upper" and any(rung.bound for rung in one.ladder)
    return has_bound and learner is not None and not learner.has_steady_rate


def _slope_cells(one: Check) -> dict[str, str]:
    cells = {"learner": one.learner or NOTHING, "claim": prediction(one), "slope": NOTHING}
    if one.slope is not None and one.interval is not None:
        cells["slope"] = f"{one.slope:.3f}±{max(abs(end - one.slope) for end in one.interval):.3f}"
    if one.kind == "upper":
        shares = [rung.mean / rung.bound for rung in one.ladder if rung.bound]
        cells["of bound"] = f"{max(shares):.0%}" if shares else NOTHING
    return cells


def _value_cells(one: Check) -> dict[str, str]:
    numbers = [NOTHING] * 3
    if one.ladder and (top := one.ladder[-1]).bound is not None:
        regret = f"{amount(top.mean, digits=3)}±{amount(top.stderr, digits=2)}"
        numbers = [f"{top.horizon:,}", f"≥ {amount(top.bound, digits=3)}", regret]
    titles = ("lower bound", "rounds", "claim", "regret")
    return dict(zip(titles, (bound_origin(one), *numbers), strict=True))
