from typing import Any

from django.core.management import CommandError

from memoryhub.management import base
from memoryhub.monitoring.doctor import examine


class Command(base.Command):
    help = "Check the database, its role, the models, the workers and storage, and say what to do."

    def handle(self, *args: Any, **options: Any) -> None:
        failed = []
        for subject, verdict, detail in examine():
            self.stdout.write(f"{verdict:<9}{subject:<17}{detail}")
            if verdict == "failed":
                failed.append(subject)
        if failed:
            raise CommandError(f"To put right: {', '.join(failed)}.")
