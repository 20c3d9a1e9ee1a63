from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files.storage import Storage, storages
from django.db import DatabaseError

from memories.errors import SetupError
from memoryhub.backup.restore import restore
from memoryhub.management import base
from memoryhub.runtime.configuration import Environment
from memoryhub.storage.places import backend


class Command(base.Command):
    help = "Replace all the data with a backup's, and redo later erasures and revocations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--yes", action="store_true", help="replace data without asking")
        ledger = parser.add_mutually_exclusive_group()
        ledger.add_argument(
            "--ledger", metavar="PLACE", help="the erasure ledger's folder, or its s3:// address"
        )
        ledger.add_argument(
            "--without-ledger",
            action="store_true",
            help="go on if the ledger is lost, although data erased since the backup returns",
        )

    def handle(self, *args: Any, file: Path, yes: bool, **options: Any) -> None:
        try:
            done = restore(
                file,
                other_ledger=_storage_at(options["ledger"]) if options["ledger"] else None,
                without_ledger=options["without_ledger"],
                confirm=(lambda organizations: None) if yes else _ask,
            )
        except DatabaseError as error:
            raise SetupError(f"The restore failed: {str(error).splitlines()[0]}.") from error
        self.stdout.write(
            f"Restored the backup of {done.taken_at:%Y-%m-%d %H:%M:%S} UTC. "
            f"Erasures carried out again: {done.erased_again}.\n"
            "Later deletions, pauses and revocations hold. Keys and members added since are gone.\n"
            "Whoever has changed their password since needs a new one: see `memoryhub member link`."
        )
        if options["without_ledger"]:
            self.stdout.write("Without the ledger, what was erased or revoked since may be back.")


def _storage_at(place: str) -> Storage:
    if "://" not in place and not Path(place).expanduser().is_dir():
        raise SetupError(f"{place} is not a folder: give --ledger the ledger's whole folder.")
    return storages.create_storage(backend(Environment(), place, "--ledger"))


def _ask(organizations: int) -> None:
    with suppress(EOFError):
        question = (
            f"This replaces all the data here (organizations: {organizations}). Go on? [y/N] "
        )
        if input(question).strip().lower() in ("y", "yes"):
            return
    raise SetupError("Nothing was changed: pass --yes to replace the data that is here.")
