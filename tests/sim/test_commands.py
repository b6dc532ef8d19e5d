"""`fbtool simulate` and `fbtool check` on the command line."""

import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from fbtool import sim
from fbtool.cli.experiment_options import LEARNER_HELP
from fbtool.cli.main import cli

BANDIT = "".join(f"{i} {i}\n" for i in range(5))
FULL = "".join(f"{i} {j}\n" for i in range(3) for j in range(3))


def run(command, graph, *more):
    name, *options = command.split()
    return CliRunner().invoke(cli, [name, "-", *options, *map(str, more)], graph)


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (BANDIT, "--adversary switching --learner exp3g"),
        (FULL, "--adversary memory-1 --learner batched-exp3g --feedback one-step"),
    ],
)
def test_false_claims_are_refuted_with_status_1(graph, options):
    result = run(f"check {options} --effort 0.25 --json", graph)
    (check,) = json.loads(result.stdout)["checks"]
    assert result.exit_code == 1
    assert (check["claim"], check["expected"], check["verdict"]) == (
        "table1",
        "2/3",
        "inconsistent",
    )
    assert 0.9 < check["interval"][0] <= check["slope"] <= check["interval"][1]


def test_a_check_reads_well_and_its_control_does_not_fail_it():
    result = run("check --adversary oblivious --effort 0.05", FULL)
    lines = result.stdout.splitlines()
    assert result.exit_code == 0
    assert lines[-1] == "Nothing refuted: 3 consistent. Seed 0."
    assert any("≤ 1/2!" in line and "inconsistent" in line for line in lines)
    assert any("┤" in line for line in lines)
    assert max(map(len, lines)) <= 80


def test_simulate_compares_learners():
    command = "simulate --learner hedge --learner dartboard --adversary switching -T 2e2 --runs 4"
    document = json.loads(run(command + " --json", FULL).stdout)
    hedge, dartboard = document["simulations"]
    assert document["regret"] == hedge["regret"]
    assert set(document["switches"]) == {"mean", "stderr"}
    assert dartboard["switches"]["mean"] < hedge["switches"]["mean"]
    assert "b dartboard" in run(command, FULL).stdout


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_a_loss_file_sets_the_horizon(suffix, tmp_path):
    path, losses = tmp_path / f"losses{suffix}", np.tile([0.25, 1, 1], (40, 1))
    np.save(path, losses) if suffix == ".npy" else np.savetxt(path, losses, delimiter=",")
    result = run("simulate --learner hedge --rate 100 --runs 1 --json --losses", FULL, path)
    document = json.loads(result.stdout)
    assert document["horizon"] == 40
    assert document["regret"]["mean"] in (0, 0.75)


def test_one_round_and_one_run_still_print():
    assert "policy regret" in run("simulate -T 1 --runs 1", FULL).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate --learner hedge", "hedge cannot run on this graph: it needs full information"),
        ("simulate --candidates 0,9", "no node 9"),
        ("check --effort 0", "effort"),
        ("simulate --scheduler bogus://unused", "no Dask scheduler at bogus://unused"),
        ("check --scheduler inproc://unused --jobs 2", "--jobs is for this machine"),
    ],
)
def test_bad_input_is_one_line_and_status_2(command, message):
    result = run(command, BANDIT)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_cluster_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "fbtool[cluster]" in run("simulate --scheduler inproc://unused", BANDIT).stderr


def test_the_help_names_every_learner():
    assert all(name in LEARNER_HELP for name in sim.learner_names())
