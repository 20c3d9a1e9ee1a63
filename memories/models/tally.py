"""Hourly counts of what the logs hold, so that the overview need not read the logs."""

from django.db import models

from memories.models.base import TenantModel


class Tally(TenantModel):
    #: Its start. Hours, so that they can be added up to days in any time zone.
    hour = models.DateTimeField()
    #: 0 for what belongs to no one namespace.
    namespace_id = models.BigIntegerField()
    measure = models.TextField()
    count = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organization_id", "hour", "namespace_id", "measure"], name="one_tally"
            )
        ]


class TallyMark(TenantModel):
    """All that was logged before this moment is in the tallies, and nothing later."""

    organization_id = models.BigIntegerField(primary_key=True)
    until = models.DateTimeField()
