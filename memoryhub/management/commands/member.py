from argparse import ArgumentParser
from typing import Any

from memories.actions.accounts.members import (
    invite,
    issue_password_link,
    list_members,
    remove_member,
)
from memories.actions.accounts.organizations import operator_of
from memories.inputs import NewMember
from memoryhub.links import way_in
from memoryhub.management.base import Subcommands, add_grants, picked, public_url


class Command(Subcommands):
    help = "Add, list and remove the staff who sign in to the screens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        create = self.verb(parser, "create", "Add a member, and print their password link.")
        add_grants(create, ("reviewer", "compliance", "admin"))
        link = self.verb(parser, "link", "Print a one-time link for choosing a new password.")
        remove = self.verb(parser, "remove", "Switch a member's account off.")
        for verb in (create, link, remove):
            verb.add_argument("email")
        self.verb(parser, "list", "List the members.")

    def create(self, org: str, **options: Any) -> None:
        new = NewMember.parse(picked(options, NewMember.model_fields))
        self._show_link(invite(operator_of(org), new)[1])

    def link(self, org: str, email: str, **options: Any) -> None:
        self._show_link(issue_password_link(operator_of(org), email))

    def list(self, org: str, **options: Any) -> None:
        for member in list_members(operator_of(org)):
            self.stdout.write(f"{member.role:<10}  {member.status:<9}  {member.email}")

    def remove(self, org: str, email: str, **options: Any) -> None:
        remove_member(operator_of(org), email)
        self.stdout.write("Removed.")

    def _show_link(self, token: str | None) -> None:
        self.stdout.write(public_url() + way_in(token))
