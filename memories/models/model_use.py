from django.db import models

from memories.models.base import TenantModel
from memories.models.namespace import Namespace


class ModelUse(TenantModel):
    """What one namespace asked of the language model in one day (UTC)."""

    namespace = models.ForeignKey(Namespace, models.DO_NOTHING, db_index=False)
    day = models.DateField()
    calls = models.BigIntegerField(default=0)
    prompt_tokens = models.BigIntegerField(default=0)
    completion_tokens = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["namespace", "day"], name="model_use_day")]
