"""Row-level security shows a transaction one organization's rows; with none named, queries fail."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from memories import sql

SETTING = "memoryhub.organization"


@contextmanager
def tenant(organization_id: int) -> Iterator[None]:
    with transaction.atomic():
        sql.run(f"SELECT set_config('{SETTING}', %s, true)", [str(organization_id)])
        yield
