from django.apps import AppConfig

from memories.personal_data import PersonalTable, declare_impersonal, register


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from review.models import Decision

        register(
            PersonalTable(
                "review_decisions",
                Decision,
                owner="version__shelf__owner_id",
                memories=("version__memory_id",),
            ),
        )
        declare_impersonal({"review.Claim": "ids and times"})
        declare_impersonal(
            {
                "review.Webhook": "an admin's settings",
                "review.WebhookDelivery": "ids and codes",
                "review.Channel": "an admin's settings",
            }
        )
