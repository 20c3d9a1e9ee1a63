"""First set-up, choosing a password, and where a member lands."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from audit.actors import Actor
from memories import access
from memories.access import Permission
from memories.actions import links, members
from memories.errors import Conflict, Refusal
from memories.models import SignInLink
from memories.pages import refusal_page, staff_page
from memories.rules.fields import MAX_NAME
from memoryhub.links import absolute
from memoryhub.quickstart import first_calls


class PasswordForm(forms.Form):
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 8 characters."),
        strip=False,
        max_length=1_000,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class SetupForm(PasswordForm):
    organization = forms.CharField(label=_("Organization"), max_length=MAX_NAME)
    email = forms.EmailField(
        label=_("Your email"),
        max_length=MAX_NAME - 1,
        widget=forms.EmailInput({"autocomplete": "username"}),
    )
    field_order = ["organization", "email", "password"]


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
        form.add_error("email" if taken.errors else "organization", taken.cause)
    except Refusal as refusal:
        return refusal_page(request, refusal)
    return render(request, "console/setup.html", {"form": form}, status=400 if form.errors else 200)


@require_http_methods(["GET", "POST"])
def password(request: HttpRequest, token: str) -> HttpResponse:
    form = PasswordForm(request.POST or None)
    try:
        if (member := links.peek(SignInLink, token).member) is None:
            raise links.dead_link()
        if form.is_valid():
            login(request, members.choose_password(token, form.cleaned_data["password"]))
            return redirect("home")
    except Refusal as refusal:
        return refusal_page(request, refusal)
    context = {"form": form, "member": member}
    return render(request, "console/password.html", context, status=400 if form.errors else 200)
