from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from memories.actions.members import add_member, issue_password_link, remove_member
from memories.actions.organizations import operator_of
from memories.inputs import NewMember
from memoryhub.management.base import Subcommands, add_grants, picked, public_url


class Command(Subcommands):
    help = "Add and remove the staff who sign in to the screens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        create = self.verb(parser, "create", "Add a member, and print their password link.")
        add_grants(create, ("reviewer", "compliance", "admin"))
        link = self.verb(parser, "link", "Print a one-time link for choosing a new password.")
        remove = self.verb(parser, "remove", "Switch a member's account off.")
        for verb in (create, link, remove):
            verb.add_argument("email")

    def create(self, org: str, **options: Any) -> None:
        member = add_member(
            operator_of(org), NewMember.parse(picked(options, NewMember.model_fields))
        )
        self.link(org, member.email)

    def link(self, org: str, email: str, **options: Any) -> None:
        token = issue_password_link(operator_of(org), email)
        self.stdout.write(public_url() + reverse("password", args=[token]))

    def remove(self, org: str, email: str, **options: Any) -> None:
        remove_member(operator_of(org), email)
        self.stdout.write("Removed.")
