from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from memories.providers import embeddings, reader_model
from memoryhub.management import base
from memoryhub.runtime import binaries


class Command(base.Command):
    help = "Download all that a first start would, into a folder that can be copied to any host."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-database", action="store_true", help="leave PostgreSQL out")

    def handle(self, *args: Any, no_database: bool, **options: Any) -> None:
        embeddings.fetch()
        reader_model.fetch()
        if settings.EMBEDDED_DATABASE and not (no_database or settings.POSTGRES_BIN):
            binaries.fetch()
        self.stdout.write(
            f"All is in {settings.CACHE_DIR}. Copy that folder to a host with the same system, "
            "and set MEMORYHUB_CACHE_DIR to it there."
        )
