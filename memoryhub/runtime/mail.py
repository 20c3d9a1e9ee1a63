"""Django's mail settings, from MEMORYHUB_EMAIL_URL."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from memoryhub.runtime.configuration import PREFIX, Environment

PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}


def mail_settings(env: Environment) -> dict[str, Any]:
    if not (url := env.text("EMAIL_URL")):
        return {}
    site = urlsplit(env.text("PUBLIC_URL", needed_by="EMAIL_URL")).hostname
    with suppress(ValueError):
        if (parts := urlsplit(url)).scheme in PORTS and parts.hostname:
            config = environ.Env.email_url_config(url)
            return config | {
                "EMAIL_PORT": parts.port or PORTS[parts.scheme],
                "EMAIL_TIMEOUT": 30,
                "DEFAULT_FROM_EMAIL": config.pop("OPTIONS", {}).get("FROM", f"memoryhub@{site}"),
            }
    raise ImproperlyConfigured(
        f"{PREFIX}EMAIL_URL must be an smtp://, smtp+tls:// or smtp+ssl:// URL with a host."
    )
