import django.db.models.deletion
from django.db import migrations, models

import memories.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "version",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="claim",
                        serialize=False,
                        to="memories.version",
                    ),
                ),
                (
                    "actor_kind",
                    models.TextField(
                        choices=[
                            ("key", "API key"),
                            ("member", "Staff member"),
                            ("owner", "The owner"),
                            ("operator", "Command line"),
                            ("system", "Scheduled task"),
                        ]
                    ),
                ),
                ("actor_id", models.UUIDField(null=True)),
                ("expires_at", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Contradiction",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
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
                "indexes": [
                    models.Index(
                        fields=["organization_id", "decision", "id"], name="contradiction_queue"
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("older", "newer"), name="queued_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("approved", models.BooleanField()),
                ("kept_both", models.BooleanField(default=False)),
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
                        ]
                    ),
                ),
                ("actor_id", models.UUIDField(null=True)),
                ("at", models.DateTimeField()),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="decision",
                        to="memories.version",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["actor_id", "id"], name="decision_by_actor")],
            },
        ),
    ]
