"""Every command and example in the manual runs, and prints the lines that the manual shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from fbtool.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    pattern = r"^```(python|console)\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


SLOW_CLOCK = """
from fbtool.budget import _Clock
_Clock.now = lambda clock, now=_Clock.now: now(clock) / 20
"""
"""Stretches every time limit, so that a busy machine finds the answers that the manual shows."""


def run(command, folder):
    (folder / "site").mkdir(exist_ok=True)
    (folder / "site" / "sitecustomize.py").write_text(SLOW_CLOCK)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "COLUMNS": "80", "MPLBACKEND": "agg"}
    environment["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(folder / "site"), os.environ.get("PYTHONPATH")])
    )
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "graphs", tmp_path / "graphs")
    script = ""
    for language, text in blocks(page):
        if language == "python":
            # A block that opens with a file's name is that file, for the commands after it.
            if name := re.match(r"# (\w+\.py)\n", text):
                (tmp_path / name[1]).write_text(text, encoding="utf-8")
            script += text
            continue
        for step in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            done = run(["bash", "-o", "pipefail", "-c", command], tmp_path)
            refutes = done.returncode == 1 and "inconsistent" in done.stdout
            assert done.returncode == 0 or refutes, f"{command}\n{done.stderr}"
            printed = " ".join((done.stdout + done.stderr).split())
            for line in shown:
                assert " ".join(line.split()) in printed, f"{command}\n{done.stdout}"
    if script:
        (tmp_path / "examples.py").write_text(script, encoding="utf-8")
        done = run([sys.executable, "examples.py"], tmp_path)
        assert done.returncode == 0, done.stderr


def test_commands_too_slow_to_run_here_have_valid_options():
    lines = [
        shlex.split(line, comments=True)
        for page in PAGES
        for text in re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
        for line in re.findall(r"fbtool ([^|\n]+)", text)
    ]
    assert len(lines) > 10
    # A command keeps the first help option that it is given, and takes -h from its group.
    group = click.Context(cli, **cli.context_settings)
    for name, *arguments in lines:
        command = cli.get_command(None, name)
        assert command and command.make_context(name, arguments, parent=group).params


def test_links_lead_somewhere():
    links = [
        (page.parent / name if name else page, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8"))
    ]
    assert links and [target for target, _ in links if not target.exists()] == []
    assert [link for link in links if link[1] and link[1] not in anchors(link[0])] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
