from django.apps import AppConfig

from memories.personal_data import Holding, register


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        from review.models import Decision

        register(
            Holding(
                "review_decisions",
                Decision,
                owner="version__shelf__owner_id",
                memory="version__memory_id",
            )
        )
