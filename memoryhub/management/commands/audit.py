import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from audit import checkpoint_files, handovers, sealed_export, signing
from audit.actors import Actor
from audit.findings import Verification
from memories.actions.accounts.organizations import operator_of
from memories.actions.compliance import seals
from memories.actions.compliance.signing_key import retire_key
from memories.models import Organization
from memoryhub.backup import unfinished
from memoryhub.management import base
from memoryhub.runtime import database
from memoryhub.runtime.server import sole_server

#: These need no database, or open it themselves.
UNPREPARED = ("check", "key", "rotate")
TIME = "%Y-%m-%d %H:%M:%S UTC"


class Command(base.Subcommands):
    help = "Verify the audit log, export it, check an export, and rotate the signing key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verify = self.verb(parser, "verify", "Seal what is new, then verify it all.", org=False)
        verify.add_argument("--org", metavar="NAME", help="default: every organization")
        export = self.verb(parser, "export", "Write the log with its checkpoints to a file.")
        export.add_argument("file", type=Path)
        check = self.verb(parser, "check", "Verify an export, with no database.", org=False)
        check.add_argument("file", type=Path)
        check.add_argument("--key", required=True, type=_key, help="the public key that you trust")
        key = self.verb(parser, "key", "Print the public key.", org=False)
        key.add_argument("--retired", action="store_true", help="print the earlier ones instead")
        rotate = self.verb(parser, "rotate", "Hand over to a new signing key.", org=False)
        rotate.add_argument(
            "--from", dest="old_key", required=True, type=_key, help="the old public key"
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["verb"] in UNPREPARED:
            return base.Command.execute(self, *args, **options)
        return super().execute(*args, **options)

    def handle(self, *args: Any, verb: str, **options: Any) -> None:
        # Django's commands have a `check` of their own.
        super().handle(verb="check_export" if verb == "check" else verb, **options)

    def verify(self, org: str | None, **options: Any) -> None:
        names = dict(Organization.objects.values_list("id", "name"))
        # Checkpoints also tell of an organization that was removed altogether.
        everyone = sorted({*names, *checkpoint_files.organizations()})
        actors = [operator_of(org)] if org else map(Actor.operator, everyone)
        intact = True
        for actor in actors:
            name = names.get(actor.organization_id, f"Organization {actor.organization_id} (gone)")
            intact &= self._report(name, seals.verify_log(actor))
        if not everyone:
            self.stdout.write("There are no organizations yet.")
        if not intact:
            raise CommandError("The audit log failed verification.")

    def export(self, org: str, file: Path, **options: Any) -> None:
        operator = operator_of(org)
        with file.open("xb") as output:
            output.writelines(seals.export_sealed(operator))
        self.stdout.write(f"Wrote {file}.")

    def check_export(self, file: Path, key: str, **options: Any) -> None:
        try:
            with file.open("rb") as lines:
                checked = sealed_export.check(lines, key)
        except sealed_export.Unusable as reason:
            raise CommandError(reason) from None
        name = f"Organization {checked.organization}, exported {checked.exported_at:{TIME}}"
        if not self._report(name, checked.found):
            raise CommandError("The export failed verification.")

    def key(self, retired: bool, **options: Any) -> None:
        present = signing.public_key()
        for key in sorted(handovers.retired_keys(present)) if retired else [present]:
            self.stdout.write(key)

    def rotate(self, old_key: str, **options: Any) -> None:
        with sole_server(), database.ready(unchecked=True):
            unfinished.refuse()
            database.refuse_if_in_use("rotating the signing key")
            retire_key(old_key.lower())
        self.stdout.write(f"The public key is now {signing.public_key()}.")

    def _report(self, name: str, found: Verification) -> bool:
        counts = f"entries: {found.entries}, checkpoints: {found.checkpoints}, head: {found.head}"
        lines = [f"{name}: intact ({counts})" if found.intact else f"{name}: FAILED"]
        lines += map(str, found.problems)
        if found.unsealed:
            lines.append(f"Newer entries, not yet sealed and so not verified: {found.unsealed}.")
        for restore in found.restores:
            lines.append(
                f"Restored {restore.at:{TIME}} from a backup of {restore.backup_taken_at:{TIME}}. "
                f"Sealed entries lost: {restore.entries_lost}."
            )
            if restore.replaced_bad_entry is not None:
                lines.append(f"The log it replaced failed at entry {restore.replaced_bad_entry}.")
        self.stdout.write("\n  ".join(lines))
        return found.intact


def _key(text: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{64}", text):
        raise ArgumentTypeError("must be the 64 hex digits that `memoryhub audit key` prints")
    return text
