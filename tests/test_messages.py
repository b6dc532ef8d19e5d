"""What the commands say on standard error while they work, and when they are done."""

import time

from click.testing import CliRunner

from fbtool.cli import console
from fbtool.cli.main import cli


def test_progress_away_from_a_terminal_never_repeats_a_line(monkeypatch, capsys):
    monkeypatch.setattr(console, "_LOG_EVERY_SECONDS", 0.001)
    with console.activity("Checking") as shown:
        for fraction in (0, 0.004, 0.31, 0.35):
            shown.advance(fraction)
            time.sleep(0.03)
    lines = capsys.readouterr().err.splitlines()
    assert lines and len(set(lines)) == len(lines)
    assert set(lines) <= {"Checking…", "Checking: 30% done"}


def test_a_report_says_where_it_went(tmp_path):
    path = str(tmp_path / "table.md")
    done = CliRunner().invoke(cli, ["report", "bandit:2", "--only", "table", "-o", path])
    assert (done.stdout, done.stderr) == ("", f"Wrote {path}.\n")


def test_a_refused_parameter_is_named_once():
    for setting, words in ("centre=9", "the centre is"), ("eta=-1", "the learning rate eta is"):
        done = CliRunner().invoke(cli, ["simulate", "bandit:2", "--set", setting])
        assert done.stderr.startswith(f"fbtool: {words} from ")
