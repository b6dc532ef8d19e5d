"""Files that a release wrote open whole in every later one. Add to `stored/`; never edit it."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from fbtool.cli.console import show
from fbtool.render.simulation.data import simulation_document
from fbtool.render.simulation.sections import simulation_blocks
from fbtool.sim import load_results


def without_additions(opened, stored):
    """What was opened, less the fields that later releases added."""
    if isinstance(stored, dict):
        return {key: without_additions(opened[key], item) for key, item in stored.items()}
    if isinstance(stored, list):
        return [without_additions(*pair) for pair in zip(opened, stored, strict=True)]
    return opened


@pytest.mark.parametrize("name", ["simulation-v1.json", "check-v1.json", "sweep-0.2.0.json"])
def test_a_stored_result_opens_whole(name):
    path = Path(__file__).parent / "stored" / name
    stored, result = json.loads(path.read_text()), load_results(path)
    opened = json.loads(json.dumps(asdict(replace(result, provenance=None)), default=str))
    assert without_additions(opened, stored["result"]) == stored["result"]
    assert list(result.provenance.graph.edges()) == [("deliver", "deliver"), ("deliver", "block")]
    assert result.provenance.settings == stored["settings"]


def test_a_stored_sweep_keeps_its_units_runs_and_ranks(capsys):
    result = load_results(Path(__file__).parent / "stored" / "sweep-0.2.0.json")
    rows = result.to_records("final")
    lineup = [
        ("exp3g", 0.25),
        ("exp3g", 0.5),
        ("constant,action=block", None),
        ("lazy-exploration", None),
    ]
    assert [(row["horizon"], row["label"], row["sweep_g"]) for row in rows] == [
        (horizon, *entrant) for horizon in (4, 8) for entrant in lineup
    ]
    assert all(row["rank_best"] and row["switching_cost"] == 5 for row in rows)
    assert len(result.to_records("runs")) == 3 * len(rows)
    show(simulation_blocks(result))
    assert "the reward that the learner lost" in capsys.readouterr().out


def test_a_simulation_without_quantiles_or_plays_still_shows(capsys):
    result = load_results(Path(__file__).parent / "stored" / "simulation-v1.json")
    first = result.simulations[0]
    show(simulation_blocks(result))
    assert first.learner in capsys.readouterr().out and first.learner in result._repr_html_()
    assert simulation_document(result)["regret"]["mean"] == first.regret.means[-1]
    assert result.to_records("final")[0]["regret_q50"] is None
    assert result.to_records("runs") == result.to_records("plays") == []


def test_a_stored_result_keeps_the_probabilities_of_its_graph():
    path = Path(__file__).parent / "stored" / "uncertain-v2.json"
    stored, result = json.loads(path.read_text()), load_results(path)
    opened = json.loads(json.dumps(asdict(replace(result, provenance=None)), default=str))
    assert stored["version"] == 2
    assert without_additions(opened, stored["result"]) == stored["result"]
    assert result.provenance.graph.probabilities.tolist() == [0.05, 0.5, 1, 0.2, 0.3]
