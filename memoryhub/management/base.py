from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from memories.errors import Refusal
from memoryhub.runtime import database

DEFAULT_PORT = 8000
_DJANGO_OPTIONS = {"--version", "--verbosity", "--settings", "--pythonpath", "--traceback"}


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {*_DJANGO_OPTIONS, "--no-color", "--force-color"}


class DatabaseCommand(Command):
    """Works whether or not `serve` is running, and says a refusal in one line."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with database.ready():
            try:
                return super().execute(*args, **options)
            except Refusal as refusal:
                raise CommandError(refusal) from None


class Subcommands(DatabaseCommand):
    """`memoryhub NOUN VERB` calls the method named VERB."""

    def verb(
        self, parser: ArgumentParser, name: str, help: str, org: bool = True
    ) -> ArgumentParser:
        if not hasattr(self, "_verbs"):
            self._verbs = parser.add_subparsers(dest="verb", required=True)
        verb = self._verbs.add_parser(name, help=help, description=help)
        if org:
            verb.add_argument("--org", required=True, metavar="NAME", help="the organization")
        return verb

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        getattr(self, verb)(**options)


def add_grants(parser: ArgumentParser, roles: tuple[str, ...]) -> None:
    parser.add_argument("--role", required=True, choices=roles)
    parser.add_argument(
        "--namespace",
        action="append",
        dest="namespaces",
        metavar="N",
        help="limit it to this namespace, made if new; a shared one is granted for reading. "
        "Repeatable. Default: every namespace that is not shared",
    )
    parser.add_argument(
        "--propose", action="append", metavar="N", help="a shared namespace to read and propose to"
    )
    parser.add_argument(
        "--all-namespaces",
        action="store_const",
        const=True,
        help="every namespace that is not shared, besides those named",
    )


def picked(options: dict[str, Any], fields: Any) -> dict[str, Any]:
    return {name: options[name] for name in fields if name in options}


def public_url() -> str:
    """Where a link printed by a command leads: the configured address, or the last one served."""
    served = settings.DATA_DIR / "last_url"
    last = served.read_text() if served.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"
    return settings.PUBLIC_URL or last
