"""`analyze` in the user's units: every regret scales with the range, and so does the cost."""

import json

import pytest
from click.testing import CliRunner

import fbtool
from fbtool import sim
from fbtool.bounds.setting import Column
from fbtool.cli.main import cli

OWN = {"rewards": True, "value_range": (-24, 40), "switching_cost": 128}


@pytest.mark.parametrize("family", ["bandit", "cycle"])
def test_every_bound_is_the_unit_games_times_the_width(family):
    graph = fbtool.generate(family, 3)
    own, unit = fbtool.analyze(graph, **OWN), fbtool.analyze(graph, switching_cost=2)
    assert len(own.bounds) == len(unit.bounds) > 10
    for ours, theirs in zip(own.bounds, unit.bounds, strict=True):
        assert ours.value == (theirs.value and 64 * theirs.value)
        assert (ours.vacuous, ours.certificate) == (theirs.vacuous, theirs.certificate)


@pytest.mark.parametrize("column", [Column.OBLIVIOUS, Column.SWITCHING])
def test_the_agent_and_the_simulator_take_an_analysis_units(column):
    analysis = fbtool.analyze(fbtool.generate("cycle", 3), horizon=500, **OWN)
    promised = analysis.bounds.recommended(column).value
    result = sim.simulate(analysis, adversary=column, means=[-20, 0, 30], runs=1)
    assert fbtool.learner(analysis, adversary=column).guarantee == pytest.approx(promised)
    assert result.simulations[0].bound == pytest.approx(promised)
    assert result.simulations[0].plays["2"] > 250


def test_the_command_line_reports_in_those_units():
    def run(*options):
        return CliRunner().invoke(cli, ["analyze", "-", *options], input="a a\nb b\n").stdout

    own, unit = (json.loads(run("--json", *more)) for more in (["--range", "0,360"], []))
    assert own["regret"]["oblivious"]["upper"] == 360 * unit["regret"]["oblivious"]["upper"]
    assert "360" in run("--rewards", "--range", "0,360")
