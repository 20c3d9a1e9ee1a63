from django.contrib.postgres.fields import ArrayField
from django.db import models


class Scrub(models.Model):
    """One pass over the database's files. It covers all that was erased before it started."""

    started_at = models.DateTimeField(db_index=True)
    finished_at = models.DateTimeField(null=True)
    #: Codes for what it could not reach, such as `wal` or `replicas`.
    unreached = ArrayField(models.TextField(), default=list)
