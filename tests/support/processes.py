"""Real memoryhub processes on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil

from tests.support.cast import Api

COMMAND = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]
PATIENCE = 120


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Served:
    def __init__(self, command, port, log, environment=None):
        self.port, self.url, self._log = port, f"http://127.0.0.1:{port}", log
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=PATIENCE)
        with log.open("w") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def is_up(self):
        assert self.process.poll() is None, self.output
        return True

    def is_healthy(self):
        self.is_up()
        with suppress(httpx2.TransportError):
            return self.http.get("/healthz").status_code == 200
        return False

    def post(self, secret, path, body):
        headers = {"Authorization": f"Bearer {secret}"}
        return self.http.post(f"/api/v1/{path}", json=body, headers=headers)

    def family(self):
        leader = psutil.Process(self.process.pid)
        return [leader, *leader.children(recursive=True)]

    def processes(self, role):
        """The child that is `web`, `workers` or `postgres`, and then all below it."""
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if is_alive(child) and role in (child.name(), *child.cmdline()):
                    return [child, *child.children(recursive=True)]
        return []

    def stop(self, how=signal.SIGTERM):
        self.http.close()
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE)
        self.process.stdin.close()
        return status


class Through(Api):
    """The cast's helpers, over HTTP to one host."""

    def __init__(self, host, secret):
        super().__init__(secret)
        self.http = host.http

    def call(self, method, path, body=None):
        return self.http.request(method, f"/api/v1/{path}", json=body, headers=self.headers)


@contextmanager
def web_process(log, port=None, environment=None, application="memoryhub.wsgi"):
    port = port or free_port()
    command = [sys.executable, "-m", "memoryhub.runtime.child", "web", "127.0.0.1", str(port)]
    served = Served([*command, application], port, log, environment)
    try:
        wait_for(served.is_healthy)
        yield served
    finally:
        served.stop()


class Installation:
    """A data folder of its own, used only through the command line and HTTP."""

    def __init__(self, folder, **settings):
        self.folder, self.data = folder, folder / "data"
        named = {f"MEMORYHUB_{name}": str(value) for name, value in settings.items()}
        self.environment = os.environ | {"MEMORYHUB_DATA_DIR": str(self.data)} | named
        self._served = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for served in self._served:
            served.stop()

    def run(self, *arguments, **environment):
        return subprocess.run(
            [*COMMAND, *map(str, arguments)],
            capture_output=True,
            text=True,
            env=self.environment | environment,
            timeout=PATIENCE,
        )

    def ok(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def serve(self, *arguments, port=None):
        served = self.start(*arguments, port=port)
        wait_for(lambda: served.is_healthy() and "Ctrl-C" in served.output)
        return served

    def start(self, *arguments, port=None):
        self.folder.mkdir(exist_ok=True)
        port = port or free_port()
        command = [*COMMAND, "serve", "--port", str(port), *arguments]
        log = self.folder / f"serve-{len(self._served)}.log"
        self._served.append(served := Served(command, port, log, self.environment))
        return served

    def postgres(self):
        return psutil.Process(int((self.data / "postgres/postmaster.pid").read_text().split()[0]))
