import django.db.models.deletion
from django.db import migrations, models

import memories.models.base


class Migration(migrations.Migration):
    """Takes over the review app's table of contradictions, which writes and recall now use."""

    dependencies = [("memories", "0003_bulk_change_names"), ("review", "0001_initial")]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Contradiction",
                    fields=[
                        ("organization_id", models.BigIntegerField()),
                        (
                            "id",
                            models.UUIDField(
                                default=memories.models.base.new_id,
                                primary_key=True,
                                serialize=False,
                            ),
                        ),
                        ("found_at", models.DateTimeField()),
                        (
                            "decision",
                            models.TextField(
                                choices=[
                                    ("keep_one", "Kept one"),
                                    ("keep_both", "Kept both"),
                                    ("merge", "Merged"),
                                ],
                                default="",
                            ),
                        ),
                        ("note", models.TextField(default="")),
                        (
                            "actor_kind",
                            models.TextField(
                                choices=[
                                    ("key", "API key"),
                                    ("member", "Staff member"),
                                    ("owner", "The owner"),
                                    ("operator", "Command line"),
                                    ("system", "Scheduled task"),
                                    ("imported", "Imported"),
                                    ("provider", "Identity provider"),
                                ],
                                default="",
                            ),
                        ),
                        ("actor_id", models.UUIDField(null=True)),
                        ("decided_at", models.DateTimeField(null=True)),
                        (
                            "newer",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="memories.version",
                            ),
                        ),
                        (
                            "older",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.DO_NOTHING,
                                related_name="+",
                                to="memories.version",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "review_contradiction",
                        "indexes": [
                            models.Index(
                                fields=["organization_id", "decision", "id"],
                                name="contradiction_queue",
                            )
                        ],
                        "constraints": [
                            models.UniqueConstraint(fields=("older", "newer"), name="queued_once")
                        ],
                    },
                ),
            ]
        )
    ]
