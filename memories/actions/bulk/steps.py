"""What a bulk change and its undo do to each memory. Restored values go through the gate again."""

from uuid import UUID

from django.db.models import Exists, Max, OuterRef

from memories.actions.decisions import holds
from memories.actions.delete import comeback
from memories.models import BulkChangeItem, Memory, Version
from memories.models.bulk_change import Stage
from memories.rules.vocabulary import ACCEPTED, IN_FORCE, LIVE, PAST, UNDECIDED, Status
from memories.writing.admit import admit
from memories.writing.changes import Changes
from memories.writing.proposals import Proposal, Result
from memories.writing.withdraw import can_return, reinstatement, retire, withdraw

Returning = list[tuple[BulkChangeItem, Proposal]]
Plans = dict[Version, BulkChangeItem]


def retire_all(changes: Changes, items: list[BulkChangeItem]) -> None:
    for item in items:
        version = changes.active(changes.memories[item.memory_id])
        if version and str(version.id) in item.versions:
            closing = [version, *changes.versions_of(version.memory, *UNDECIDED)]
            item.versions = {str(each.id): each.status for each in closing}
            retire(changes, version)
            item.stage, item.replacement = Stage.DONE, version.memory.last_number


def restore_all(changes: Changes, items: list[BulkChangeItem]) -> None:
    returning = []
    for item in items:
        for version in _that_were(changes, item, Status.ACTIVE):
            untouched = (
                version.status == Status.DELETED and version.memory.last_number == item.replacement
            )
            if untouched and can_return(changes, version):
                proposal = comeback(changes, version)
                proposal.approved = True
                returning.append((item, proposal))
    waiting = []
    for item, _result in _admitted(changes, returning):
        item.stage = Stage.UNDONE
        waiting += _that_were(changes, item, *UNDECIDED)
    _requeue(changes, waiting)


def roll_back(changes: Changes, items: list[BulkChangeItem]) -> None:
    earlier, plans = _latest_untainted(changes, items), _called_off_plans(changes, items)
    _withdraw_writes(changes, [item for item in items if not item.deleted_version_id], earlier)
    _take_back_deletions(changes, [item for item in items if item.deleted_version_id], earlier)
    _restore_plans(changes, plans)


def roll_forward(changes: Changes, items: list[BulkChangeItem]) -> None:
    _withdraw_plans(changes, items)
    _delete_again(changes, [item for item in items if item.deleted_version_id])
    _reinstate_writes(changes, [item for item in items if not item.deleted_version_id])


def is_read_only(memory: Memory) -> bool:
    return memory.shelf.namespace.policy.mode == "read_only"


def _withdraw_writes(
    changes: Changes, items: list[BulkChangeItem], earlier: dict[UUID, Version]
) -> None:
    returning = []
    for item in items:
        tainted = [v for v in _versions(changes, item) if v.status in (*ACCEPTED, *UNDECIDED)]
        in_use = any(version.status == Status.ACTIVE for version in tainted)
        before = earlier.get(item.memory_id) if in_use else None
        if not tainted or (before and is_read_only(before.memory)):
            continue
        item.stage, item.versions = Stage.DONE, {str(v.id): v.status for v in tainted}
        for version in tainted:
            withdraw(changes, version)
        if before:
            returning.append((item, reinstatement(changes, before)))
    for item, result in _admitted(changes, returning):
        item.replacement = result.version if result.id == item.memory_id else None


def _called_off_plans(changes: Changes, items: list[BulkChangeItem]) -> Plans:
    """The scheduled values to bring back: those for whose day nobody else has planned since."""
    planned_since = Version.objects.filter(
        memory=OuterRef("memory"),
        valid_from=OuterRef("valid_from"),
        number__gt=OuterRef("number"),
        status__in=[*ACCEPTED, Status.OUTDATED],
    ).exclude(id__in=[each for item in items for each in item.versions])
    wanted = {UUID(each): item for item in items for each in item.plans}
    found = Version.objects.filter(~Exists(planned_since), id__in=wanted, status=Status.OUTDATED)
    return {changes.versions[id]: wanted[id] for id in found.values_list("id", flat=True)}


def _restore_plans(changes: Changes, plans: Plans) -> None:
    returning = [
        plan
        for plan in plans
        if can_return(changes, plan) and not (plan.memory.removed_at or is_read_only(plan.memory))
    ]
    if not returning:
        return
    results = admit(changes, [reinstatement(changes, plan) for plan in returning])
    for plan, result in zip(returning, results, strict=True):
        if isinstance(result, Result) and result.id == plan.memory_id:
            item = plans[plan]
            item.stage, item.plans[str(plan.id)] = Stage.DONE, result.version
            if result.status == Status.ACTIVE:
                item.replacement = result.version


def _withdraw_plans(changes: Changes, items: list[BulkChangeItem]) -> None:
    """Takes back the plans that a rollback restored. If one has begun, the value before returns."""
    earlier = _latest_untainted(changes, [item for item in items if item.plans])
    returning = []
    for item in items:
        for version in changes.versions_of(changes.memories[item.memory_id], *IN_FORCE):
            if version.number not in item.plans.values():
                continue
            if version.status == Status.SCHEDULED:
                withdraw(changes, version)
            elif not (item.deleted_version_id or _that_were(changes, item, *IN_FORCE)):
                withdraw(changes, version)
                if before := earlier.get(item.memory_id):
                    returning.append((item, reinstatement(changes, before)))
    _admitted(changes, returning)


def _take_back_deletions(
    changes: Changes, items: list[BulkChangeItem], earlier: dict[UUID, Version]
) -> None:
    """Restores the memories that the rolled-back API key deleted.

    If that key had also written the deleted value, the value before it is restored instead.
    """
    returning, waiting = [], {}
    for item in items:
        deleted = item.deleted_version_id and changes.versions.get(item.deleted_version_id)
        if not deleted or deleted.id != deleted.memory.current_id or not deleted.memory.removed_at:
            continue
        if str(deleted.id) in item.versions:
            if item.memory_id in earlier:
                returning.append((item, reinstatement(changes, earlier[item.memory_id])))
        elif can_return(changes, deleted):
            proposal = comeback(changes, deleted)
            # A version that was waiting for review when it was deleted goes back to waiting.
            proposal.approved = proposal.was_accepted
            returning.append((item, proposal))
        waiting[item.memory_id] = _holds_closed_with(changes, deleted, item)
    for item, result in _admitted(changes, returning):
        tainted = [version for version in _versions(changes, item) if version.status in PAST]
        item.versions = {str(version.id): version.status for version in tainted}
        item.stage, item.replacement = Stage.DONE, result.version
        for version in tainted:
            withdraw(changes, version)
        _requeue(changes, waiting[item.memory_id])


def _holds_closed_with(changes: Changes, deleted: Version, item: BulkChangeItem) -> list[Version]:
    closed = deleted.memory.versions.filter(status=Status.OUTDATED, changed_at=deleted.changed_at)
    ids = list(closed.exclude(id__in=list(item.versions)).values_list("id", flat=True))
    changes.load([], also=ids)
    return [changes.versions[version_id] for version_id in ids]


def _delete_again(changes: Changes, items: list[BulkChangeItem]) -> None:
    for item in items:
        for version in changes.versions_of(changes.memories[item.memory_id], *LIVE):
            if version.number == item.replacement:
                for past in _that_were(changes, item, *PAST):
                    changes.set_status(past, item.versions[str(past.id)])
                retire(changes, version)
                item.stage = Stage.UNDONE


def _reinstate_writes(changes: Changes, items: list[BulkChangeItem]) -> None:
    returning, waiting = [], []
    for item in items:
        active = next(iter(_that_were(changes, item, Status.ACTIVE)), None)
        memory = changes.memories[item.memory_id]
        current = changes.active(memory)
        moved_on = active and (current and current.number) != item.replacement
        if memory.removed_at or moved_on:
            continue
        if active is None:
            item.stage = Stage.UNDONE
        elif not can_return(changes, active):
            continue
        else:
            if current:
                withdraw(changes, current)
            returning.append((item, reinstatement(changes, active)))
        for version in _that_were(changes, item, Status.SCHEDULED):
            returning.append((item, reinstatement(changes, version)))
        for version in _that_were(changes, item, *PAST):
            changes.set_status(version, item.versions[str(version.id)])
        waiting += _that_were(changes, item, *UNDECIDED)
    for item, _result in _admitted(changes, returning):
        item.stage = Stage.UNDONE
    _requeue(changes, waiting)


def _requeue(changes: Changes, closed: list[Version]) -> None:
    """Sends closed proposals back to review, unless they were reopened or repeated since."""
    alike = Version.objects.filter(fingerprint__in=[hold.fingerprint for hold in closed])
    last_proposed = dict(alike.values_list("fingerprint").annotate(Max("recorded_at")))
    for hold in closed:
        untouched = last_proposed[hold.fingerprint] <= hold.changed_at
        if untouched and can_return(changes, hold) and not hold.memory.removed_at:
            holds.requeue(changes, hold)


def _versions(changes: Changes, item: BulkChangeItem) -> list[Version]:
    """Returns the item's versions, except those since erased or moved to another memory."""
    found = (changes.versions.get(UUID(each)) for each in item.versions)
    return [version for version in found if version and version.memory_id == item.memory_id]


def _that_were(changes: Changes, item: BulkChangeItem, *statuses: Status) -> list[Version]:
    return [v for v in _versions(changes, item) if item.versions[str(v.id)] in statuses]


def _latest_untainted(changes: Changes, items: list[BulkChangeItem]) -> dict[UUID, Version]:
    past = Version.objects.filter(memory__in=[item.memory_id for item in items], status__in=PAST)
    past = past.exclude(id__in=[each for item in items for each in item.versions])
    past = past.exclude(valid_until__lte=changes.now)
    latest = past.order_by("memory_id", "-last_stated_at", "-number").distinct("memory_id")
    changes.load([], also=(ids := list(latest.values_list("id", flat=True))))
    found = (changes.versions[version_id] for version_id in ids)
    return {version.memory_id: version for version in found if can_return(changes, version)}


def _admitted(changes: Changes, returning: Returning) -> list[tuple[BulkChangeItem, Result]]:
    results = admit(changes, [proposal for _item, proposal in returning]) if returning else []
    pairs = zip(returning, results, strict=True)
    return [(item, result) for (item, _), result in pairs if isinstance(result, Result)]
