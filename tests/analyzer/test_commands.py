import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

import fbtool
from fbtool.cli.main import cli
from fbtool.examples import example_paths
from fbtool.families import FAMILIES
from fbtool.structure.classes import classify

STAR = "0 0\n0 1\n0 2\n0 3\n0 4\n"


def run(*arguments, edges=None):
    return CliRunner().invoke(cli, list(map(str, arguments)), input=edges, env={"COLUMNS": "80"})


def run_json(*arguments, edges=None):
    return json.loads(run(*arguments, "--json", edges=edges).stdout)


def test_the_fixed_json_keys():
    found = run_json("analyze", "-", "-T", "1e6", edges=STAR)
    expected = {
        "nodes": 5,
        "edges": 5,
        "self_loops": 1,
        "class": "revealing-action",
        "strongly_revealing": False,
        "alpha": {"lower": 4, "upper": 4, "witness": ["1", "2", "3", "4"]},
        "delta": {"lower": 1, "upper": 1, "witness": ["0"]},
        "gamma": {"lower": 1, "upper": 1, "witness": ["0"]},
    }
    assert {key: found[key] for key in expected} == expected
    assert found["table1"]["memory-1"] == {"upper": "3/4", "lower": "2/3"}
    assert found["best_known"]["memory-1"] == {"upper": "2/3", "lower": "2/3"}
    assert {"adversary", "side", "expression", "value", "source"} <= found["bounds"][0].keys()


@pytest.mark.parametrize("horizon", [1, 1234567890, 10**18])
@pytest.mark.parametrize("path", example_paths(), ids=lambda path: path.stem)
def test_the_summary_keeps_to_80_columns_and_leads_with_the_class(path, horizon, monkeypatch):
    monkeypatch.chdir(path.parent)
    lines = run("analyze", path.name, "-T", horizon).stdout.splitlines()
    kind = {
        "trivial": "trivial",
        "unobservable": "not observable",
        "revealing-action": "weakly observable",
        "weakly-observable": "weakly observable",
    }.get(classify(fbtool.read_graph(path).graph).graph_class, "strongly observable")
    assert lines[0].startswith(f"This graph is {kind}")
    assert max(map(cell_len, lines)) <= 80


def test_the_summary_gives_reasons_gaps_and_learners():
    text = " ".join(run("analyze", "-", edges=STAR).stdout.split())
    assert "1 is weakly observable: it has no self-loop, and 2 does not see it." in text
    assert "memory, m = 1 T^(2/3) to T^(3/4) T^(2/3)" in text and "Feng and Loh (2018)" in text
    assert re.search(r"oblivious guarded \S+ \S+ \(centred\)", text)
    assert text.count("derived here") == 1 and "‡" not in text


@pytest.mark.parametrize(
    "options", ["it's.txt", "it's.txt --self-loops --rewards --range 0,5", "cycle:4"]
)
def test_the_line_of_python_makes_the_learner_whose_guarantee_is_shown(
    options, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.txt").write_text(STAR)
    text = run("analyze", *options.split(), "-T", 500).stdout
    names = dict.fromkeys(("loss", "reward"), lambda t, node: 0.5)
    exec("\n".join(line[4:] for line in text.splitlines() if line.startswith("    ")), names)
    shown = float(re.search(r"at most ([\d.,]+) in 500 rounds", text)[1].replace(",", ""))
    assert shown == pytest.approx(names["agent"].guarantee, rel=1e-3)


def test_the_summary_opens_with_the_regret_the_learner_and_why():
    found = run_json("analyze", "-", edges=STAR)
    (upper,) = (b for b in found["bounds"] if b["learner"] == "guarded")
    text = " ".join(run("analyze", "-", edges=STAR).stdout.split())
    total, each = re.search(
        r"Expect regret of at most ([\d,]+) in 1e6 rounds, so at most (\S+) a", text
    ).groups()
    assert upper["value"] <= float(total.replace(",", "")) < 1.001 * upper["value"]
    assert upper["value"] <= float(each) * 1e6 < 1.1 * upper["value"]
    assert "Recommended learner: guarded" in text and "Neither 1 nor 2 shows the loss of 1" in text
    assert not any(symbol in text for symbol in ("β", "δ*", "η"))
    verbose = run("analyze", "-", "-v", edges=STAR).stdout
    assert all(
        symbol in verbose for symbol in ("β", "δ*", "η", "‡", "From published results alone")
    )


def test_the_summary_names_no_learner_that_cannot_run_in_so_few_rounds():
    text = " ".join(run("analyze", "-", "-T", 12, edges=STAR).stdout.split())
    assert re.search(r"m = 1 probing-hedge \S+ [^,]+, m = 2 T is too short none none", text)
    text = " ".join(run("analyze", "-", "-T", 2, edges=STAR).stdout.split())
    assert "No guarantee of guarded covers so few rounds." in text


def test_the_summary_says_from_when_a_better_rate_wins():
    text = run("analyze", "-", "-T", 100, "--switching-cost", 100, edges="a a\na b\n").stdout
    assert "comparison-probing (rate √T) guarantees less from T =" in " ".join(text.split())


def test_verbose_has_every_bound_and_witness():
    text = " ".join(run("analyze", "-", "--verbose", "--what-if", edges=STAR).stdout.split())
    assert all(bound["source"] in text for bound in run_json("analyze", "-", edges=STAR)["bounds"])
    assert "4 is weakly observable" in text and "remove 0 → 3" in text


def test_self_loops_are_never_assumed_and_their_absence_is_pointed_out():
    assert "--self-loops" in run("analyze", "-", edges="a b\nb c\n").stdout
    assert "--self-loops" not in run("analyze", "-", edges=STAR).stdout
    both = run_json("analyze", "-", "--self-loops", "--undirected", edges="a b\nb c\nd\n")
    assert (both["nodes"], both["edges"], both["class"]) == (4, 8, "non-revealing")


def test_generated_and_example_graphs_raise_no_warning_about_self_loops():
    texts = [run("generate", family, 2).stdout for family in FAMILIES]
    texts += [path.read_text("utf-8") for path in example_paths()]
    assert not any("--self-loops" in run("analyze", "-", edges=text).output for text in texts)


def test_markup_and_control_characters_stay_text():
    text = run("analyze", "-", "-v", edges="[/b]\t[/b]\n[/b]\tx\x1b[2Jy\n[/b]\t:smile:\n").stdout
    assert "[/b]" in text and r"x\x1b[2Jy" in text and ":smile:" in text and "\x1b" not in text


def test_subgraphs_checks_and_lists():
    edges = "a a\nb b\nc c\nc a\n"
    found = run_json("subgraphs", "-", "--check", "a, b", edges=edges)
    assert (found["preserves"], found["observers"]) == (True, {"c": "a"})
    refuted = run("subgraphs", "-", "--check", "1,2", edges=STAR).stdout
    assert "0 sees {1, 2}, and no member sees all of them" in " ".join(refuted.split())
    assert run_json("subgraphs", "-", "--limit", 10**20, edges=edges)["complete"]
    listed = run_json("subgraphs", "-", "--limit", 1, edges=edges)
    assert [(part["nodes"], part["class"]) for part in listed["subgraphs"]] == [
        (["a", "b"], "bandit")
    ]
    assert listed["subgraphs"][0]["lower"]["switching"] == "2/3" and not listed["complete"]
    assert run("subgraphs", "-", "--max-size", 2, edges=edges).stdout.count("{") == 3


@pytest.mark.parametrize("family", FAMILIES)
def test_a_generated_graph_reads_back(family):
    size = 2 if family == "apple-tasting" else 7
    assert run_json("analyze", "-", edges=run("generate", family, size).stdout)["nodes"] == size


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "no-such-file.txt"], "no-such-file.txt"),
        (["analyze", "-", "-T", "0"], "from 1 to"),
        (["analyze", "-", "-T", "999999999^99"], "from 1 to"),
        (["analyze", "-", "--switching-cost", "nan"], "switching cost"),
        (["analyze", "-", "--time-limit", "-1"], "time limit"),
        (["subgraphs", "-", "--check", "0,z"], "no node z"),
        (["generate", "full-information", "1e6"], "limit"),
        (["generate", "bandit", "1e12"], "limit"),
        (["generate", "bandit", "3", "-p", "0.5"], "does not apply"),
        (["generate", "wheel", "3"], "loopy-star"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(arguments, message):
    result = run(*arguments, edges=STAR)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_terminal_without_unicode_gets_spelled_letters():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "fbtool", "analyze", "-", "-v"]
    done = subprocess.run(command, input=STAR.encode(), env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"alpha = 4" in done.stdout


def test_a_closed_pipe_ends_quietly():
    command = [sys.executable, "-m", "fbtool", "generate", "full-information", "500"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_mas_is_explained_only_where_it_is_above_alpha():
    assert "mas = 4 is the maximum acyclic subgraph" in run("analyze", "reserve-prices:4").stdout
    assert "mas" not in run("analyze", "bandit:4").stdout
