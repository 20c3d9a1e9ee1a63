"""A separate organization to look around in, filled through the real actions."""

import json
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse

from audit.actors import Actor
from memories.actions.accounts import keys, members
from memories.actions.accounts.namespaces import create_namespace
from memories.actions.accounts.organizations import create_organization
from memories.actions.accounts.panel_links import issue_panel_link
from memories.actions.compliance import requests
from memories.errors import Conflict, SetupError
from memories.inputs import NewKey, NewMember, NewNamespace, NewOrganization, PanelRequest
from memories.models import Organization
from memories.models.compliance import RequestKind
from memoryhub.demo import feedback, story
from memoryhub.quickstart import curl

NAME = "memoryhub demo"
STAFF_ROLES = ("reviewer", "compliance", "admin")
KEY_NAMES = {"agent": "Support assistant", "host": "Customer portal"}
PANEL_LINK_LIFETIME = timedelta(days=1)


def ways_in(url: str) -> str:
    """Makes the demo if it is not there yet, and says how to enter it in each role."""
    # Kept, unlike real credentials, so that every start can print them again.
    saved = settings.DATA_DIR / "secrets" / "demo.json"
    if not Organization.objects.filter(is_demo=True).exists():
        saved.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        saved.touch(mode=0o600)
        try:
            with transaction.atomic():
                saved.write_text(json.dumps(_create()))
        except Conflict:
            raise SetupError(f"The demo's name or addresses are taken: rename '{NAME}'.") from None
    if not saved.exists():
        return "The demo organization exists, but this data folder does not hold its credentials."

    credentials = json.loads(saved.read_text())
    operator = Actor.operator(Organization.objects.get(is_demo=True).id)
    lines = [
        f"Demo: sign in at {url}{reverse('login')} with the password {credentials['password']}"
    ]
    lines += [f"  {role:<11}{_email(role)}" for role in STAFF_ROLES]
    for owner_id in story.PANEL_OWNERS:
        _, token = issue_panel_link(operator, PanelRequest(owner_id=owner_id), PANEL_LINK_LIFETIME)
        lines.append(f"  {'owner':<11}{url}{reverse('panel-enter', args=[token])}  ({owner_id})")
    lines += [f"  {role:<11}{credentials[role]}" for role in KEY_NAMES]
    lines += [
        "",
        "Try a recall:",
        f"  {curl(url, credentials['agent'], 'recall', story.FIRST_RECALL)}",
    ]
    return "\n".join(lines)


def _create() -> dict[str, str]:
    operator = Actor.operator(create_organization(NewOrganization(name=NAME), is_demo=True).id)
    for namespace in story.NAMESPACES:
        create_namespace(operator, NewNamespace.parse(namespace))
    reach = {"all_namespaces": True, "propose": [story.SHARED]}

    credentials = {"password": secrets.token_hex(6)}
    cast: dict[str, Actor] = {}
    for role in STAFF_ROLES:
        member = members.add_member(
            operator, NewMember.parse({"role": role, "email": _email(role), **reach})
        )
        members.set_password(member, credentials["password"])
        cast[role] = member.actor
    for role, name in KEY_NAMES.items():
        key, credentials[role] = keys.create_key(
            operator, NewKey.parse({"role": role, "name": name, **reach})
        )
        cast[role] = key.actor
    story.play(cast["agent"], cast["host"], cast["reviewer"])
    feedback.play(cast["agent"])
    asked = requests.NewRequest(owner_id=next(iter(story.PANEL_OWNERS)), kind=RequestKind.ACCESS)
    requests.receive(cast["compliance"], asked)
    return credentials


def _email(role: str) -> str:
    return f"{role}@demo.example"
