from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import orjson
from django.core.management import CommandError

from audit.signing import is_signed_by
from memories.actions.compliance.receipts import FORMAT
from memoryhub.management import base


class Command(base.Command):
    help = "Check the signature of an erasure receipt. Needs no server and no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("verb", choices=["verify"])
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--key",
            action="append",
            dest="keys",
            required=True,
            metavar="HEX",
            help="the public key, from a source you trust. Repeat it to accept retired keys too",
        )

    def handle(self, *args: Any, file: Path, keys: list[str], **options: Any) -> None:
        try:
            receipt = orjson.loads(file.read_text("utf-8-sig"))
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from None
        except ValueError:
            raise CommandError(f"{file} is not JSON in UTF-8.") from None
        if not isinstance(receipt, dict) or receipt.get("format") != FORMAT:
            raise CommandError(f"{file} is not a receipt in the format {FORMAT}.")
        if not any(is_signed_by(receipt, key.strip()) for key in keys):
            raise CommandError("The receipt was changed, or was not signed with this key.")
        self.stdout.write(f"Genuine: erasure {receipt['id']} is {receipt['status']}.")
