"""`fbtool simulate` and `fbtool check` on the command line."""

import csv
import json
import re
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from fbtool import sim
from fbtool.cli.console import Activity
from fbtool.cli.main import cli
from fbtool.sim.execution import dispatcher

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
    result = run(f"check {options} --json", graph)
    (check,) = json.loads(result.stdout)["checks"]
    assert result.exit_code == 1
    assert (check["claim"], check["expected"], check["verdict"]) == (
        "table1",
        "2/3",
        "inconsistent",
    )
    assert 0.9 < check["interval"][0] <= check["slope"] <= check["interval"][1]


def test_a_check_reads_well_and_its_control_does_not_fail_it(monkeypatch):
    monkeypatch.setattr(dispatcher, "_TICK_SECONDS", 0.001)  # So that no verdict arrives unseen.
    announced = []
    monkeypatch.setattr(
        Activity, "advance", lambda shown, *_: announced.append(len(shown._notices))
    )
    result = run("check --adversary oblivious --effort 0.05 --jobs 1", FULL)
    lines = result.stdout.splitlines()
    assert result.exit_code == 0
    assert lines[0] == "Of 5 predictions, none was refuted."
    assert re.search("^not refuted +oblivious, upper bound, ", result.stderr, re.MULTILINE)
    assert result.stderr.count("refuted") == 6 and any(0 < count < 6 for count in announced)
    control = next(at for at, line in enumerate(lines) if "false on purpose" in line)
    assert re.match(r"switching +exp3g +≤ 1/2 .* – +refuted", lines[control + 3])
    assert any("┤" in line for line in lines)
    assert any(re.search(r"fbtool manual.* ≥ [\d.]+ +[\d.]+±", line) for line in lines)
    assert max(map(len, lines + result.stderr.splitlines())) <= 80


def test_a_chosen_learner_that_fails_is_blamed_and_the_prediction_is_not():
    result = run("check --adversary switching --learner exp3g --effort 0.05", BANDIT)
    assert result.exit_code == 1
    assert result.stdout.startswith(
        "The claim that exp3g has Table 1's rate is refuted against switching.\n"
    )
    assert "prediction" not in result.stdout


def test_simulate_compares_learners():
    command = "simulate --learner hedge --learner dartboard --adversary switching -T 2e2 --runs 4"
    document = json.loads(run(command + " --json", FULL).stdout)
    hedge, dartboard = document["simulations"]
    assert document["regret"] == hedge["regret"]
    assert set(document["switches"]) == {"mean", "stderr", "values", "quantiles"}
    assert dartboard["switches"]["mean"] < hedge["switches"]["mean"]
    assert re.search(r"(?m)^ *(1|2|1–2) +dartboard ", run(command, FULL).stdout)


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_a_loss_file_sets_the_horizon(suffix, tmp_path):
    path, losses = tmp_path / f"losses{suffix}", np.tile([0.25, 1, 1], (40, 1))
    np.save(path, losses) if suffix == ".npy" else np.savetxt(path, losses, delimiter=",")
    result = run("simulate --learner hedge --rate 100 --runs 1 --json --losses", FULL, path)
    document = json.loads(result.stdout)
    assert document["horizon"] == 40
    assert document["regret"]["mean"] in (0, 0.75)


def test_many_learners_get_ranked_bars_in_80_columns():
    lines = run("simulate --learner all --means 0.1,0.9,... -T 60 --runs 4", BANDIT).stdout.split(
        "\n"
    )
    bars = [found.start(1) for line in lines if (found := re.search(r" –*(o)–* *$", line))]
    assert len(bars) == sum(not sim.why_not(name, np.eye(5)) for name in sim.learner_names())
    assert bars == sorted(bars) and bars[0] < bars[-1]
    assert not any("┤" in line or len(line) > 80 for line in lines)
    assert any(line.startswith("Learners not run:") and "hedge" in line for line in lines)
    text = " ".join(" ".join(lines).split())
    assert "Batches of batched-centred and batched-guarded last one round" in text
    assert "The bound of ucb-n holds only for random losses with these means" in text


def test_batches_of_one_round_are_not_claimed_of_a_whole_sweep():
    result = run("simulate --learner batched-centred --sweep tau=1,10 -T 60 --runs 2", BANDIT)
    assert result.exit_code == 0 and "Batches" not in result.stdout


def test_a_bound_says_whether_it_is_derived_or_vacuous():
    text = run("simulate --learner centred --learner exp3g -T 100 --runs 2", BANDIT).stdout
    centred, exp3g = (re.search(f"  {name}  .*", text)[0] for name in ("centred", "exp3g"))
    assert "(vacuous)" in exp3g and "(vacuous)" not in centred
    assert "are derived here" in " ".join(text.split())


def test_a_sweep_writes_its_figure_table_and_runs(tmp_path):
    plugin = tmp_path / "mine.py"
    plugin.write_text(
        "class My_own:\n"
        "    def __init__(self, game, rng, arm, note): self.arm = arm + len(note)\n"
        "    def act(self): return self.arm\n"
        "    def observe(self, losses): pass\n"
    )
    plot, table, rows = (tmp_path / name for name in ("sweep.svg", "sweep.tex", "runs.csv"))
    command = "simulate --means 1,0,... --sweep T=10,30 --set arm=-2 --runs 2 --rows runs"
    files = ["--plot", plot, "--table", table, "--csv", rows]
    assert run(command, FULL, "--learner", f"{plugin}:My_own,note=ab", *files).exit_code == 0
    found = [
        (row["horizon"], row["regret"]) for row in csv.DictReader(rows.read_text().splitlines())
    ]
    assert found == [("10", "10.0")] * 2 + [("30", "30.0")] * 2
    assert "30 & My\\_own,note=ab & 30 &" in table.read_text()
    assert "My_own,note=ab" in plot.read_text()


def test_one_round_and_one_run_still_print():
    assert "Regret is the learner" in run("simulate -T 1 --runs 1", FULL).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate --learner hedge", "hedge cannot run on this graph: it needs full information"),
        ("simulate --candidates 0,9", "no node 9"),
        ("simulate --means 0.1,2,...", "not 2; give other ends with --range"),
        ("simulate --set eta", "eta is not NAME=VALUE"),
        ("simulate --set eta=1,2", "several make a sweep"),
        ("simulate --sweep T=10,,20", "is not NAME=VALUE"),
        ("simulate --sweep T=10 -T 5", "T is given twice; leave out --horizon"),
        ("simulate --rows runs", "give --csv FILE too"),
        ("simulate --table results.pdf", "ends in .html, .tex or .md"),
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
    options, names = run("simulate --help", BANDIT).stdout.split("Names of learners")
    assert all(f"\n  {name} " in names for name in sim.learner_names())
    # An option that no heading claims would be listed here too.
    assert re.search(r"\nOptions:\n  -h, --help .*\n\nLearners:\n  --learner", options)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("simulate -T 50 --runs 2", 0),
        ("check --adversary switching --learner exp3g --effort 0.25", 1),
    ],
)
def test_the_plot_and_the_table_are_written_even_on_a_refutation(command, status, tmp_path):
    plot, table = tmp_path / "regret.svg", tmp_path / "regret.csv"
    assert run(command, BANDIT, "--plot", plot, "--csv", table).exit_code == status
    assert "<svg" in plot.read_text()
    assert "learner," in table.read_text().splitlines()[0]


@pytest.mark.parametrize("command", ["simulate -T 5", "check --learner hedge"])
def test_notes_on_the_graph_file_are_passed_on(command):
    assert "says undirected" in run(command, "# undirected\n" + BANDIT).stderr


@pytest.mark.parametrize("form", ["bare", "array", "named"])
def test_the_order_of_unnamed_loss_columns_is_told(form, tmp_path):
    path = tmp_path / "losses.npy"
    if form == "array":
        np.save(path, [[0.5, 0.25]])
    else:
        path = path.with_suffix(".csv")
        path.write_text("a,z\n" * (form == "named") + "0.5,0.25\n")
    result = run("simulate --losses", "z z\na a\n", path)
    assert result.exit_code == 0
    assert ("in the order {z, a}" in result.stderr) == (form != "named")


def test_an_unreadable_loss_file_is_not_met_with_an_option_for_the_graph(tmp_path):
    path = tmp_path / "losses.csv"
    path.write_bytes("0.5,0.25,1\n".encode("utf-16-le"))
    message = run("simulate --losses", FULL, path).stderr
    assert "not text in UTF-8; save it so" in message
    assert "--encoding" not in message


PLUG_INS = """
import sys
class Talks:
    def __init__(self, game, rng): print("hello")
    def act(self): return 0
    def observe(self, losses): pass
class Quits(Talks):
    def act(self): sys.exit(1)
class QuitsAtOnce(Talks):
    def __init__(self, game, rng): sys.exit(0)
class Words(Talks):
    memory = 0
    def loss(self, t, actions): return "0.5"
"""


@pytest.fixture
def plug_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(PLUG_INS)


@pytest.mark.usefixtures("plug_ins")
@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--learner mine.py:Quits", "SystemExit: 1 (mine.py, line 8)"),
        ("--learner mine.py:QuitsAtOnce", "SystemExit: 0 (mine.py, line 10)"),
        ("--adversary mine.py:Words", "returned '0.5' in round 1"),
        ("--learner mine.py", "as in mine.py:Name"),
    ],
)
def test_a_faulty_plug_in_is_bad_input(option, message):
    result = run(f"simulate -T 5 --runs 1 {option}", FULL)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.usefixtures("plug_ins")
def test_what_a_plug_in_prints_stays_out_of_the_json():
    result = run("simulate -T 5 --runs 1 --json --learner mine.py:Talks", FULL)
    assert json.loads(result.stdout)["learner"] == "Talks"
    assert "hello" in result.stderr


@pytest.mark.parametrize("records", [[[1]], [[[1] * 4] * 2], [[[None] * 4]], [[[np.inf] * 4]]])
def test_damaged_runs_in_a_results_file_are_refused_and_left(records, tmp_path):
    path, command = tmp_path / "results.json", "simulate -T 1 --runs 2 --results"
    run(command, FULL, path)
    document = json.loads(path.read_text())
    document["finished"][next(iter(document["finished"]))] = records
    path.write_text(damaged := json.dumps(document))
    result = run(command, FULL, path)
    assert (result.exit_code, result.stderr.count("\n"), path.read_text()) == (2, 1, damaged)


def test_negative_regret_is_not_drawn_as_if_it_were_positive(tmp_path):
    # The better action changes once, and a learner that follows it beats both.
    losses = tmp_path / "losses.csv"
    losses.write_text("0,1,1\n" * 50 + "1,0,1\n" * 400 + "0,1,1\n" * 350)
    plugin = tmp_path / "follow.py"
    plugin.write_text(
        "class Follow:\n"
        "    def __init__(self, game, rng): self.best = 2\n"
        "    def act(self): return self.best\n"
        "    def observe(self, losses): self.best = min(losses, key=losses.get)\n"
    )
    text = run(f"simulate --learner {plugin}:Follow --losses {losses} --runs 1", FULL).stdout
    assert "-397" in text and "-400┤" in text


def test_a_parameter_that_the_user_set_is_shown_and_those_of_a_theorem_are_left_out():
    command = ["simulate", "bandit:3", "-T", "200", "--runs", "2"]
    usual, changed = (
        " ".join(CliRunner().invoke(cli, command + more).stdout.split())
        for more in ([], ["--set", "reserve=7"])
    )
    assert "η = " in usual and "reserve" not in usual
    assert "reserve = 7" in changed
