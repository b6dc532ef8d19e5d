"""What the views of a simulation and of a check share."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from fbtool.render.as_json import Document
from fbtool.render.document import Paragraph
from fbtool.render.inline import Muted, Strong
from fbtool.render.pictures.chart import Point, Series
from fbtool.sim.results import CheckResult, Provenance, SimulationResult, Value
from fbtool.text import counted

NOTHING = "–"
Measured = tuple[float, float, float | None]
"""A round or a horizon, the mean regret there, and its standard error."""
BAND = 2
"""A band reaches so many standard errors to either side of the mean."""


def measured_series(
    curve: Sequence[Measured], label: str, colour: str, marker: int | None, logarithmic: bool
) -> Series:
    # A logarithmic axis has no 0, so a band that reaches it ends a little under the whole curve.
    floor = min((mean for _, mean, _ in curve), default=0) / 3 if logarithmic else float("-inf")
    band = [
        (x, max(mean - BAND * error, floor), mean + BAND * error)
        for x, mean, error in curve
        if error is not None
    ]
    return Series([(x, mean) for x, mean, _ in curve], label, colour, marker=marker, band=band)


def guide(curve: Sequence[Measured], exponent: Fraction, overhang: float = 1) -> list[Point]:
    """A power law through the last point. It can stick out, to show behind a curve that fits it."""
    if not curve or curve[-1][1] <= 0:
        return []
    last, height, _ = curve[-1]
    xs = sorted({curve[0][0] / overhang, *(x for x, _, _ in curve), last * overhang})
    return [(x, height * (x / last) ** float(exponent)) for x in xs]


def titled(title: str, result: SimulationResult | CheckResult) -> str:
    return title if result.complete else f"{title} (unfinished)"


def provenance_document(provenance: Provenance) -> Document:
    return {
        "nodes": provenance.graph.node_count,
        "edges": provenance.graph.edge_count,
        "settings": dict(provenance.settings),
        "seed": provenance.seed,
        "versions": dict(provenance.versions),
        "later_versions": [dict(versions) for versions in provenance.later_versions],
        "reused_runs": provenance.reused_runs,
        "replayed_runs": provenance.replayed_runs,
    }


def reuse_notes(provenance: Provenance) -> list[str]:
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


def origin_paragraph(result: SimulationResult | CheckResult) -> Paragraph:
    origin = result.provenance
    # A simulation names its one adversary elsewhere.
    names = ("memory", "switching_cost", "effort") if isinstance(result, CheckResult) else ()
    named = [name for name in names if name in origin.settings]
    settings = "".join(f"{name.replace('_', ' ')} {origin.settings[name]:g}, " for name in named)
    versions = ", ".join(f"{name} {version}" for name, version in origin.versions.items())
    warning = "" if result.complete else "The run was stopped early, so this is only part of it. "
    reuse = "".join(f" {note}" for note in reuse_notes(origin))
    line = Muted(
        f"Graph: {origin.graph}. Played with {settings}seed {origin.seed}; {versions}.{reuse}"
    )
    return Paragraph(Strong(warning) + line)


def listed(parameters: Mapping[str, Value]) -> str:
    return " ".join(f"{name}={value}" for name, value in parameters.items())
