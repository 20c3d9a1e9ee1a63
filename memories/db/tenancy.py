"""Row-level security shows a transaction one organization's rows; with none named, queries fail."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from memories.db import sql

SETTING = "memoryhub.organization"

_ENTER = f"SELECT set_config('{SETTING}', %s, true)"
# Ids follow time, so a merge join that expects to stop early walks a whole table for one new row.
_ENTER_TO_BROWSE = f"{_ENTER}, set_config('enable_mergejoin', 'off', true)"
_ENTER_BY_INDEX = f"""{_ENTER},
    set_config('plan_cache_mode', 'force_generic_plan', true),
    set_config('enable_seqscan', 'off', true)
"""


@contextmanager
def tenant(
    organization_id: int, *, snapshot: bool = False, by_index: bool = False
) -> Iterator[None]:
    """Opens a transaction for one organization.

    With `snapshot`, all queries see one moment, so a page cannot meet half an erasure.
    `by_index` is for statements that all look rows up: each is planned once, and not as a scan
    that looked cheap while its table was small.
    """
    with transaction.atomic():
        if snapshot:
            sql.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        enter = _ENTER_BY_INDEX if by_index else _ENTER_TO_BROWSE if snapshot else _ENTER
        sql.run(enter, [str(organization_id)])
        yield
