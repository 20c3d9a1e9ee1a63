from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from audit.actors import Actor
from memories.actions.maintenance.reembed import embed_in_batches, progress
from memories.models import Organization
from memoryhub.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Embed what has no vector from the configured model. The workers do this too."

    def handle(self, *args: Any, **options: Any) -> None:
        operators = [Actor.operator(organization.id) for organization in Organization.objects.all()]
        with tqdm(total=_pending(operators), unit=" versions") as bar:
            for operator in operators:
                for done in embed_in_batches(operator):
                    bar.update(done)
        if pending := _pending(operators):
            raise CommandError(f"The embedding service failed on, or refused, {pending} versions.")


def _pending(operators: list[Actor]) -> int:
    return sum(progress(operator).pending for operator in operators)
