"""After a restore, revokes again the access that was revoked since the backup.

It never grants a namespace or the admin role. A restore may be meant to undo an intruder's changes,
and someone who can write to the ledger must gain nothing by it.
"""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from audit import log
from audit.actors import Actor, Role
from audit.events import Event
from audit.models import Entry
from memories.actions.accounts import grants, keys, members
from memories.digests import new_token
from memories.models import ApiKey, Member, Namespace, PanelLink, SignInLink
from memories.models.principals import Principal


def reapply_access(actor: Actor, entries: Iterable[Entry]) -> None:
    for entry in entries:
        if entry.event.startswith("key."):
            if key := keys.list_keys(actor).filter(id=entry.details["key"]).first():
                _restrict_key(actor, key, entry)
        elif entry.event.startswith("member."):
            # Members set their own passwords, so those entries name them only as the actor.
            named = entry.details.get("member", entry.actor_id)
            if member := members.list_members(actor).filter(id=named).first():
                _restrict_member(actor, member, entry)


def _restrict_key(actor: Actor, key: ApiKey, entry: Entry) -> None:
    if entry.event == Event.KEY_REVOKED:
        keys.revoke_key(actor, key.id)
    elif entry.event == Event.KEY_ROTATED and key.expires_at is None:
        key.expires_at = entry.at + timedelta(seconds=entry.details["overlap"])
        key.save(update_fields=["expires_at"])
        log.record(actor, Event.KEY_CHANGED, key=str(key.id), expires_at=key.expires_at.isoformat())
    elif narrowed := _narrow(key, entry.details):
        PanelLink.objects.filter(issued_by=key).delete()
        log.record(actor, Event.KEY_CHANGED, key=str(key.id), **narrowed)


def _restrict_member(actor: Actor, member: Member, entry: Entry) -> None:
    match entry.event:
        case Event.MEMBER_REMOVED | Event.MEMBER_SUSPENDED:
            follows_groups = member.follows_groups and entry.event == Event.MEMBER_SUSPENDED
            if member.is_active or follows_groups != member.follows_groups:
                member.follows_groups = follows_groups
                members.switch_off(actor, member, Event(entry.event))
        case Event.MEMBER_CHANGED:
            if narrowed := _narrow(member, entry.details):
                log.record(actor, Event.MEMBER_CHANGED, member=str(member.id), **narrowed)
        case Event.MEMBER_LINKED if entry.details["follows_groups"]:
            members.drop_password(member)
            log.record(actor, Event.MEMBER_CHANGED, member=str(member.id), password_ended=True)
        case Event.MEMBER_PASSWORD_SET if member.has_usable_password():
            # The password changed after the backup, and the ledger lacks the new hash. Set a random
            # one: with an unusable password, "Forgot your password?" would not work.
            member.set_password(new_token())
            member.save(update_fields=["password"])
            log.record(actor, Event.MEMBER_CHANGED, member=str(member.id), password_ended=True)
    if entry.event != Event.MEMBER_CHANGED:
        SignInLink.objects.filter(member=member).delete()


def _narrow(principal: Principal, logged: dict[str, Any]) -> dict[str, Any]:
    """Keeps only the access held both before and after a logged change. Returns what changed."""
    before = {name: getattr(principal, name) for name in ("role", *grants.COLUMNS)}
    after = before | {name: logged[name] for name in before if name in logged}
    named = {*before["namespace_ids"], *after["namespace_ids"]}
    both = {
        "role": before["role"] if after["role"] == Role.ADMIN else after["role"],
        "all_namespaces": before["all_namespaces"] and after["all_namespaces"],
        "namespace_ids": sorted(named & _reached(before) & _reached(after)),
        "propose_ids": sorted({*before["propose_ids"]} & {*after["propose_ids"]}),
    }
    changed = {name: value for name, value in both.items() if value != before[name]}
    for name, value in changed.items():
        setattr(principal, name, value)
    principal.save(update_fields=list(changed))
    return changed


def _reached(columns: dict[str, Any]) -> set[int]:
    unshared = Namespace.objects.filter(shared=False).values_list("id", flat=True)
    return {*columns["namespace_ids"], *(unshared if columns["all_namespaces"] else ())}
