"""Signing in, and the way back in for somebody who has forgotten their password."""

from contextlib import suppress
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from memories.actions.accounts.password_login import (
    accounts_opened_by,
    anybody_uses_passwords,
    request_reset,
)
from memories.models import Member
from memoryhub.console.forms import (
    ActionForm,
    existing_password,
    form_page,
    own_address,
    posted,
    takes_form,
)

#: Names the member who last signed in with this browser.
BROWSER_COOKIE = "memoryhub_browser"
BROWSER_REMEMBERED = timedelta(days=180)


class SignInForm(ActionForm):
    username = own_address(_("Email"))
    password = existing_password(_("Password"))

    def choose(self, accounts: list[Member]) -> Member | None:
        """Asks for the organization if the password opens accounts in several."""
        for account in accounts:
            if len(accounts) == 1 or str(account.id) == self.data.get("account"):
                return account
        if not accounts:
            self.add_error(None, _("The email or the password is wrong."))
            return None
        choices: list[Any] = [(account.id, account.organization.name) for account in accounts]
        self.fields["account"] = forms.ChoiceField(label=_("Organization"), choices=choices)
        self.add_error(None, _("Choose an organization, and enter your password again."))
        return None


class ForgottenForm(ActionForm):
    email = own_address(_("Email"))


@takes_form
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(posted(request))
    wanted = request.POST.get("next") or request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(wanted, None)
    if form.is_valid():
        email, password = form.cleaned_data["username"], form.cleaned_data["password"]
        known = request.get_signed_cookie(BROWSER_COOKIE, "", max_age=BROWSER_REMEMBERED) or ""
        with form.showing_refusals():
            if member := form.choose(accounts_opened_by(email, password, client(request), known)):
                return let_in(request, member, wanted if is_ours else "")
    ways_in = {"sign_on": bool(settings.OIDC), "passwords": anybody_uses_passwords()}
    return form_page(request, "console/login.html", form, next=wanted, **ways_in)


@takes_form
def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(posted(request))
    if settings.SENDS_MAIL and form.is_valid():
        with form.showing_refusals():
            request_reset(form.cleaned_data["email"], client(request))
            return render(request, "console/forgotten.html", {"sent": True})
    return form_page(request, "console/forgotten.html", form, mails=settings.SENDS_MAIL)


def let_in(request: HttpRequest, member: Member, to: str = "") -> HttpResponse:
    login(request, member)
    response = HttpResponseRedirect(to or reverse("home"))
    response.set_signed_cookie(
        BROWSER_COOKIE,
        str(member.id),
        max_age=BROWSER_REMEMBERED,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def client(request: HttpRequest) -> str:
    """The caller's address, believing only as much of X-Forwarded-For as our proxies added."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    hops = [*forwarded, request.META.get("REMOTE_ADDR", "")]
    with suppress(IndexError, ValueError):
        address = ip_address(hops[-1 - settings.PROXIES].strip())
        if not isinstance(address, IPv6Address):
            return str(address)
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ip_network((address.packed, 64), strict=False))
    return hops[-1]
