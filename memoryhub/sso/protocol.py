"""The authorization code flow, with PKCE. The one module that imports allauth.

The state between `begin` and `finish` is kept in the session, so any web process can finish.
"""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from threading import BoundedSemaphore
from typing import Any

from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from requests import RequestException

from memories.errors import Forbidden, Invalid, Refusal
from memories.rules.sso import Identity
from memoryhub.links import absolute
from memoryhub.sso.claims import identity_in
from memoryhub.sso.configuration import is_protected

logger = logging.getLogger(__name__)

MAX_SUBJECT = 255
QUEUE_SECONDS = 1
#: A provider that hangs must not take every thread from the API.
_callers = BoundedSemaphore(max(1, settings.WEB_THREADS // 2))


class Mismatch(Exception):
    """The provider's response is invalid. The message quotes none of it, so it is safe to log."""


class Provider(OpenIDConnectProvider):
    def __init__(self, request: HttpRequest) -> None:
        app = SocialApp(
            provider=self.id,
            provider_id="staff",
            client_id=settings.OIDC.client_id,
            secret=settings.OIDC.client_secret,
            settings={
                "server_url": settings.OIDC.issuer.rstrip("/"),
                "scope": settings.OIDC.scopes,
                "oauth_pkce_enabled": True,
            },
        )
        super().__init__(request, app)

    def get_oauth2_adapter(self, request: HttpRequest) -> "Adapter":
        return Adapter(request, self.app.provider_id)


class Adapter(OpenIDConnectOAuth2Adapter):
    def get_provider(self) -> Provider:
        return Provider(self.request)

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return absolute(request, reverse("sign-on-callback"))

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        config = super().openid_config
        if config["issuer"] != settings.OIDC.issuer:
            raise Mismatch("its issuer is not exactly MEMORYHUB_OIDC_ISSUER")
        used = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint")
        if not all(is_protected(config[name]) for name in used if name in config):
            raise Mismatch("one of its endpoints is not https")
        return config

    def identify(self, state: dict[str, Any]) -> Identity:
        app = self.get_provider().app
        client = self.get_client(self.request, app)
        try:
            tokens = self.get_access_token_data(
                self.request, app, client, state["pkce_code_verifier"]
            )
        except OAuth2Error:
            raise Mismatch("it gave no token; check MEMORYHUB_OIDC_CLIENT_SECRET") from None
        try:
            token = self._decode_id_token(app, tokens["id_token"])
        except OAuth2Error:
            raise Mismatch("its ID token has expired, or has another issuer or audience") from None
        if token.get("nonce") != state["data"]["nonce"]:
            raise Mismatch("its ID token is for another sign-in")
        userinfo = token
        if "userinfo_endpoint" in self.openid_config:
            userinfo = self._fetch_user_info(tokens["access_token"])
        subject = token["sub"]
        if not (0 < len(subject) <= MAX_SUBJECT and subject.isprintable()):
            raise Mismatch("its subject is malformed")
        if userinfo["sub"] != subject:
            raise Mismatch("its user information is about somebody else")
        return identity_in(settings.OIDC, token, userinfo)


def begin(request: HttpRequest, wanted: str) -> str:
    """Where to send the browser."""
    nonce = {"nonce": secrets.token_urlsafe()}
    with _calling_provider():
        return (
            Provider(request).redirect(request, "login", wanted, nonce, auth_params={**nonce}).url
        )


def finish(request: HttpRequest) -> tuple[Identity, str]:
    """Handles the provider's callback. Returns the identity and the page to go to next."""
    provider = Provider(request)
    try:
        state = provider.unstash_redirect_state(request, request.GET.get("state", ""))
    except PermissionDenied:
        raise Invalid(_("This sign-in has expired, or began in another browser.")) from None
    if request.GET.get("error") == "access_denied":
        raise Forbidden(_("Signing in was cancelled, or your identity provider declined it."))
    with _calling_provider():
        if "error" in request.GET or not request.GET.get("code"):
            raise Mismatch("it gave no code; check the client and MEMORYHUB_OIDC_SCOPES")
        return provider.get_oauth2_adapter(request).identify(state), state.get("next", "")


@contextmanager
def _calling_provider() -> Iterator[None]:
    down = _("Your identity provider is not answering. Try again in a few minutes.")
    unusable = _(
        "Your identity provider's answer cannot be used. If it happens again, tell an admin."
    )
    if not _callers.acquire(timeout=QUEUE_SECONDS):
        raise Refusal(down, status=503)
    try:
        yield
    except RequestException as error:
        logger.error("The identity provider gave no answer (%s).", type(error).__name__)
        raise Refusal(down, status=503) from None
    except Mismatch as mismatch:
        logger.error("The identity provider's answer was refused: %s.", mismatch)
        raise Refusal(unusable, status=502) from None
    except (AttributeError, LookupError, TypeError, ValueError):
        # allauth takes the shape of the provider's JSON on trust.
        logger.exception("The identity provider's answer is malformed.")
        raise Refusal(unusable, status=502) from None
    finally:
        _callers.release()
