"""What the terminal and documents say about a check."""

from collections.abc import Iterator, Sequence

from fbtool.bounds.setting import Column
from fbtool.learners.algorithms import LEARNERS
from fbtool.render.check.charts import BAND, check_charts, check_overview
from fbtool.render.check.words import VERDICT_WORDS, headline, is_as_hoped, prediction
from fbtool.render.document import Block, Field, Figure, Paragraph, Table
from fbtool.render.inline import Strong
from fbtool.render.results import NOTHING, columns_played, feedback_note, origin_paragraph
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
    "sweep": "Does the lower bound's rate hold even for a learner tuned to these losses?",
    "forced": "Do the hard losses that prove a lower bound cause as much regret as it claims?",
}
_PROOF = "where it is proved"
_METHOD = say(
    "Each learner played games of several lengths $T$, on several kinds of losses. The kind that "
    "caused the most regret counts. "
    "If its mean regret grows as {}, then its slope is $x$, given here with a {:.0%} interval. "
    "A slope may miss its claim by {}, as rates leave out logarithms. "
    "“Regret ÷ bound” is the largest share of its guarantee that the learner's regret reached. "
    "“Not refuted” is no proof: other losses or longer games could refute a claim.",
    *(Math("T^x", "T^x"), CONFIDENCE, TOLERANCE),
)


def check_blocks(result: CheckResult) -> Iterator[Block]:
    yield Paragraph(Strong(headline(result)))
    if any(one.claim == "control" for one in result.checks):
        yield Paragraph("The count leaves out the control, a false claim that should be refuted.")
    yield Paragraph(_METHOD)
    yield Paragraph(_games_text(result))
    everything = result.checks + result.lower_bounds
    for topic, question in _QUESTIONS.items():
        if checks := [one for one in everything if _topic(one) == topic]:
            yield Paragraph(Strong(question))
            yield _checks_table(checks)
    caption = f"Mean regret on the worst losses tried, ± {BAND} standard errors, and its slope."
    yield Figure("regimes", check_charts(result), caption, check_overview(result))
    yield origin_paragraph(result)


def _topic(one: Check) -> str:
    return one.claim if one.kind == "upper" else one.kind


def _games_text(result: CheckResult) -> str:
    """What the adversaries that were played do, and what their learners saw."""
    checks, settings = result.checks + result.lower_bounds, result.provenance.settings
    columns = columns_played(one.adversary for one in checks)
    cost = settings.get("switching_cost", 1)
    values = {
        Column.SWITCHING: say("$c = {:g}$", cost) + ("" if cost == 1 else " (1 for the control)"),
        Column.MEMORY_1: say("$m = 1$ for memory-1"),
        Column.BOUNDED_MEMORY: say("$m = {:,}$ for bounded-memory", settings.get("memory", 2)),
    }
    used = joined(", ", map(values.get, columns))
    feedback = feedback_note({one.feedback for one in checks})
    return joined(" ", [*adversary_lines(columns), used and say("Here {}.", used), feedback])


def _checks_table(checks: Sequence[Check]) -> Table:
    """A verdict other than the hoped-for one is in bold, with its reason in a footnote."""
    is_forced = checks[0].kind == "forced"
    cells = [(_value_cells if is_forced else _slope_cells)(one) for one in checks]
    footnotes: dict[str, int] = {}
    rows = []
    for one, own in zip(checks, cells, strict=True):
        verdict = VERDICT_WORDS[one.verdict]
        if not is_as_hoped(one):
            number = footnotes.setdefault(one.reason, len(footnotes) + 1)
            verdict = Strong(verdict) + f" ({number})"
        rows.append([one.adversary, *own.values(), verdict])
    notes = [say("({}) {}.", number, capitalised(text)) for text, number in footnotes.items()]
    if names := dict.fromkeys(str(one.learner) for one in checks if _is_judged_by_bound(one)):
        notes.append(
            f"For {' and '.join(names)}, the verdict rests on “regret ÷ bound” alone. Such a "
            "learner uses more of its guarantee in some games than in others, so its slope can be "
            "above the claim while the guarantee holds."
        )
    fed = (f"{c.learner} had {c.feedback} feedback" for c in checks if c.feedback != "oblivious")
    if listing := " and ".join(dict.fromkeys(fed)):
        notes.append(f"In the rows with memory, {listing}.")
    if is_forced:
        played = ", ".join(str(one.learner) for one in checks)
        notes.append(
            f"Row by row, the learners were {played}. Regret is a mean ± one standard error. "
            f"It passes if it is at most {STANDARD_ERRORS} standard errors below the claim."
        )
    titles = ("adversary", *cells[0], "verdict")
    fields = [Field(title, share=0.33 if title == _PROOF else None) for title in titles]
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
        cells["regret ÷ bound"] = share_of_bound(one)
    return cells


def share_of_bound(one: Check) -> str:
    """The largest share of its explicit upper bound that a learner's mean regret reached."""
    shares = [rung.mean / rung.bound for rung in one.ladder if rung.bound]
    return f"{max(shares):.0%}" if shares else NOTHING


def _value_cells(one: Check) -> dict[str, str]:
    numbers = [NOTHING] * 3
    if one.ladder and (top := one.ladder[-1]).bound is not None:
        regret = f"{amount(top.mean, digits=3)}±{amount(top.stderr, digits=2)}"
        numbers = [f"{top.horizon:,}", f"≥ {amount(top.bound, digits=3)}", regret]
    titles = (_PROOF, "rounds", "claim", "regret")
    return dict(zip(titles, (one.bound_source or NOTHING, *numbers), strict=True))
