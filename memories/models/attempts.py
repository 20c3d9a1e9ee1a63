from django.db import models


class Attempts(models.Model):
    """How often something has been tried lately. Who tried what is only in a keyed hash."""

    digest = models.TextField(primary_key=True)
    count = models.IntegerField()
    resets_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "attempts"
