import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from types import FrameType
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import reverse

from memories.actions.members import issue_setup_link
from memories.actions.sign_on import provider_actor
from memories.providers import embeddings
from memoryhub.demo import ways_in
from memoryhub.management import base
from memoryhub.runtime import database
from memoryhub.runtime.server import Address, Server, sole_server

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Command(base.Command):
    help = "Run the database (if embedded), migrations, the web server and the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument(
            "--port", default=base.DEFAULT_PORT, type=_port, help="default: %(default)s"
        )
        parser.add_argument("--demo", action="store_true", help="add a demo organization")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, _interrupt)
        with suppress(KeyboardInterrupt), sole_server() as lock:
            address = Address.claim(host, port)
            (settings.DATA_DIR / "last_url").write_text(address.url)
            with database.ready():
                embeddings.fetch()
                greeting = _greeting(address.url, demo=demo)
                if settings.OIDC:
                    provider_actor()  # stops the start if its organization is missing
                connections.close_all()
                server = Server(address, lock)
                try:
                    server.start()
                    print(greeting, flush=True)
                    server.watch()
                finally:
                    server.stop()


def _greeting(url: str, *, demo: bool) -> str:
    parts = [
        f"\nmemoryhub is ready at {url}\n"
        f"  API reference  {url}{reverse('reference')}\n"
        f"  Data folder    {settings.DATA_DIR}"
    ]
    if token := issue_setup_link():
        link = url + reverse("setup", args=[token])
        parts.append(
            f"Create your organization and its first admin (the link works once):\n  {link}"
        )
    if demo:
        parts.append(ways_in(url))
    return "\n\n".join([*parts, "Press Ctrl-C to stop."])


def _interrupt(number: int, frame: FrameType | None) -> None:
    for other in STOP_SIGNALS:
        signal.signal(other, signal.SIG_IGN)  # a second one must not cut the shutdown short
    print("Stopping…", file=sys.stderr)
    raise KeyboardInterrupt


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)
