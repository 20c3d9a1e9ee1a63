from pathlib import Path

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

FUNCTIONS = Path(__file__).parents[1] / "recall/functions.sql"


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0004_contradictions"),
    ]

    operations = [
        migrations.CreateModel(
            name="MovedMemory",
            fields=[
                ("organization_id", models.BigIntegerField()),
                ("id", models.UUIDField(primary_key=True, serialize=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="job",
            name="shelf",
            field=models.ForeignKey(
                db_constraint=False,
                default=0,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memories.shelf",
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="job",
            name="version_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.UUIDField(), default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="fiction_message_id",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="version",
            name="activated_revision",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="version",
            name="compared",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="job",
            name="session",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="jobs",
                to="memories.session",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="trigger",
            field=models.TextField(
                choices=[
                    ("idle", "idle"),
                    ("signal", "signal"),
                    ("length", "length"),
                    ("end", "end"),
                    ("wait", "wait"),
                    ("write", "write"),
                ],
                default="idle",
            ),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(("status__in", ["held", "lapsed", "rejected"])),
                fields=["shelf", "id"],
                name="version_unaccepted",
            ),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(
                condition=models.Q(
                    ("status", "active"),
                    models.Q(("key", ""), ("key_guessed", True), _connector="OR"),
                    models.Q(("memory_type", "event"), _negated=True),
                ),
                fields=["shelf"],
                name="version_keyless",
            ),
        ),
        migrations.AddField(
            model_name="movedmemory",
            name="into",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memories.memory",
            ),
        ),
        migrations.DeleteModel(
            name="Topic",
        ),
        migrations.RunSQL(
            """
            SET CONSTRAINTS ALL IMMEDIATE;
            UPDATE memories_job job SET shelf_id = session.shelf_id
            FROM memories_session session WHERE session.id = job.session_id;
            SET CONSTRAINTS ALL DEFERRED
            """,
            migrations.RunSQL.noop,
        ),
        migrations.RunSQL([FUNCTIONS.read_text()], migrations.RunSQL.noop),
    ]
