from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from memories import access, browse
from memories.access import Permission
from memories.actions.delete import delete_memory, delete_versions
from memories.actions.edit import edit_memory
from memories.actions.recall import recall
from memories.db import sql
from memories.db.tenancy import tenant
from memories.errors import Invalid
from memories.inputs import DEFAULT_NAMESPACE, Edit, Question
from memories.models import Memory, Version
from memories.recall.answer import Recalled
from memories.rules.vocabulary import REMOVED, Outcome, Status
from memoryhub.api.mem0 import shapes
from memoryhub.api.mem0.adding import kept_words
from memoryhub.api.mem0.endpoint import Mem0Endpoint
from memoryhub.api.mem0.filters import ENTITIES, Scope
from memoryhub.api.mem0.inputs import Deletion, Paging, Query, Removal, Selection, Update
from memoryhub.links import absolute

_TIMES = """
    SELECT memory.id, memory.created_at, version.recorded_at
    FROM memories_memory memory JOIN memories_version version ON version.id = memory.current_id
    WHERE memory.id = ANY(%s::uuid[])
"""


class Ping(Mem0Endpoint):
    needs = {"get": Permission.READ}

    def get(self, request: Request) -> Response:
        """The client's constructor insists on both ids."""
        ids = {"org_id": str(self.actor.organization_id), "project_id": DEFAULT_NAMESPACE}
        return Response(ids | {"status": "ok"})


class Search(Mem0Endpoint):
    needs = {"post": Permission.RECALL}

    def post(self, request: Request) -> Response:
        asked = self.body(Query)
        scope = Scope.of(asked.filters, {"metadata": asked.metadata})
        question = Question(
            owner_id=scope.owner_id,
            query=asked.query,
            top_k=asked.top_k,
            attributes=scope.attributes or None,
        )
        found = [r for r in recall(self.actor, question).results if r.score >= asked.threshold]
        return Response({"results": self._dated(found) if found else []})

    def _dated(self, found: list[Recalled]) -> list[shapes.Json]:
        with tenant(self.actor.organization_id, by_index=True):
            times = {id: rest for id, *rest in sql.run(_TIMES, [[each.id for each in found]])}
        return [shapes.recalled(each, *times[each.id]) for each in found if each.id in times]


class Listing(Mem0Endpoint):
    needs = {"post": Permission.READ}

    def post(self, request: Request) -> Response:
        self.allow_parameters(Paging.model_fields)
        paging = Paging.parse(request.query_params.dict())
        scope = Scope.of(Selection.parse(request.data).filters)
        end = paging.page * paging.page_size
        with self.reading():
            theirs = access.memories(self.actor).filter(scope.versions("current_"))
            found = browse.with_status(theirs, Status.ACTIVE).order_by("-id")
            count, rows = found.count(), list(found[end - paging.page_size : end])
            self.hand_out(map(browse.current_version, rows))
        here = absolute(request, request.get_full_path())
        before, after = (replace_query_param(here, "page", paging.page + n) for n in (-1, 1))
        return Response(
            {
                "count": count,
                "next": after if end < count else None,
                "previous": before if paging.page > 1 else None,
                "results": list(map(shapes.stored, rows)),
            }
        )


class AllMemories(Mem0Endpoint):
    needs = {"delete": Permission.DELETE}

    def delete(self, request: Request) -> Response:
        self.allow_parameters(Removal.model_fields)
        scope = Removal.parse(request.query_params.dict()).scope
        with tenant(self.actor.organization_id):
            delete_versions(self.actor, Version.objects.filter(scope.versions()))
        return Response({"message": "The memories are deleted."})


class OneMemory(Mem0Endpoint):
    names_memory = True
    needs = {"get": Permission.READ, "put": Permission.EDIT, "delete": Permission.DELETE}

    def get(self, request: Request, id: UUID) -> Response:
        return Response(self._shown(id))

    def put(self, request: Request, id: UUID) -> Response:
        update = self.body(Update)
        with self.reading():
            current = browse.current_version(self._find(id))
            # Without new words, the answer repeats the stored ones.
            self.hand_out([] if update.text else [current])
        if current.expires_at and "expiration_date" in request.data and not update.expiration_date:
            raise Invalid("can be changed, but not removed", field="expiration_date")
        entities = {name: value for name, value in current.attributes.items() if name in ENTITIES}
        edit: dict[str, Any] = {
            "version": current.number,
            "content": update.text,
            "attributes": None if update.metadata is None else update.metadata | entities,
            "occurred_at": update.timestamp,
            "expires_at": update.expiration_date,
        }
        result = edit_memory(self.actor, id, Edit.parse(edit))
        words = kept_words(self.actor, result, update.text or current.content)
        answer = shapes.decided(result, words) | {"text": words}
        if result.outcome in (Outcome.HELD, Outcome.SUPPRESSED):
            return Response(answer, 202 if result.outcome == Outcome.HELD else 200)
        # An edit that repeats another memory is folded into that one.
        return Response(answer | self._shown(result.id))

    def delete(self, request: Request, id: UUID) -> Response:
        Deletion.parse(request.query_params.dict())
        delete_memory(self.actor, id)
        return Response({"message": "The memory is deleted."})

    def _shown(self, id: UUID) -> shapes.Json:
        with self.reading():
            memory = self._find(id)
            self.hand_out([browse.current_version(memory)])
        return shapes.stored(memory)

    def _find(self, id: UUID) -> Memory:
        memory = access.find_memory(self.actor, id)
        if memory.current.status_now in REMOVED:
            raise access.no_such_memory()
        return memory


class History(Mem0Endpoint):
    names_memory = True
    needs = {"get": Permission.READ}

    def get(self, request: Request, id: UUID) -> Response:
        with self.reading():
            memory = access.find_memory(self.actor, id)
            versions = memory.versions.select_related("shelf").order_by("number")
            self.hand_out(filter(shapes.is_in_history, versions))
            return Response(list(shapes.history(memory, versions)))
