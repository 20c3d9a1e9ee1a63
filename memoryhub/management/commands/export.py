import sys
from argparse import ArgumentParser
from contextlib import closing
from typing import Any

from django.core.management import CommandError

from memories.actions.accounts.organizations import operator_of
from memories.actions.export import ExportRequest, export
from memoryhub.management.base import DatabaseCommand, picked


class Command(DatabaseCommand):
    help = "Write memories, with their history and sources, to standard output as JSON Lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--org", required=True, metavar="NAME", help="the organization")
        parser.add_argument("--owner", dest="owner_id", metavar="ID", help="only this owner's")
        parser.add_argument("--masked", action="store_true", help="mask personal values")

    def handle(self, *args: Any, org: str, **options: Any) -> None:
        asked = ExportRequest.parse(picked(options, ExportRequest.model_fields))
        with closing(export(operator_of(org), asked)) as chunks:
            try:
                # As bytes, so that the file is UTF-8 whatever the locale.
                sys.stdout.buffer.writelines(chunks)
                sys.stdout.buffer.flush()
            except OSError as error:
                raise CommandError(f"The export was cut short: {error.strerror}.") from None
