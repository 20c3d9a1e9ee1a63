"""An organization that exists only within one transaction, so that evaluating leaves nothing."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from uuid import uuid4

from django.db import transaction

from audit.actors import Actor, Role
from memories.actions.accounts.namespaces import change_policy
from memories.actions.accounts.organizations import create_organization
from memories.actions.recall import recall
from memories.actions.write import write_memories
from memories.errors import SetupError
from memories.inputs import DEFAULT_NAMESPACE, NewOrganization, Question, Write
from memories.rules.policy import Policy
from memories.writing.admit import accepted


class Actions:
    """The service that `evaluate` takes, calling the actions in this process."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor

    def write(self, writes: list[dict[str, Any]]) -> list[Hashable]:
        results = write_memories(self._actor, [Write.parse(write) for write in writes])
        return [(result.id, result.version) for result in map(accepted, results)]

    def recall(self, owner_id: str, query: str, top_k: int) -> list[Hashable]:
        question = Question.parse({"owner_id": owner_id, "query": query, "top_k": top_k})
        answer = recall(self._actor, question)
        if answer.keywords_only:
            raise SetupError("The embedding service is down, so the scores would mean nothing.")
        return [(result.id, result.version) for result in answer.results]


@contextmanager
def scratch_organization(policy: Policy) -> Iterator[Actor]:
    with transaction.atomic():
        operator = Actor.operator(create_organization(NewOrganization(name=uuid4().hex)).id)
        change_policy(operator, DEFAULT_NAMESPACE, policy)
        yield replace(operator, role=Role.HOST)
        transaction.set_rollback(True)
