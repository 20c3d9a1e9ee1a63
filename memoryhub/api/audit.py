from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from audit import models
from audit.events import Event
from audit.search import EntryFilter
from memories.access import Permission
from memories.directory import Directory
from memoryhub.api import shapes
from memoryhub.api.endpoint import Endpoint
from memoryhub.api.schema import filtered_by, page_of


@dataclass
class Entry:
    id: int
    at: datetime
    event: Event
    actor: shapes.Who
    owner_ref: UUID | None
    namespace: str | None
    memory_id: UUID | None
    version: int | None
    details: dict[str, Any]

    @classmethod
    def of(cls, row: models.Entry, directory: Directory) -> "Entry":
        return shapes.filled(
            cls,
            row,
            actor=shapes.who(row.actor_kind, row.actor_id),
            namespace=directory.namespaces.get(row.namespace_id or 0),
        )


class Audit(Endpoint):
    needs = {"get": Permission.AUDIT}

    @extend_schema(
        operation_id="list_audit", parameters=filtered_by(EntryFilter), responses=page_of(Entry)
    )
    def get(self, request: Request) -> Response:
        """The audit log, newest first. It holds ids and codes, never anybody's text."""
        directory = Directory(self.actor)
        with self.reading():
            found = EntryFilter(self.filters(EntryFilter), self.actor, directory)
            return self.page(found, lambda rows: [Entry.of(row, directory) for row in rows])
