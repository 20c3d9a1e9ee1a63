from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from audit.actors import Actor
from memories.actions.accounts.organizations import operator_of
from memories.actions.imports import control
from memories.actions.imports.receive import Watcher, dry_run, receive
from memories.actions.imports.work import work
from memories.db.tenancy import tenant
from memories.models import Import
from memories.models.imports import ImportStage
from memories.transfer.items import REASONS, Destination
from memories.transfer.records import FORMATS
from memoryhub.management.base import DatabaseCommand, picked

BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


class Command(DatabaseCommand):
    help = "Import conversations or memories from a file. Run it again to go on after a crash."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE", help="its format is recognised")
        add("--org", required=True, metavar="NAME", help="the organization")
        add("--owner", dest="owner_id", metavar="ID", help="for whatever names no owner itself")
        add("--namespace", metavar="N", help="for whatever names no namespace itself")
        add("--time-zone", metavar="ZONE", help="for times without an offset. Default: UTC")
        add("--date-order", choices=("day_first", "month_first"), help="how to read 01/02/2026")
        add("--dry-run", action="store_true", help="say what the file holds, and store nothing")

    def handle(self, *args: Any, file: Path, org: str, **options: Any) -> None:
        operator = operator_of(org)
        to = Destination.parse(picked(options, Destination.model_fields))
        with file.open("rb") as opened, _progress("Reading") as watch:
            if not opened.seekable():
                raise CommandError("FILE must be a file, not a pipe.")
            if options["dry_run"]:
                with dry_run(operator, opened, file.name, to, watch) as run:
                    self._report(run)
                self.stdout.write("This was a dry run: nothing was stored.")
                return
            run = receive(operator, opened, file.name, to, watch)
        if run.stage == ImportStage.PREVIEW:
            run = control.start(operator, run.id, by_workers=False)
        run = _see_through(operator, run)
        with tenant(operator.organization_id):
            self._report(run)
        if run.stage != ImportStage.DONE:
            raise CommandError(f"Import {run.id} did not finish: it is {run.stage}.")
        self.stdout.write(f"Import {run.id} has finished.")

    def _report(self, run: Import) -> None:
        say = self.stdout.write
        for row in control.skipped_rows(run).iterator():
            cause = filter(None, [row.field, row.detail or str(REASONS[row.reason])])
            say(f"Skipped {row.place}: {': '.join(cause)}")
        say(f"Format: {FORMATS[run.format]}")
        say(f"Found: {_listed(run.found)}")
        if control.restores(run):
            say("The organization was empty, so the export is copied as it is.")
        if run.stage != ImportStage.PREVIEW:
            say(f"Result: {_listed(run.outcomes | {'skipped': run.skipped})}")
        if waiting := control.extractions_waiting(run):
            say(f"{waiting} extractions wait for the language model. `memoryhub serve` retries.")


def _see_through(operator: Actor, run: Import) -> Import:
    """A worker may take turns at it too."""
    with _progress("Importing") as watch:
        while run.stage == ImportStage.RUNNING:
            work(operator.organization_id, run.id, seconds=1)
            with tenant(operator.organization_id):
                run = control.find_import(operator, run.id)
            watch(run.done / (run.total or 1))
    return run


@contextmanager
def _progress(label: str) -> Iterator[Watcher]:
    with tqdm(desc=label, total=1_000, bar_format=BAR, leave=False, disable=None) as bar:
        yield lambda share: bar.update(int(1_000 * share) - bar.n)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count) or "nothing"
