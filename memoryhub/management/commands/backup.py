from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import DatabaseError

from memories.actions.compliance import ledger
from memories.errors import SetupError
from memoryhub.backup.take import back_up
from memoryhub.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Write all the data to one encrypted file. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that does not exist yet")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            back_up(file)
        except DatabaseError as error:
            raise SetupError(f"No backup was made: {str(error).splitlines()[0]}.") from error
        self.stdout.write(
            f"Wrote {file} ({file.stat().st_size / 10**6:.1f} MB), encrypted.\n"
            "Restoring it takes the hash key and the signing key, which are not in it,\n"
            f"and the erasure ledger as it is by then: {ledger.storage()}"
        )
