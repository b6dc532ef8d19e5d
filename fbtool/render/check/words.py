"""Phrases about a check that the terminal, the app and the documents share."""

from collections.abc import Sequence
from textwrap import shorten

from fbtool.sim.results import Check, CheckResult

VERDICT_WORDS = {
    "consistent": "not refuted",
    "inconsistent": "refuted",
    "inconclusive": "undecided",
}


def prediction(check: Check) -> str:
    return f"{'≤' if check.side == 'upper' else '≥'} {check.expected}"


def is_as_hoped(check: Check) -> bool:
    """A control is false on purpose, so it should come out inconsistent."""
    return check.verdict == ("inconsistent" if check.claim == "control" else "consistent")


def headline(result: CheckResult) -> str:
    """One sentence on whether any prediction was refuted, or on how a chosen learner did."""
    if result.checks and result.provenance.settings.get("learner"):
        return _learner_headline(result.checks)
    everything = result.checks + result.lower_bounds
    verdicts = [one.verdict for one in everything if one.claim != "control"]
    total = len(verdicts)
    held, refuted = verdicts.count("consistent"), verdicts.count("inconsistent")
    if not total:
        return "No prediction has a verdict yet."
    if result.complete and total == 1:
        text = f"The prediction {'was' if held or refuted else 'is'} {VERDICT_WORDS[verdicts[0]]}"
    else:
        parts = [f"{refuted or 'none'} {'were' if refuted > 1 else 'was'} refuted"]
        if undecided := total - held - refuted:
            parts.append(f"{undecided} stayed undecided")
        so_far = "" if result.complete else " judged so far"
        text = f"Of {total} prediction{'s' * (total > 1)}{so_far}, {_listed(parts)}"
    if any(one.claim == "control" and not is_as_hoped(one) for one in everything):
        text += ", but the check failed to refute its false control"
    return f"{text}."


def _learner_headline(checks: Sequence[Check]) -> str:
    """Table 1 says what some learner can do, so a miss is the learner's and not the table's."""
    clauses = [
        f"{VERDICT_WORDS[verdict]} against {_listed(adversaries)}"
        for verdict in ("inconsistent", "consistent", "inconclusive")
        if (adversaries := [one.adversary for one in checks if one.verdict == verdict])
    ]
    return f"The claim that {checks[0].learner} has Table 1's rate is {'; '.join(clauses)}."


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def subject(check: Check) -> str:
    """Which claim this is, in a few words."""
    if check.kind == "forced":
        proof = str(check.bound_source).split("a lower bound from ")[-1]
        return shorten(f"{check.adversary}, lower bound: {proof}", 66, placeholder="…")
    claims = {"control": "control (false on purpose)", "recommended": "recommended learner"}
    what = claims.get(check.claim, f"{check.side} bound")
    return ", ".join(filter(None, (check.adversary, what, check.learner)))
