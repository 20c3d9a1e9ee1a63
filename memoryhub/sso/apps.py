"""allauth speaks the protocol for us, and its modules import only if these two apps are installed.

Its accounts are not used, so it gets no tables, middleware or pages: there is no sign-up to close,
no token is stored, and the database is the same with a provider as without.
"""

from django.apps import AppConfig


class WithoutTables(AppConfig):
    def import_models(self) -> None:
        self.models = {}


class Account(WithoutTables):
    name = "allauth.account"


class SocialAccount(WithoutTables):
    name = "allauth.socialaccount"
