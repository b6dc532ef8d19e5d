"""The manual's web service, run on the loopback with overlapping requests and a restart."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest

import fbtool

ROOT = Path(__file__).parents[2]
LOSSES = {"deliver": 0.2, "block": 0.8}


@contextlib.contextmanager
def running(folder):
    command = [sys.executable, "service.py", "0"]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            port = int(server.stdout.readline().split()[-1])

            def post(path, **request):
                with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=60)) as link:
                    link.request("POST", path, json.dumps(request))
                    reply = link.getresponse()
                    return reply.status, json.load(reply)

            yield post
        finally:
            server.terminate()
    assert server.returncode == 0


def report(post, decision):
    return post("/observe", id=decision["id"], losses={n: LOSSES[n] for n in decision["sees"]})


@pytest.mark.skipif(sys.platform == "win32", reason="there, `terminate` runs no handler")
def test_the_manuals_service_survives_a_restart_with_decisions_pending(tmp_path):
    page = (ROOT / "docs" / "service.md").read_text(encoding="utf-8")
    (tmp_path / "service.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    shutil.copytree(ROOT / "graphs", tmp_path / "graphs")
    with running(tmp_path) as post, ThreadPoolExecutor(4) as pool:
        answered = pool.map(lambda _: report(post, post("/decide")[1])[0], range(40))
        assert set(answered) == {200}
        waiting = [post("/decide")[1] for _ in range(50)]
    with running(tmp_path) as post:
        statuses = [report(post, decision)[0] for decision in reversed(waiting)]
        assert statuses == [200] * 48 + [400] * 2
        assert "already observed" in report(post, waiting[-1])[1]["error"]
        assert post("/decide")[1]["id"] == 91
    agent = fbtool.load_learner(tmp_path / "agent.json")
    assert (agent.rounds, agent.dropped, len(agent.pending)) == (88, 2, 1)
    assert fbtool.evaluate(agent.graph, tmp_path / "decisions.csv").decisions == 90
