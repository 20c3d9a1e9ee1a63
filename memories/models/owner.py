from django.db import models

from memories.models.base import TenantModel, new_id


class Owner(TenantModel):
    """Whom memories are about. This row alone holds the caller's name for them."""

    id = models.UUIDField(primary_key=True, default=new_id)
    external_id = models.TextField()
    display_name = models.TextField(default="")
    #: They have asked that nothing new be remembered.
    paused = models.BooleanField(default=False)
    #: Under a legal hold, so that nothing of theirs is purged or erased.
    on_hold = models.BooleanField(db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organization_id", "external_id"], name="owner_external_id"
            )
        ]

    def __str__(self) -> str:
        return self.display_name or self.external_id
