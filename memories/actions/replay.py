"""Erases again, after a restore, what the ledger says was erased."""

from uuid import UUID

from audit.actors import Actor
from memories import ledger
from memories.actions import legal_holds
from memories.actions.erase import carry_out
from memories.actions.erasure.plan import Plan
from memories.actions.imports import uploads
from memories.models import Erasure, LegalHold, Message, Organization, Owner, Upload
from memories.tenancy import tenant

#: The ledger has no text, so a hold that it brings back has this for its matter.
REPLAYED = "(from the erasure ledger)"


def replay_ledger() -> int:
    """Says how many of its erasures had anything left to erase. No server may be running."""
    organizations, count = set(Organization.objects.values_list("id", flat=True)), 0
    for _number, line in ledger.read(ledger.storage()):
        if line.get("organization") in organizations and "plan" in line:
            with tenant(line["organization"]):
                count += _replay(Actor.operator(line["organization"]), line)
    return count


def _replay(actor: Actor, line: ledger.Line) -> bool:
    holds = list(map(UUID, line["holds"]))
    if line["kind"] == ledger.UPLOADS:
        _remove_uploads(actor, list(map(UUID, line["plan"]["uploads"])), holds)
        return False
    plan = Plan.read(line["plan"])
    if line["kind"] == ledger.RELEASE:
        _release_if_later(actor, plan.owners[0], UUID(line["id"]))
        return False
    # The backup may be the newer of the two, and have this erasure done or deferred already.
    if Erasure.objects.filter(id=line["id"]).exists():
        return False
    plan.messages = list(
        Message.objects.filter(id__in=plan.messages)
        .exclude(content="")
        .values_list("id", flat=True)
    )
    touched = plan.shelves()
    if not (touched or Owner.objects.filter(id__in=plan.owners).exists()):
        return False
    _hold(actor, holds)
    erasure = Erasure(
        id=line["id"],
        organization_id=actor.organization_id,
        kind=line["kind"],
        owner_ref=next(iter(plan.owners), None) or touched[0].owner_id,
        actor_kind=actor.kind,
    )
    carry_out(actor, erasure, plan, touched)
    return True


def _remove_uploads(actor: Actor, ids: list[UUID], holds: list[UUID]) -> None:
    """One that is withheld already goes when its hold is lifted."""
    if (in_use := Upload.objects.filter(pk__in=ids, withheld=False)).exists():
        _hold(actor, holds)
        uploads.remove(actor, in_use, "restore")


def _hold(actor: Actor, owner_refs: list[UUID]) -> None:
    for owner in Owner.objects.filter(id__in=owner_refs, on_hold=False):
        legal_holds.hold(actor, owner, REPLAYED)


def _release_if_later(actor: Actor, owner_ref: UUID, lifted: UUID) -> None:
    """Ids sort by time. A hold in the backup that is newer than the line was placed after it."""
    newer = LegalHold.objects.filter(owner=owner_ref, id__gt=lifted).exclude(matter=REPLAYED)
    if not newer.exists():
        legal_holds.release(actor, owner_ref)
