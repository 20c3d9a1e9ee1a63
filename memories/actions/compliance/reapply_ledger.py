"""Erases again, after a restore, what the ledger says was erased, and renews its legal holds."""

from uuid import UUID

from audit.actors import Actor
from memories.actions.compliance import ledger, legal_holds
from memories.actions.compliance.erase import carry_out
from memories.actions.compliance.erasure import plan as plans
from memories.actions.compliance.erasure.plan import Plan
from memories.actions.imports import uploads
from memories.db.tenancy import tenant
from memories.models import Erasure, LegalHold, Message, Organization, Owner, Source, Upload

#: The ledger has no text, so a hold that it brings back has this for its matter.
REPLAYED = "(from the erasure ledger)"


def reapply_ledger() -> int:
    """Says how many of its erasures had anything left to erase. No server may be running."""
    organizations, count = set(Organization.objects.values_list("id", flat=True)), 0
    unlifted: dict[str, ledger.Line] = {}
    for _number, line in ledger.read(ledger.storage()):
        if line.get("organization") not in organizations or "plan" not in line:
            continue
        if line["kind"] == ledger.HOLD:
            unlifted[line["holds"][0]] = line
            continue
        if line["kind"] == ledger.RELEASE:
            unlifted.pop(line["plan"]["owners"][0], None)
        with tenant(line["organization"]):
            count += _replay(Actor.operator(line["organization"]), line)
    for line in unlifted.values():
        with tenant(line["organization"]):
            _hold(Actor.operator(line["organization"]), line)
    return count


def _replay(actor: Actor, line: ledger.Line) -> bool:
    if line["kind"] == ledger.UPLOADS:
        _remove_uploads(actor, line)
        return False
    plan = Plan.read(line["plan"])
    if line["kind"] == ledger.RELEASE:
        _release_if_later(actor, plan.owners[0], UUID(line["id"]))
        return False
    # The backup may be the newer of the two, and have this erasure done or deferred already.
    if Erasure.objects.filter(id=line["id"]).exists():
        return False
    plan = _as_backed_up(plan)
    touched = plan.shelves()
    if not (touched or plan.owners):
        return False
    _hold(actor, line)
    erasure = Erasure(
        id=line["id"],
        organization_id=actor.organization_id,
        kind=line["kind"],
        owner_ref=next(iter(plan.owners), None) or touched[0].owner_id,
        actor_kind=actor.kind,
    )
    carry_out(actor, erasure, plan, touched)
    return True


def _remove_uploads(actor: Actor, line: ledger.Line) -> None:
    """One that is withheld already goes when its hold is lifted."""
    if (in_use := Upload.objects.filter(pk__in=line["plan"]["uploads"], withheld=False)).exists():
        _hold(actor, line)
        uploads.remove(actor, in_use, "restore")


def _hold(actor: Actor, line: ledger.Line) -> None:
    for n, owner in enumerate(Owner.objects.filter(id__in=line["holds"], on_hold=False)):
        # Its id dates it to the line, so that only a later release ends it.
        legal_holds.hold(actor, owner, REPLAYED, UUID(int=UUID(line["id"]).int - n))


def _as_backed_up(noted: Plan) -> Plan:
    """The backup may lack a version's other sources, or have turns that were gone by then."""
    found = Plan(memories=noted.memories, versions=noted.versions)
    found.add_statements(Source.objects.filter(id__in=noted.sources))
    plan = Plan(sources=found.sources, sessions=noted.sessions, messages=noted.messages)
    plan.quotes = noted.quotes
    plan.add_versions(found.versions_erased()).add_quotes(of_a_speaker=bool(noted.owners))
    said = Message.objects.filter(id__in=plan.messages).exclude(content="")
    plan.messages = list(said.values_list("id", flat=True))
    # The ids count for an owner too: the backup may not have their words linked to them yet.
    if owner := Owner.objects.filter(id__in=noted.owners).first():
        plan.add_plan(plans.for_owner(owner))
    return plan


def _release_if_later(actor: Actor, owner_ref: UUID, lifted: UUID) -> None:
    """Ids sort by time. A hold in the backup that is newer than the line was placed after it."""
    if not LegalHold.objects.filter(owner=owner_ref, id__gt=lifted).exists():
        legal_holds.release(actor, owner_ref)
