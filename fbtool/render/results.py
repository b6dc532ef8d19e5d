"""What the views of a simulation and of a check share."""

from collections.abc import Collection, Iterable, Mapping

from fbtool.bounds.setting import Column
from fbtool.display import Record
from fbtool.json_form import flattened
from fbtool.render.as_json import Document
from fbtool.render.document import Paragraph
from fbtool.render.inline import Muted, Strong
from fbtool.sentences import joined
from fbtool.sim.results import CheckResult, Provenance, SimulationResult, Value
from fbtool.text import counted

NOTHING = "–"


def titled(title: str, result: SimulationResult | CheckResult) -> str:
    return title if result.complete else f"{title} (unfinished)"


def provenance_document(provenance: Provenance) -> Document:
    size = {"nodes": provenance.graph.node_count, "edges": provenance.graph.edge_count}
    return size | flattened(provenance, without=["graph"])


def origin_record(result: SimulationResult | CheckResult, swept: Record) -> Record:
    """The columns that end each row. A `swept` memory or cost stands in place of the setting's."""
    provenance, settings = result.provenance, result.provenance.settings
    return {
        **{name: swept.get(name, settings.get(name)) for name in ("memory", "switching_cost")},
        "seed": provenance.seed,
        "complete": result.complete,
        "fbtool": provenance.versions.get("fbtool"),
    }


def _reuse_notes(provenance: Provenance) -> list[str]:
    """Sentences that say how much of a result was read from a results file."""
    notes = []
    if provenance.reused_runs:
        notes.append(f"Taken from the results file: {counted(provenance.reused_runs, 'run')}.")
    if provenance.replayed_runs:
        again = counted(provenance.replayed_runs, "run")
        notes.append(f"As a test, fbtool played {again} again and got the same numbers.")
    for versions in provenance.later_versions:
        changed = [pair for pair in versions.items() if pair not in provenance.versions.items()]
        listing = ", ".join(f"{name} {version}" for name, version in changed)
        notes.append(f"Some runs were added later, with {listing}.")
    return notes


def columns_played(adversaries: Iterable[str]) -> list[Column]:
    """Those of the adversaries that are Table 1's, and not the reacting one or a plug-in."""
    names = set(adversaries)
    return [column for column in Column if column in names]


def feedback_note(kinds: Collection[str]) -> str:
    """What these kinds of feedback mean; empty if no adversary had memory."""
    meanings = {
        "counterfactual": "With counterfactual feedback, which Table 1's upper bounds assume, the "
        "loss shown for an action is what it would lose now had it been played in every round.",
        "one-step": "With one-step feedback, the loss shown for an action is what it would lose "
        "now after the learner's real past actions.",
    }
    return " ".join(meaning for kind, meaning in meanings.items() if kind in kinds)


def origin_paragraph(result: SimulationResult | CheckResult) -> Paragraph:
    origin = result.provenance
    effort = f"effort {origin.settings['effort']:g} and " if "effort" in origin.settings else ""
    versions = ", ".join(f"{name} {version}" for name, version in origin.versions.items())
    warning = "" if result.complete else "This is part of a run that goes on or was stopped early."
    played = f"Graph: {origin.graph}. Played with {effort}seed {origin.seed}; {versions}."
    line = Muted(" ".join([played, *_reuse_notes(origin)]))
    return Paragraph(joined(" ", [Strong(warning), line]))


def listed(parameters: Mapping[str, Value]) -> str:
    return " ".join(f"{name}={value}" for name, value in parameters.items())
