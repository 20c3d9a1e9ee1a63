"""Settling a contradiction: keep one of its two memories, keep both, or merge them."""

from datetime import datetime
from functools import partial
from typing import Self
from uuid import UUID

from django.db.models import Q
from pydantic import model_validator

from audit.actors import Actor
from memories import access
from memories.actions.decisions import holds
from memories.actions.edit import reword
from memories.errors import Invalid
from memories.inputs import Input
from memories.models import Contradiction, Version
from memories.models.contradiction import Settlement
from memories.rules.fields import Content, Text
from memories.rules.screen import Screen
from memories.rules.vocabulary import Status
from memories.writing.batches import change_versions
from memories.writing.changes import Changes
from memories.writing.disputes import decided, record_settlement
from memories.writing.withdraw import retire


class PairRuling(Input):
    decision: Settlement
    keep: UUID | None = None
    """With `keep_one`, the id of the memory that stays. The other is deleted."""
    content: Content | None = None
    """With `merge`, the words that replace both."""
    note: Text = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for field, decision in (("keep", Settlement.KEEP_ONE), ("content", Settlement.MERGE)):
            if (getattr(self, field) is None) == (self.decision == decision):
                raise Invalid(f"goes with {decision}, and only with that", field=field)
        return self


def settle_contradiction(actor: Actor, pair: Contradiction, ruling: PairRuling) -> None:
    """The caller has found the pair among those that the actor may settle."""
    if ruling.keep not in (None, pair.older.memory_id, pair.newer.memory_id):
        raise Invalid("is not the id of either memory", field="keep")
    change_versions(actor, [pair.older_id, pair.newer_id], partial(_apply, pair, ruling))


def note_kept_both(changes: Changes, *versions: Version) -> None:
    """So that the schedule does not ask what a reviewer has answered."""
    older_id, newer_id = sorted(version.id for version in versions)
    Contradiction.objects.create(
        organization_id=changes.actor.organization_id,
        older_id=older_id,
        newer_id=newer_id,
        found_at=changes.now,
        **decided(changes, Settlement.KEEP_BOTH),
    )


def forget_kept_both(memory_id: UUID, noted_at: datetime) -> None:
    either = Q(older__memory=memory_id) | Q(newer__memory=memory_id)
    Contradiction.objects.filter(either, decision=Settlement.KEEP_BOTH, found_at=noted_at).delete()


def _apply(
    pair: Contradiction, ruling: PairRuling, changes: Changes, versions: list[Version]
) -> None:
    if len(versions) < 2:
        raise access.no_such_review()
    screens = [Screen(version.shelf.namespace.policy) for version in versions]
    note = screens[1].text(screens[0].text(ruling.note, "note"), "note")
    if not record_settlement(changes, pair, ruling.decision, note):
        raise holds.already_decided()
    if any(version.status != Status.ACTIVE for version in versions):
        raise holds.changed_while_waiting()

    if ruling.keep:
        retire(changes, next(v for v in versions if v.memory_id != ruling.keep))
    elif ruling.content:
        _merge(changes, versions, ruling.content)


def _merge(changes: Changes, versions: list[Version], content: str) -> None:
    """One namespace needs one memory. Two each keep theirs, so that neither's agents lose it."""
    spare, kept = sorted(versions, key=lambda version: (bool(version.key), version.id))
    if spare.shelf_id == kept.shelf_id:
        retire(changes, spare)
        versions = [kept]
    for version in versions:
        screened = Screen(version.shelf.namespace.policy).text(content, "content", version.key)
        reword(changes, version, screened)
