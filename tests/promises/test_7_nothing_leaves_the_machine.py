"""The browser tests add that no page asks another origin for anything."""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
from django.conf import settings

from tests.support.processes import Installation

# Loaded by every Python process of the server; notes each name looked up and address dialled.
SPY = """
import os, sys
def note(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        target = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open(os.environ["SPY_LOG"], "a") as log:
            print(target, file=log)
sys.addaudithook(note)
"""


def test_a_server_at_work_talks_to_loopback_alone(database, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SPY)
    with Installation(tmp_path) as here:
        here.environment |= {"PYTHONPATH": str(tmp_path), "SPY_LOG": str(tmp_path / "spy.log")}
        served = here.serve("--demo")
        key = re.search(r"agent +(mh_\w+)", served.output)[1]
        assert served.post(key, "memories", {"owner_id": "u1", "content": "Tea."}).is_success
        assert served.post(key, "recall", {"owner_id": "u1", "query": "tea"}).is_success
        assert served.http.get("/api/v1/schema").is_success

        # Native libraries open sockets that Python's hook does not see.
        sockets = [s for process in served.family() for s in process.net_connections("inet")]
        assert any(socket.status == psutil.CONN_LISTEN for socket in sockets)
        assert {end.ip for s in sockets for end in (s.laddr, s.raddr) if end} == {"127.0.0.1"}
    assert set((tmp_path / "spy.log").read_text().split()) == {"127.0.0.1"}


def test_the_model_runtimes_telemetry_is_off(database, tmp_path):
    """With it on, onnxruntime keeps a device id and a queue of events in the home folder."""
    script = (
        "import sys, pathlib; from memories.providers.local_model import *;"
        "LocalModel(DEFAULT_MODEL, pathlib.Path(sys.argv[1])).embed(['text'])"
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    command = [sys.executable, "-c", script, settings.CACHE_DIR]
    subprocess.run(command, env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.rglob("*")) == []


def test_no_template_or_asset_names_another_host():
    files = [f for d in ("templates", "static") for f in (settings.ASSETS_DIR / d).rglob("*.*")]
    hosts = {
        h for file in files for h in re.findall(r"//([\w-]+\.[\w.-]+)", Path(file).read_text())
    }
    assert hosts == {"www.w3.org"}  # the SVG namespace, which is a name and is never fetched
