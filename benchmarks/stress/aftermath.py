"""What the clients were told, beside what is stored. Each check yields what it finds wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import JSONField, TextField, UUIDField

from audit.models import Entry
from benchmarks.stress.traffic import Account
from memories.actions.compliance import ledger
from memories.models import Erasure, Job, Memory, Message, Source, Version
from memories.models.job import JobStatus
from memories.personal_data import PERSONAL_TABLES
from review.models import Decision

_NAME_OR_ID = re.compile(r"zq[a-z]+\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def ledger_ids() -> set[str]:
    return {line["id"] for _number, line in ledger.read(ledger.storage()) if "plan" in line}


@dataclass
class Aftermath:
    """Use it within the organization's `tenant`."""

    accounts: list[Account]
    in_ledger: set[str]

    def __post_init__(self) -> None:
        # The audit log outlives an owner, and so can say which opaque id was theirs.
        owner_of = dict(_rows(Entry.objects, "memory_id", "owner_ref"))
        self.refs = {each.name: owner_of.get(each.memory_ids[0]) for each in self.accounts}
        self.receipts = dict(_rows(Erasure.objects, "owner_ref", "id"))
        # An erasure that got no answer may have happened or not. Its receipt decides which.
        self.erased = [
            each
            for each in self.accounts
            if each.receipt or (each.erasure_asked and self.refs[each.name] in self.receipts)
        ]
        names = {each.name for each in self.erased}
        self.kept = [each for each in self.accounts if each.name not in names]

    def writes(self) -> Iterator[str]:
        stored = _grouped(
            Source.objects.filter(version__index_entry__isnull=False),
            *("message_id", "version__memory_id", "version__content"),
        )
        for owner in self.kept:
            for reference, (write, answer) in owner.writes.items():
                if stored[reference] != [(answer["id"], write["content"])]:
                    yield f"{reference} was {answer['outcome']}, and is {stored[reference]}"

    def changes(self) -> Iterator[str]:
        keyed = Version.objects.filter(status="active").exclude(key="")
        values = _grouped(keyed, "shelf__owner__external_id", "key", "content")
        for owner in self.kept:
            if sorted(values[owner.name]) != sorted(owner.values.items()):
                yield f"{owner.name} has {values[owner.name]}, not {owner.values}"

    def decisions(self) -> Iterator[str]:
        stored = _grouped(Decision.objects, "version_id", "approved")
        for owner in self.kept:
            for review, approved in owner.decisions.items():
                if stored[review] != [(str(approved),)]:
                    yield f"review {review} has the decisions {stored[review]}"

    def deletes(self) -> Iterator[str]:
        status = dict(_rows(Memory.objects, "id", "current__status"))
        for owner in self.kept:
            for memory in owner.memory_ids:
                if (status.get(memory) == "deleted") != (memory in owner.deleted):
                    yield f"memory {memory} is {status.get(memory)}"

    def messages(self) -> Iterator[str]:
        stored = _grouped(Message.objects, "session__shelf__owner__external_id", "content")
        for owner in self.kept:
            if sorted(said for (said,) in stored[owner.name]) != sorted(owner.messages):
                yield f"{owner.name} sent {len(owner.messages)}, and has {len(stored[owner.name])}"

    def jobs(self) -> Iterator[str]:
        """The model finds one memory in each message, so each must be the source of just one."""
        jobs = {str(job.id): job for job in Job.objects.all()}
        quoted = Counter(text for (text,) in _rows(Source.objects.exclude(extractor=""), "text"))
        for owner in self.kept:
            done = [jobs[id] for id in owner.jobs & {*jobs} if jobs[id].status == JobStatus.DONE]
            if len(done) < len(owner.jobs):
                yield f"{owner.name} has {len(owner.jobs) - len(done)} jobs lost or unfinished"
            elif (results := sum(len(job.results) for job in done)) != len(owner.messages):
                yield f"{owner.name} has {results} results for {len(owner.messages)} messages"
            else:
                yield from (f"{quoted[m]} of {m}" for m in owner.messages if quoted[m] != 1)

    def erasures(self) -> Iterator[str]:
        """Nothing is left of an owner with a receipt. The other checks find all of one without."""
        whose = {
            mark: owner.name
            for owner in self.erased
            for mark in (owner.name, self.refs[owner.name], *owner.memory_ids, *owner.jobs)
        }
        # By reading every row, since a lookup by owner would miss one that has lost its parent.
        for holding in PERSONAL_TABLES:
            columns = [
                column.attname
                for column in holding.model._meta.concrete_fields
                if column.is_relation or isinstance(column, TextField | UUIDField | JSONField)
            ]
            everything = " ".join(map(" ".join, _rows(holding.rows(), *columns)))
            for name in {whose[mark] for mark in _NAME_OR_ID.findall(everything) if mark in whose}:
                yield f"{name} is still in {holding.kind}"

    def receipts_and_ledger(self) -> Iterator[str]:
        for owner in self.erased:
            receipt = self.receipts.get(self.refs[owner.name])
            if receipt is None or owner.receipt not in (None, receipt):
                yield f"{owner.name} has no receipt"
            elif receipt not in self.in_ledger:
                yield f"{owner.name} has no line in the ledger"

    def problems(self) -> dict[str, list[str]]:
        checks = (
            *(self.writes, self.changes, self.decisions, self.deletes, self.messages, self.jobs),
            *(self.erasures, self.receipts_and_ledger),
        )
        return {check.__name__: list(check()) for check in checks}


def _rows(found: Any, *columns: str) -> list[tuple[str, ...]]:
    return [tuple(map(str, row)) for row in found.values_list(*columns)]


def _grouped(found: Any, *columns: str) -> dict[str, list[tuple[str, ...]]]:
    groups = defaultdict(list)
    for row in _rows(found, *columns):
        groups[row[0]].append(row[1:])
    return groups
