import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import memories.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                (
                    "service",
                    models.TextField(
                        choices=[
                            ("wecom", "WeCom"),
                            ("dingtalk", "DingTalk"),
                            ("feishu", "Feishu"),
                            ("slack", "Slack"),
                            ("email", "Email"),
                        ]
                    ),
                ),
                ("url", models.TextField()),
                ("language", models.TextField()),
                (
                    "namespace_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "digest_hours",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.SmallIntegerField(), size=None
                    ),
                ),
                ("time_zone", models.TextField()),
                ("warns", models.BooleanField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("digested_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("warned_at", models.DateTimeField(null=True)),
                ("test_pending", models.BooleanField(default=False)),
                ("rests_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("tried_at", models.DateTimeField(null=True)),
                (
                    "failure",
                    models.TextField(
                        choices=[
                            ("private_address", "The address is private, and not allowed"),
                            ("timeout", "No answer in time"),
                            ("unreachable", "Could not connect"),
                            ("redirect", "Redirected, which is never followed"),
                            ("refused", "Not accepted"),
                        ],
                        default="",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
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
                            ("imported", "Imported"),
                            ("provider", "Identity provider"),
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
            name="Webhook",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField(default="")),
                ("url", models.TextField()),
                (
                    "events",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(
                            choices=[
                                ("memory.held", "Held for review"),
                                ("review.decided", "Review decided"),
                                ("memory.superseded", "Replaced by a new version"),
                                ("memory.erased", "Erased for good"),
                            ]
                        ),
                        size=None,
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                ("secret", models.TextField()),
                ("old_secret", models.TextField(default="")),
                ("old_secret_until", models.DateTimeField(null=True)),
                ("read_through", models.BigIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                ("parting", models.JSONField(null=True)),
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
        migrations.CreateModel(
            name="WebhookDelivery",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("type", models.TextField()),
                ("occurred_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("data", models.JSONField(default=dict)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("pending", "To be sent"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                    ),
                ),
                ("run_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("failures", models.IntegerField(default=0)),
                ("tries", models.JSONField(default=list)),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="deliveries",
                        to="review.webhook",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["webhook", "id"], name="delivery_by_webhook"),
                    models.Index(fields=["webhook", "status", "id"], name="delivery_by_status"),
                    models.Index(
                        condition=models.Q(("run_at__isnull", False)),
                        fields=["webhook", "run_at", "id"],
                        name="delivery_due",
                    ),
                ],
            },
        ),
    ]
