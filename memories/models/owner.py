from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Self
from uuid import UUID

from django.db import models
from django.db.models import Func, Q
from django.db.models.functions import Coalesce

from memories.db import sql
from memories.models.base import TenantModel, new_id
from memories.rules.owner_ids import spellings, stored_spelling

#: Of an owner's row, its id. Of an alias's row, the id of the owner that it leads to.
RESOLVED_ID = Coalesce("merged_into", "id", output_field=models.UUIDField())
#: An owner whom version 0.1.0 stored under an id that is not in NFC.
DECOMPOSED = Q(merged_into=None) & ~Q(external_id=Func("external_id", function="normalize"))

_ALL_IDS = """
    WITH asked AS (
        SELECT coalesce(merged_into_id, id) AS id FROM memories_owner WHERE external_id = %s)
    SELECT external_id FROM memories_owner WHERE id = (SELECT id FROM asked)
    UNION ALL
    SELECT external_id FROM memories_owner WHERE merged_into_id = (SELECT id FROM asked)
"""
_KEPT_ID = """
    SELECT kept.external_id FROM memories_owner alias
    JOIN memories_owner kept ON kept.id = alias.merged_into_id WHERE alias.external_id = %s
"""


class OwnerQuerySet(models.QuerySet["Owner"]):
    def resolved(self) -> Self:
        """The same rows, with each alias replaced by the owner that it leads to."""
        return type(self)(self.model).filter(id__in=self.values(resolved_id=RESOLVED_ID))

    def known_as(self, owner_ids: Iterable[str | None]) -> Self:
        """The owners whom callers mean by these ids, which may be aliases."""
        return self.filter(external_id__in=map(stored_spelling, filter(None, owner_ids))).resolved()


class Owner(TenantModel):
    """Whom memories are about. This row alone holds the caller's id for them.

    After a merge, the row of the owner who was merged away stays as an alias. It has no shelves and
    no legal holds. It repeats its owner's `paused` and `on_hold`, because the logs still name it.
    """

    id = models.UUIDField(primary_key=True, default=new_id)
    external_id = models.TextField()
    display_name = models.TextField(default="")
    #: They have asked that nothing new be remembered.
    paused = models.BooleanField(default=False)
    #: Under a legal hold, so that nothing of theirs is purged or erased.
    on_hold = models.BooleanField(db_default=False)
    #: Set on an alias. It never points at another alias.
    merged_into = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="aliases")

    objects = OwnerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organization_id", "external_id"], name="owner_external_id"
            )
        ]
        indexes = [models.Index(fields=["id"], name="owner_decomposed", condition=DECOMPOSED)]

    def __str__(self) -> str:
        return self.display_name or self.external_id


class KnownAs(models.Lookup):
    """`shelf__owner__known_as="u1"` finds an owner's rows by their id or by any alias of it.

    Filter with this, and not with `owner__external_id`, wherever the id comes from a caller.
    """

    lookup_name = "known_as"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, params = self.process_lhs(compiler, connection)
        owner = "SELECT coalesce(merged_into_id, id) FROM memories_owner WHERE external_id = %s"
        return f"{column} = ({owner})", [*params, stored_spelling(self.rhs)]


def with_aliases(owner_ref: UUID) -> "models.QuerySet[Owner]":
    return Owner.objects.filter(Q(id=owner_ref) | Q(merged_into=owner_ref))


def all_ids_of(owner_id: str) -> set[str]:
    """Every id under which this person's words or keyed hashes may have been stored."""
    ids = [owner_id, *(each for (each,) in sql.run(_ALL_IDS, [owner_id]))]
    return {spelling for each in ids for spelling in spellings(each)}


def kept_id(owner_id: str) -> str:
    """The id of the owner that an alias leads to. Any other id is returned as it is."""
    return next((kept for (kept,) in sql.run(_KEPT_ID, [owner_id])), owner_id)


def under_every_id(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Repeats rows that start with an owner's id, or with None, once for each id that they have."""
    ids_of = cache(all_ids_of)
    for owner_id, *rest in rows:
        for each in ids_of(owner_id) if owner_id else [owner_id]:
            yield each, *rest
