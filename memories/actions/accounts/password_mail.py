"""Mails password links. A worker creates and sends each link, so that no token is stored in the
task queue and response times do not reveal which addresses have an account."""

import logging
from datetime import timedelta
from enum import StrEnum
from uuid import UUID

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django_q.tasks import async_task

from audit import log
from audit.actors import Actor
from audit.events import Event
from memories.actions.accounts import links
from memories.db.tenancy import tenant
from memories.models import Member, SignInLink

logger = logging.getLogger(__name__)

FORGOTTEN_LIFETIME = timedelta(hours=1)


class Occasion(StrEnum):
    INVITATION = "invitation"
    #: From an admin, to a member who has a password.
    NEW_LINK = "new_link"
    FORGOTTEN = "forgotten"


def enqueue(member: Member, occasion: Occasion) -> None:
    if settings.SENDS_MAIL:
        language = translation.get_language() or settings.LANGUAGE_CODE
        async_task("memories.tasks.mail_password_link", member.id, occasion.value, language)


def send(member_id: UUID, occasion: Occasion, language: str) -> None:
    member = Member.objects.select_related("organization").get(id=member_id)
    invites = occasion == Occasion.INVITATION
    if not member.is_active or (invites and member.has_usable_password()):
        return
    lifetime = FORGOTTEN_LIFETIME if occasion == Occasion.FORGOTTEN else links.SIGN_IN_LIFETIME
    with tenant(member.organization_id):
        token = links.issue(SignInLink, lifetime, member=member)[1]
        system = Actor.system(member.organization_id)
        log.record(system, Event.MEMBER_LINK_ISSUED, member=str(member.id), mail=occasion)
    # Never a request's Host header, which whoever asks for the mail can choose.
    url = settings.PUBLIC_URL + reverse("password", args=[token])
    context = {"organization": member.organization.name, "occasion": occasion, "url": url}
    subject = _("You are invited to memoryhub") if invites else _("Your memoryhub password")
    with translation.override(language):
        body = render_to_string("mail/password_link.txt", context)
        try:
            send_mail(str(subject), body, None, [member.email])
        except (OSError, ValueError):
            # django-q2 would store the exception, which can quote the address.
            logger.exception("Mail to member %s could not be sent", member.id)
