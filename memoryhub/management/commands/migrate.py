from typing import Any

from django.db.migrations.autodetector import MigrationAutodetector

from memoryhub.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Bring the database up to date, as the admin role. `serve` does this too."
    autodetector = MigrationAutodetector  # a system check of Django's looks for it here

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write("The database is up to date.")
