from argparse import ArgumentParser
from typing import Any

from memories.actions.accounts.organizations import create_organization
from memories.inputs import NewOrganization
from memories.models import Organization
from memoryhub.management.base import Subcommands


class Command(Subcommands):
    help = "Create and list organizations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.verb(parser, "create", "Create an organization.", org=False).add_argument("name")
        self.verb(parser, "list", "List the organizations.", org=False)

    def create(self, name: str, **options: Any) -> None:
        organization = create_organization(NewOrganization.parse({"name": name}))
        self.stdout.write(f"Created the organization {organization.name}.")

    def list(self, **options: Any) -> None:
        for organization in Organization.objects.order_by("name"):
            self.stdout.write(organization.name)
