from django.db import models

from memories.models.base import TenantModel


class IdempotentRequest(TenantModel):
    """The result of a write, in ids and codes, under keyed hashes of the request."""

    key_digest = models.TextField(unique=True)
    request_digest = models.TextField()
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
