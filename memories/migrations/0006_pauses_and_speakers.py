from pathlib import Path

import django.contrib.postgres.fields
from django.db import migrations, models

import memories.models.base

FUNCTIONS = Path(__file__).parents[1] / "recall/functions.sql"


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0005_local_reader"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedSession",
            fields=[
                ("organization_id", models.BigIntegerField()),
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("name_digest", models.BigIntegerField(db_index=True)),
                (
                    "turn_digests",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                ("deleted_at", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PausedTurn",
            fields=[
                ("organization_id", models.BigIntegerField()),
                ("digest", models.BigIntegerField(primary_key=True, serialize=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PausePeriod",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("owner_digest", models.BigIntegerField(db_index=True)),
                ("started_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="paused",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="message",
            name="speaker_owner_id",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="source",
            name="speaker_owner_id",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("speaker_owner_id", ""), _negated=True),
                fields=["organization_id", "speaker_owner_id"],
                name="message_by_speaker_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("paused", True), models.Q(("content", ""), _negated=True)),
                fields=["organization_id", "session"],
                name="message_paused",
            ),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(
                condition=models.Q(("speaker_owner_id", ""), _negated=True),
                fields=["organization_id", "speaker_owner_id"],
                name="source_by_speaker_owner",
            ),
        ),
        migrations.AddConstraint(
            model_name="pauseperiod",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)),
                fields=("owner_digest",),
                name="one_open_pause",
            ),
        ),
        migrations.RunSQL([FUNCTIONS.read_text()], migrations.RunSQL.noop),
    ]
