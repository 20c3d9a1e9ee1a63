"""First set-up, choosing and changing a password, and where a member lands."""

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.actions.accounts import links, members
from memories.actions.accounts.password_login import change_password
from memories.errors import Conflict, Refusal
from memories.models import Member, SignInLink
from memories.rules.fields import MAX_NAME
from memories.ui.pages import refusal_page, staff_page
from memoryhub.console.forms import (
    ActionForm,
    existing_password,
    form_page,
    new_password,
    own_address,
    posted,
    takes_form,
)
from memoryhub.console.password_login import let_in
from memoryhub.links import absolute
from memoryhub.quickstart import first_calls


class PasswordForm(ActionForm):
    password = new_password(_("Password"))


class SetupForm(PasswordForm):
    organization = forms.CharField(label=_("Organization"), max_length=MAX_NAME)
    email = own_address(_("Your email"))
    field_order = ["organization", "email", "password"]


class PasswordChangeForm(ActionForm):
    current = existing_password(_("Current password"))
    password = new_password(_("New password"))


@require_safe
@staff_page(Permission.READ)
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    return redirect("reviews" if access.may(actor, Permission.REVIEW) else "owners")


@require_http_methods(["GET", "POST"])
def setup(request: HttpRequest, token: str) -> HttpResponse:
    form = SetupForm(request.POST or None)
    try:
        if links.peek(SignInLink, token).member:
            raise links.dead_link()
        if form.is_valid():
            admin, key = members.set_up(token, **form.cleaned_data)
            login(request, admin)
            calls = first_calls(absolute(request, "/").rstrip("/"), key)
            return render(request, "console/welcome.html", {"key": key, "calls": calls})
    except Conflict as taken:
        form.add_error("organization", taken.cause)
    except Refusal as refusal:
        return refusal_page(request, refusal)
    return form_page(request, "console/setup.html", form)


@require_http_methods(["GET", "POST"])
def password(request: HttpRequest, token: str) -> HttpResponse:
    form = PasswordForm(request.POST or None)
    try:
        if (member := links.peek(SignInLink, token).member) is None:
            raise links.dead_link()
        if form.is_valid():
            return let_in(request, members.choose_password(token, form.cleaned_data["password"]))
    except Refusal as refusal:
        return refusal_page(request, refusal)
    return form_page(request, "console/password.html", form, member=member)


@takes_form
@staff_page(Permission.READ)
def account(request: HttpRequest, actor: Actor) -> HttpResponse:
    assert isinstance(request.user, Member)
    form = PasswordChangeForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            typed = form.cleaned_data
            change_password(request.user, typed["current"], typed["password"])
            update_session_auth_hash(request, request.user)
            messages.success(request, _("Password changed. Your other sessions have ended."))
            return redirect("account")
    return form_page(request, "console/account.html", form)
