from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from memories.actions.accounts.keys import create_key, list_keys, revoke_key, rotate_key
from memories.actions.accounts.organizations import operator_of
from memories.inputs import NewKey
from memories.inputs.accounts import Rotation
from memoryhub.management.base import Subcommands, add_grants, picked


class Command(Subcommands):
    help = "Create, list, rotate and revoke API keys."

    def add_arguments(self, parser: ArgumentParser) -> None:
        create = self.verb(parser, "create", "Print a new key. It cannot be shown again.")
        add_grants(create, ("agent", "host", "reviewer", "compliance", "admin"))
        create.add_argument("--name", help="what screens and logs call it")
        self.verb(parser, "list", "List the keys.")
        rotate = self.verb(parser, "rotate", "Print a key that replaces another.")
        rotate.add_argument("id", type=UUID)
        rotate.add_argument(
            "--overlap", type=int, help="seconds for which the old key still works. Default: a day"
        )
        self.verb(parser, "revoke", "Revoke a key at once.").add_argument("id", type=UUID)

    def create(self, org: str, **options: Any) -> None:
        new = NewKey.parse(picked(options, NewKey.model_fields))
        self.stdout.write(create_key(operator_of(org), new)[1])

    def list(self, org: str, **options: Any) -> None:
        for key in list_keys(operator_of(org)):
            state = f"{key.status:<8}"
            self.stdout.write(f"{key.id}  {key.prefix}…  {key.role:<10}  {state}  {key.name}")

    def rotate(self, org: str, id: UUID, overlap: int | None, **options: Any) -> None:
        self.stdout.write(rotate_key(operator_of(org), id, Rotation.parse({"overlap": overlap}))[1])

    def revoke(self, org: str, id: UUID, **options: Any) -> None:
        revoke_key(operator_of(org), id)
        self.stdout.write("Revoked.")
