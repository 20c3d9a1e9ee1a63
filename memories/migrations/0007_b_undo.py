from django.db import migrations, models

# An undo used to overwrite the actor. The audit log still knows who had started the work.
NAME_BOTH = """
    UPDATE {table} work SET
        undone_by_kind = work.actor_kind, undone_by_id = work.actor_id,
        actor_kind = started.actor_kind, actor_id = started.actor_id
    FROM audit_entry started
    WHERE work.stage IN ('undoing', 'undone') AND started.organization_id = work.organization_id
        AND started.event = '{event}' AND started.details->>'{detail}' = work.id::text
"""


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
        ("memories", "0007_a_namespace_case"),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportRepeat",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "digest",
                        "import_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("digest", models.BigIntegerField()),
                ("import_id", models.UUIDField(db_index=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="bulkchange",
            name="undone_by_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="bulkchange",
            name="undone_by_kind",
            field=models.TextField(
                choices=[
                    ("key", "API key"),
                    ("member", "Staff member"),
                    ("owner", "The owner"),
                    ("operator", "Command line"),
                    ("system", "Scheduled task"),
                    ("imported", "Imported"),
                    ("provider", "Identity provider"),
                ],
                db_default="",
                default="",
            ),
        ),
        migrations.AddField(
            model_name="bulkchangeitem",
            name="deleted_version_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="undone_by_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="undone_by_kind",
            field=models.TextField(
                choices=[
                    ("key", "API key"),
                    ("member", "Staff member"),
                    ("owner", "The owner"),
                    ("operator", "Command line"),
                    ("system", "Scheduled task"),
                    ("imported", "Imported"),
                    ("provider", "Identity provider"),
                ],
                db_default="",
                default="",
            ),
        ),
        migrations.AlterField(
            model_name="bulkchange",
            name="stage",
            field=models.TextField(
                choices=[
                    ("running", "Running"),
                    ("done", "Finished"),
                    ("undoing", "Undoing"),
                    ("undone", "Undone"),
                    ("blocked", "Partly undone"),
                    ("skipped", "Skipped"),
                ],
                default="running",
            ),
        ),
        migrations.AlterField(
            model_name="bulkchangeitem",
            name="stage",
            field=models.TextField(
                choices=[
                    ("running", "Running"),
                    ("done", "Finished"),
                    ("undoing", "Undoing"),
                    ("undone", "Undone"),
                    ("blocked", "Partly undone"),
                    ("skipped", "Skipped"),
                ],
                default="running",
            ),
        ),
        migrations.RunSQL(
            [
                NAME_BOTH.format(
                    table="memories_operation", event="bulk.started", detail="operation"
                ),
                NAME_BOTH.format(table="memories_import", event="import.started", detail="run"),
            ],
            migrations.RunSQL.noop,
        ),
    ]
