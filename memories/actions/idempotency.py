"""Makes a retried request safe: its work happens once, and each try gets the first one's result."""

from collections.abc import Callable
from typing import Any

from audit.actors import Actor
from memories.digests import digest
from memories.errors import Conflict, Refusal
from memories.models import IdempotentRequest
from memories.tenancy import tenant


def once(actor: Actor, key: str, request: object, work: Callable[[], Any]) -> tuple[Any, bool]:
    """The JSON result of `work`, which must hold no users' text, and whether it is a replay.

    The record commits with the work, so a parallel retry waits for it on the unique index.
    """
    request_digest = digest("request", request)
    with tenant(actor.organization_id):
        record, created = IdempotentRequest.objects.get_or_create(
            key_digest=digest("idempotency", actor.id, key),
            defaults={"organization_id": actor.organization_id, "request_digest": request_digest},
        )
        if record.request_digest != request_digest:
            detail = "was already used for a different request"
            raise Conflict(detail, field="Idempotency-Key", code="key_reused")
        if not created:
            return record.result, True
        try:
            record.result = work()
        except Refusal as error:
            # Commit all the same: the gate's refusals are audited.
            record.delete()
            refusal = error
        else:
            record.save(update_fields=["result"])
            return record.result, False
    raise refusal
