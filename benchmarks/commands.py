"""Each command's time as a process of its own, in an organization that `pages.fill` filled."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.test import override_settings

from audit.actors import Actor
from audit.signing import public_key
from benchmarks.crowd import Filled
from benchmarks.pages import BIG
from benchmarks.systems import web_server
from memories.models import Organization
from memoryhub import cli
from review.models import Channel, Webhook
from review.outbound.webhooks.models import WebhookDelivery
from tests.support.processes import COMMAND, free_port
from tests.support.things import Things, unique
from tests.support.transfer import sheet

QUICK = [
    *("--help", "migrate", "doctor", "fetch", "embed", "org create {new}", "org list"),
    *("member create {org} --role reviewer {new}@example.com", "member list {org}"),
    *("member link {org} {new}@example.com", "member remove {org} {new}@example.com"),
    *("key create {org} --role agent", "key list {org}"),
    *("key rotate {org} {key}", "key revoke {org} {key}"),
    *("namespace create {org} {new}", "namespace list {org}"),
    "namespace change {org} {new} --policy {policy}",
    "receipt verify receipt.json --key {public_key}",
    *("import hundred.csv {org} --dry-run", "import hundred.csv {org}", "eval", "audit key"),
]
#: Their job is to read everything.
WHOLESALE = [
    *("export {org}", "audit verify {org}", "audit export {org} log.jsonl"),
    *("audit check log.jsonl --key {public_key}", "scrub", "backup all.backup"),
]
CLIENTS = [
    *("git install {scope}", "git record", "git recall invoices", "git uninstall"),
    "mcp {scope}",
]
#: It says that no worker runs.
MAY_FAIL = {"doctor"}


@dataclass
class Shell:
    folder: Path
    names: dict[str, str]
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    seconds: dict[str, float] = field(default_factory=dict)

    def run(self, *lines: str) -> None:
        for line in lines:
            started = time.perf_counter()
            with self._start(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
                complaint = process.communicate()[1]
            assert process.returncode == 0 or line in MAY_FAIL, f"{line}: {complaint}"
            self._note(line, started)

    def serve(self) -> None:
        """Until it says that it is ready."""
        started = time.perf_counter()
        with self._start(f"serve --port {free_port()}", stdout=subprocess.PIPE) as process:
            try:
                assert any("Ctrl-C" in line for line in process.stdout or ()), "it did not start"
                self._note("serve", started)
            finally:
                process.terminate()

    def _start(self, line: str, **streams: int) -> subprocess.Popen[str]:
        words = [*COMMAND, *shlex.split(line.format(**self.names))]
        place = {"cwd": self.folder, "env": self.environment}
        return subprocess.Popen(words, stdin=subprocess.DEVNULL, text=True, **place, **streams)

    def _note(self, line: str, started: float) -> None:
        name = re.split(r" (?:\{|--|\w+\.|invoices)", line)[0] + " --dry-run" * ("--dry" in line)
        self.seconds[name] = round(time.perf_counter() - started, 2)


def measure(agent: Actor, texts: list[str]) -> dict[str, float]:
    """Seconds, start-up included. Fails unless every command succeeds."""
    with TemporaryDirectory() as folder:
        shell = _furnished(Path(folder), agent, texts)
        shell.run(*QUICK)
        with web_server(None) as (port, _process):
            shell.names["scope"] = f"--owner {BIG} --url http://127.0.0.1:{port}"
            shell.run(*CLIENTS)
        _disconnect()
        shell.run(*WHOLESALE)
        _restore_and_serve(shell)
    missing = {*cli.COMMANDS, *cli.CLIENT_COMMANDS} - {name.split()[0] for name in shell.seconds}
    assert not missing, f"Not timed: {missing}"
    return shell.seconds


@override_settings(ALLOWED_HOSTS=["testserver"])
def _furnished(folder: Path, agent: Actor, texts: list[str]) -> Shell:
    things = Things(org := Filled(agent), BIG, texts[0])
    receipt = org.admin.ok("GET", f"erasures/{things.erasure()}")
    (folder / "receipt.json").write_text(json.dumps(receipt))
    (folder / "hundred.csv").write_bytes(sheet(*texts[:100], owner_id=unique()))
    author = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for words in (["init"], [*author, "commit", "--allow-empty", "-m", "Send invoices by email"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)

    names = {"org": f"--org {shlex.quote(Organization.objects.get(id=org.id).name)}"}
    names |= {"new": unique(), "key": things.key(), "public_key": public_key()}
    shell = Shell(folder, names | {"policy": shlex.quote('{"mode": "review_all"}')})
    shell.environment["MEMORYHUB_API_KEY"] = org.agent.secret
    return shell


def _disconnect() -> None:
    """`serve` starts workers, which must find nothing to send, in any organization."""
    for model in (WebhookDelivery, Webhook, Channel):
        model.objects.using("admin").all().delete()


def _restore_and_serve(shell: Shell) -> None:
    """In a data folder of their own, since neither may run beside this process."""
    elsewhere = shell.folder / "data"
    shutil.copytree(settings.DATA_DIR / "secrets", elsewhere / "secrets")
    shell.environment["MEMORYHUB_DATA_DIR"] = str(elsewhere)
    shell.names["ledger"] = shlex.quote(str(settings.DATA_DIR / "ledger"))
    shell.run("restore all.backup --yes --ledger {ledger}")
    shell.serve()
