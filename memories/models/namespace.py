from functools import cached_property, lru_cache

import orjson
from django.db import models

from memories.models.base import TenantModel
from memories.rules.policy import Policy


class Namespace(TenantModel):
    """A business line with its policy. A shared one holds memories that have no owner."""

    name = models.TextField()
    shared = models.BooleanField(default=False)
    settings = models.JSONField(default=dict)
    #: Grows when the settings change, which tells recall.
    revision = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organization_id", "name"], name="namespace_name")
        ]

    @cached_property
    def policy(self) -> Policy:
        return parse_policy(orjson.dumps(self.settings))


@lru_cache(maxsize=1024)
def parse_policy(settings: bytes | str) -> Policy:
    return Policy.model_validate_json(settings)
