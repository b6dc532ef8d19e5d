import csv
import io
import json
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import fbtool
import fbtool.sim
from fbtool.cli.main import cli
from fbtool.cli.output_options import output_options
from fresh_process import modules_loaded_by

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bandit.csv").write_text("a,a\nb,b\n")
    Path("=cycle.txt").write_text("a b\nb c\nc a\n")
    return tmp_path


def run(*arguments, edges=None):
    return CliRunner().invoke(cli, arguments, input=edges, env={"COLUMNS": "80"})


@pytest.mark.parametrize(
    ("name", "more", "start"),
    [
        ("r.HTML", [], b"<!DOCTYPE html>"),
        ("r.tex", [], b"\\documentclass"),
        ("r.md", [], b"# Learning on"),
        ("r.md", ["--only", "table"], b"| adversary"),
        ("r.tex", ["--only", "drawing"], b"% Needs \\usepackage{graphicx}"),
        ("r.pdf", ["--only", "drawing"], b"%PDF"),
    ],
)
def test_report_writes_what_the_name_says(name, more, start):
    assert run("report", "-", "-o", name, *more, edges="a a\na b\n").exit_code == 0
    assert Path(name).read_bytes().startswith(start)


def test_report_gives_the_plans_for_the_prices_and_the_budget():
    Path("prices.txt").write_text("a b 12\nb a 30\n")
    options = ("--costs", "prices.txt", "--budget", "50")
    assert run("report", "-", "-o", "r.md", *options, edges="a a\nb b\n").exit_code == 0
    section = Path("r.md").read_text().partition("## Observations worth buying")[2]
    assert "full information (cost 42)" in section and "budget 50 (cost 42)" in section


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report absent -o r.pdf", ".html, .tex or .md"),
        ("report absent -o nowhere/r.md", "no folder nowhere"),
        ("report absent -o r.md/", "names a folder"),
        ("report absent -o r.md --seed 1", "--seed goes with --check"),
        ("report absent -o r.md --check --only table", "whole report"),
        ("report absent -o r.md --budget 1 --only table", "--budget goes with a whole report"),
        ("report absent -o r.md", "absent"),
        ("compare bandit.csv absent -o c.csv", "absent"),
        ("compare bandit.csv -o ./bandit.csv", "uses that file"),
        ("compare bandit.csv --csv --json", "choose one"),
        ("compare - -", "once"),
    ],
)
def test_a_bad_request_gets_one_line_and_writes_nothing(folder, line, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run(*line.split())
    assert result.exit_code == 2 and message in result.stderr and result.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_refuting_check_is_reported_and_sets_the_exit_status(checked, monkeypatch):
    def refuting(analysis, seed, **_):
        origin = replace(checked.provenance, graph=analysis.graph, seed=seed)
        wrong = replace(checked.checks[0], verdict="inconsistent")
        return replace(checked, checks=(wrong,), provenance=origin)

    monkeypatch.setattr(fbtool.sim, "check", refuting)
    assert run("report", "bandit.csv", "-o", "r.tex", "--check", "--seed", "5").exit_code == 1
    source = Path("r.tex").read_text("utf-8")
    assert r"\boldmath refuted}" in source and "seed 5" in source and r"\begin{axis}" in source


def test_report_runs_a_real_check():
    assert run("report", "-", "-o", "r.tex", "--check", edges="a a\n").exit_code == 0
    assert Path("r.tex").read_text("utf-8").count("& not refuted") == 4


def test_compare_agrees_with_analyze_in_every_format():
    names = ["bandit.csv", "=cycle.txt"]
    alone = [json.loads(run("analyze", name, "--json", "-T", "1e4").stdout) for name in names]
    together = json.loads(run("compare", *names, "--json", "-T", "1e4").stdout)["graphs"]
    assert [one.pop("graph") for one in together] == names and together == alone

    printed = run("compare", *names, "--csv").stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    columns = ("graph", "class", "delta_upper", "switching_table1_upper")
    assert [rows[1][name] for name in columns] == ["'=cycle.txt", "weakly-observable", "3", "0.75"]
    for name in ("c.csv", "c.md"):
        run("compare", *names, "-o", name)
    assert Path("c.csv").read_text("utf-8") == printed
    assert r"| bandit.csv | bandit | 2 | 2 | 0 | $\sqrt{T}$ |" in Path("c.md").read_text("utf-8")
    line = run("compare", *names).stdout.splitlines()[1]
    assert line.split() == ["bandit.csv", "bandit", "2", "2", "0", "√T", "T^(2/3)", "T^(2/3)"]


def test_compare_tells_files_of_one_name_apart():
    Path("new").mkdir()
    shutil.copy("bandit.csv", "new")
    found = json.loads(run("compare", "bandit.csv", "new/bandit.csv", "--json").stdout)
    assert [one["graph"] for one in found["graphs"]] == ["bandit.csv", "new/bandit.csv"]


def test_output_files_are_refused_before_the_run(simulated):
    runs = []

    @click.command()
    @click.argument("graph")
    @output_options
    def command(graph, outputs):
        runs.append(graph)
        outputs.write(simulated)

    for bad in ("--plot p.jpg", "--csv no/r.csv", "--csv bandit.csv", "--csv p.svg --plot p.svg"):
        error = CliRunner().invoke(command, f"bandit.csv {bad}").exception
        assert isinstance(error, fbtool.FbtoolError) and not runs
    assert CliRunner().invoke(command, "bandit.csv --plot p.svg --csv r.csv").exit_code == 0
    assert Path("r.csv").read_text().startswith("learner,round,regret,") and Path("p.svg").exists()


def test_a_small_report_loads_no_compiler_and_no_networkx():
    loaded = modules_loaded_by(
        "from fbtool.cli.main import cli\n"
        "cli(['report', 'bandit.csv', '-o', 'r.html'], standalone_mode=False)"
    )
    assert "sympy" in loaded and not {"numba", "networkx"} & loaded


def measure_table1(*arguments):
    """Run a copy of the script, and return its exit status and its table of the 24 cells."""
    Path("images").mkdir()
    for name in ("measure_table1.py", "table1-measured.md"):
        shutil.copy(DOCS / name, name)
    script = runpy.run_path("measure_table1.py")
    for row, family in script["FAMILIES"].items():
        assert fbtool.analyze(fbtool.generate(family, script["ACTIONS"])).graph_class == row
    status = CliRunner().invoke(script["main"], arguments, catch_exceptions=False).exit_code
    page = Path("table1-measured.md").read_text("utf-8")
    assert page.count("## This run") == 1 and Path("images/table1-measured.svg").exists()
    section = page.split("## The paper's learners")[1].split("##")[0]
    return status, [line for line in section.splitlines() if line.startswith("|")][2:]


def test_measuring_table_1_rewrites_its_page(checked, monkeypatch):
    monkeypatch.setattr(fbtool.sim, "check", lambda *_, **__: checked)
    status, rows = measure_table1()
    assert status == 0 and len(rows) == 24 and all("| 2/3 | 0.700 " in row for row in rows)


@pytest.mark.slow
def test_no_cell_of_table_1_is_refuted():
    status, rows = measure_table1("--effort", "0.1")
    assert status == 0 and len(rows) == 24
