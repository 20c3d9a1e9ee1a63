"""What imports must pass over. Marks are keyed hashes, and outlive what they stand for."""

from collections.abc import Collection
from datetime import datetime

from memories.db import sql
from memories.models import Import, ImportMark

_FIND = "SELECT digest, erased_at FROM memories_importmark WHERE digest = ANY(%s::bigint[])"
_CLAIM = """
    INSERT INTO memories_importmark (organization_id, import_id, digest)
    SELECT %s, %s, unnest(%s::bigint[]) ON CONFLICT DO NOTHING RETURNING digest
"""
_BAR = """
    INSERT INTO memories_importmark (organization_id, erased_at, digest)
    SELECT %s, now(), unnest(%s::bigint[])
    ON CONFLICT (digest) DO UPDATE SET erased_at = excluded.erased_at
"""


def find(digests: Collection[int]) -> dict[int, datetime | None]:
    """Those that are marked, each with when it was erased, if it was."""
    return dict(sql.run(_FIND, [list(digests)]))


def claim(run: Import, digests: Collection[int]) -> set[int]:
    """Gives those that are new. Of two imports that want one, the second waits, and loses."""
    return {row[0] for row in sql.run(_CLAIM, [run.organization_id, run.id, sorted(digests)])}


def release(digests: Collection[int]) -> None:
    ImportMark.objects.filter(digest__in=digests).delete()


def note_erased(organization_id: int, digests: set[int]) -> None:
    sql.run(_BAR, [organization_id, sorted(digests)])
