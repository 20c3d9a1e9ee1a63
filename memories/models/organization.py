from django.db import models
from django.db.models.functions import Lower


class Organization(models.Model):
    """The tenant. Nothing crosses it."""

    read_before_tenant = True

    name = models.TextField()
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="organization_name")]
