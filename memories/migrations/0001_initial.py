import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import pgvector.django
import pgvector.django.vector
from django.conf import settings
from django.db import migrations, models

import audit.signing
import memories.digests
import memories.models.base


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        pgvector.django.VectorExtension(),
        migrations.CreateModel(
            name="Attempts",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                ("resets_at", models.DateTimeField()),
            ],
            options={
                "verbose_name_plural": "attempts",
            },
        ),
        migrations.CreateModel(
            name="Owner",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("external_id", models.TextField()),
                ("display_name", models.TextField(default="")),
                ("paused", models.BooleanField(default=False)),
                ("on_hold", models.BooleanField(db_default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("organization_id", "external_id"), name="owner_external_id"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("memory", "One memory"),
                            ("transcript", "A transcript"),
                            ("session", "A conversation and what came from it"),
                            ("namespaces", "An owner, in some namespaces"),
                            ("owner", "An owner"),
                        ]
                    ),
                ),
                ("subject", models.UUIDField(null=True)),
                ("owner_ref", models.UUIDField(null=True)),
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
                ("requested_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased_at", models.DateTimeField(null=True)),
                ("counts", models.JSONField(default=dict)),
                (
                    "recipients",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("removed", models.JSONField(default=dict)),
                (
                    "waits_for",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.UUIDField(), default=list, size=None
                    ),
                ),
                ("plan", models.JSONField(null=True)),
                ("stand_in", models.UUIDField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["organization_id", "id"], name="erasure_by_organization"),
                    models.Index(
                        condition=models.Q(("erased_at", None)),
                        fields=["id"],
                        name="erasure_deferred",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="LegalHold",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="legal_holds",
                        to="memories.owner",
                    ),
                ),
                ("matter", models.TextField(default="")),
                ("placed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SubjectRequest",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("kind", models.TextField(choices=[("access", "Access"), ("erasure", "Erasure")])),
                ("owner_ref", models.UUIDField(db_index=True)),
                ("received_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(null=True)),
                ("erasure_id", models.UUIDField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Namespace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                ("name", models.TextField()),
                ("shared", models.BooleanField(default=False)),
                ("settings", models.JSONField(default=dict)),
                ("revision", models.IntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("organization_id", "name"), name="namespace_name"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Shelf",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="memories.owner",
                    ),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, to="memories.namespace"
                    ),
                ),
                ("withheld", models.BooleanField(default=False)),
                ("revision", models.BigIntegerField(default=0)),
                ("erased_at_revision", models.BigIntegerField(default=0)),
                ("checked_revision", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("owner", "namespace"), name="one_shelf", nulls_distinct=False
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "shelf",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="memories.shelf",
                    ),
                ),
                ("last_number", models.IntegerField(default=0)),
                ("created_at", models.DateTimeField()),
                ("removed_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["shelf", "id"], name="memory_by_shelf"),
                    models.Index(
                        condition=models.Q(("removed_at__isnull", False)),
                        fields=["organization_id", "removed_at"],
                        name="memory_removed",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="versions",
                        to="memories.memory",
                    ),
                ),
                (
                    "shelf",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="memories.shelf",
                    ),
                ),
                ("number", models.IntegerField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("active", "active"),
                            ("held", "held"),
                            ("lapsed", "lapsed"),
                            ("superseded", "superseded"),
                            ("historical", "historical"),
                            ("rejected", "rejected"),
                            ("outdated", "outdated"),
                            ("amended", "amended"),
                            ("withdrawn", "withdrawn"),
                            ("archived", "archived"),
                            ("deleted", "deleted"),
                            ("expired", "expired"),
                        ]
                    ),
                ),
                ("revision", models.BigIntegerField(default=0)),
                ("content", models.TextField()),
                (
                    "memory_type",
                    models.TextField(
                        choices=[
                            ("fact", "fact"),
                            ("preference", "preference"),
                            ("constraint", "constraint"),
                            ("event", "event"),
                            ("task_state", "task_state"),
                            ("procedure", "procedure"),
                        ]
                    ),
                ),
                ("key", models.TextField(default="")),
                ("key_guessed", models.BooleanField(default=False)),
                ("attributes", models.JSONField(default=dict)),
                ("fingerprint", models.TextField()),
                (
                    "sensitive",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("importance", models.FloatField()),
                ("confidence", models.FloatField()),
                ("pinned", models.BooleanField(default=False)),
                ("occurred_at", models.DateTimeField()),
                ("utc_offset", models.IntegerField(default=0)),
                ("last_stated_at", models.DateTimeField()),
                ("recorded_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("activated_at", models.DateTimeField(null=True)),
                ("unconfirmed", models.BooleanField(default=False)),
                ("flagged_at", models.DateTimeField(null=True)),
                ("changed_at", models.DateTimeField()),
                (
                    "changed_by_role",
                    models.TextField(
                        choices=[
                            ("agent", "Agent"),
                            ("host", "Host application"),
                            ("reviewer", "Reviewer"),
                            ("compliance", "Compliance"),
                            ("admin", "Admin"),
                            ("owner", "Owner"),
                        ]
                    ),
                ),
                (
                    "proposed_by_kind",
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
                ("proposed_by_id", models.UUIDField(null=True)),
                (
                    "approved_by_kind",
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
                ("approved_by_id", models.UUIDField(null=True)),
                (
                    "reason",
                    models.TextField(
                        choices=[
                            ("takeover", "takeover"),
                            ("procedure", "procedure"),
                            ("protected_key", "protected_key"),
                            ("shared_namespace", "shared_namespace"),
                            ("review_all", "review_all"),
                            ("reopened", "reopened"),
                            ("low_confidence", "low_confidence"),
                            ("heavy_use", "heavy_use"),
                            ("conflict", "conflict"),
                            ("suspected_conflict", "suspected_conflict"),
                        ],
                        default="",
                    ),
                ),
                ("queue_rank", models.SmallIntegerField(default=1)),
                ("supersedes", models.IntegerField(null=True)),
                ("challenges", models.IntegerField(null=True)),
                ("suspected", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["shelf", "revision"], name="version_changes"),
                    models.Index(
                        condition=models.Q(("unconfirmed", True)),
                        fields=["shelf"],
                        name="version_unconfirmed",
                    ),
                    models.Index(
                        condition=models.Q(
                            models.Q(("sensitive", []), _negated=True),
                            models.Q(("key", ""), _negated=True),
                        ),
                        fields=["shelf", "id"],
                        name="version_sensitive",
                    ),
                    models.Index(fields=["fingerprint"], name="version_repeats"),
                    models.Index(
                        condition=models.Q(("status", "held")),
                        fields=["organization_id", "queue_rank", "id"],
                        name="version_queue",
                    ),
                    models.Index(
                        condition=models.Q(("flagged_at__isnull", False), ("status", "active")),
                        fields=["organization_id", "id"],
                        name="version_flagged",
                    ),
                    models.Index(
                        condition=models.Q(("status__in", ["held", "lapsed"])),
                        fields=["shelf", "key"],
                        name="version_undecided",
                    ),
                    models.Index(
                        condition=models.Q(("reason", ""), _negated=True),
                        fields=["organization_id", "id"],
                        name="version_reviews",
                    ),
                    models.Index(
                        condition=models.Q(
                            ("expires_at__isnull", False),
                            ("status__in", ["active", "held", "lapsed"]),
                        ),
                        fields=["organization_id", "expires_at"],
                        name="version_expiry",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("memory", "number"), name="version_number"),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "active")),
                        fields=("memory",),
                        name="one_active_version",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(
                            ("status", "active"),
                            models.Q(("key", ""), _negated=True),
                            models.Q(("memory_type", "event"), _negated=True),
                        ),
                        fields=("shelf", "key"),
                        name="one_active_value",
                    ),
                ],
            },
        ),
        migrations.AddField(
            model_name="memory",
            name="current",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memories.version",
            ),
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="reports",
                        to="memories.version",
                    ),
                ),
                ("reported_at", models.DateTimeField()),
                ("reporters", models.JSONField(default=list)),
                (
                    "decision",
                    models.TextField(
                        choices=[
                            ("right", "Found to be right"),
                            ("correct", "Corrected"),
                            ("delete", "Deleted"),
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
            ],
            options={
                "indexes": [
                    models.Index(fields=["organization_id", "decision", "id"], name="report_queue")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("decision", "")),
                        fields=("version",),
                        name="one_open_report",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="FeedbackQuery",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.version",
                    ),
                ),
                ("memory_id", models.UUIDField(db_index=True)),
                ("recall_id", models.UUIDField()),
                ("owner_ref", models.UUIDField(db_index=True, null=True)),
                ("query", models.TextField()),
                ("wrong", models.BooleanField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("version", "recall_id"), name="one_query_a_delivery"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="IdempotentRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                ("key_digest", models.TextField(unique=True)),
                ("request_digest", models.TextField()),
                ("result", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("format", models.TextField()),
                ("size", models.BigIntegerField()),
                (
                    "stage",
                    models.TextField(
                        choices=[
                            ("reading", "Reading the file"),
                            ("preview", "Not started"),
                            ("running", "Running"),
                            ("done", "Finished"),
                            ("stopped", "Stopped"),
                            ("discarded", "Discarded"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="reading",
                    ),
                ),
                ("restores", models.BooleanField(default=False)),
                ("found", models.JSONField(default=dict)),
                ("outcomes", models.JSONField(default=dict)),
                ("skipped", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(default=0)),
                ("done", models.BigIntegerField(default=0)),
                ("part", models.IntegerField(default=0)),
                ("line", models.IntegerField(default=0)),
                ("worked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.IntegerField(default=0)),
                ("operation_id", models.UUIDField(null=True)),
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
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="upload",
                        serialize=False,
                        to="memories.import",
                    ),
                ),
                ("name", models.TextField()),
                ("digest", models.TextField()),
                ("parts", models.IntegerField(default=0)),
                ("has_original", models.BooleanField(default=False)),
                ("withheld", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SkippedRow",
            fields=[
                ("organization_id", models.BigIntegerField()),
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="skipped",
                        to="memories.upload",
                    ),
                ),
                ("place", models.TextField()),
                ("reason", models.TextField()),
                ("field", models.TextField(default="")),
                ("detail", models.TextField(default="")),
            ],
            options={
                "indexes": [models.Index(fields=["upload", "id"], name="skipped_by_upload")],
            },
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "digest",
                        "upload_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("digest", models.BigIntegerField()),
                (
                    "upload",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="mentions",
                        to="memories.upload",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ImportMark",
            fields=[
                ("organization_id", models.BigIntegerField()),
                ("digest", models.BigIntegerField(primary_key=True, serialize=False)),
                ("import_id", models.UUIDField(db_index=True, null=True)),
                ("erased_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="IndexEntry",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="index_entry",
                        serialize=False,
                        to="memories.version",
                    ),
                ),
                ("analysis", models.BinaryField()),
                ("vector", pgvector.django.vector.VectorField(null=True)),
                ("model", models.TextField(default="")),
                ("session", models.BigIntegerField(default=0)),
                ("use", models.FloatField(default=0)),
                ("used_at", models.DateTimeField(null=True)),
                ("feedback", models.FloatField(default=0)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["organization_id", "model"], name="index_entry_by_model")
                ],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "shelf",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="memories.shelf",
                    ),
                ),
                ("external_id", models.TextField()),
                ("last_number", models.IntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("summary", models.TextField(default="")),
                ("summarized_through", models.IntegerField(default=0)),
                ("redactions", models.IntegerField(default=0)),
                ("state", models.JSONField(null=True)),
                ("state_version", models.IntegerField(default=0)),
                ("state_expires_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("state_expires_at__isnull", False)),
                        fields=["organization_id", "state_expires_at"],
                        name="session_state_expiry",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("shelf", "external_id"), name="session_external_id"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="messages",
                        to="memories.session",
                    ),
                ),
                ("number", models.IntegerField()),
                ("external_id", models.TextField()),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("user", "user"),
                            ("assistant", "assistant"),
                            ("system", "system"),
                            ("developer", "developer"),
                            ("tool", "tool"),
                            ("function", "function"),
                        ]
                    ),
                ),
                ("speaker", models.TextField(default="")),
                ("content", models.TextField()),
                ("digest", models.BigIntegerField(default=0)),
                ("at", models.DateTimeField()),
                ("utc_offset", models.IntegerField(default=0)),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("import_id", models.UUIDField(null=True)),
                ("tokens", models.IntegerField(default=0)),
                ("salience", models.SmallIntegerField(default=0)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("salience__gt", 0)),
                        fields=["session", "-salience", "-number"],
                        name="message_salient",
                    ),
                    models.Index(fields=["organization_id", "stored_at"], name="message_by_age"),
                    models.Index(
                        condition=models.Q(("import_id__isnull", False)),
                        fields=["import_id", "session"],
                        name="message_by_import",
                    ),
                    models.Index(
                        condition=models.Q(("speaker", ""), _negated=True),
                        fields=["organization_id", "speaker"],
                        name="message_by_speaker",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("session", "number"), name="message_number"),
                    models.UniqueConstraint(
                        fields=("session", "external_id"), name="message_external_id"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="jobs",
                        to="memories.session",
                    ),
                ),
                ("done_through", models.IntegerField()),
                ("last", models.IntegerField()),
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
                ("stamp", models.JSONField(default=dict)),
                ("import_id", models.UUIDField(null=True)),
                ("undated", models.BooleanField(default=False)),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("waiting", "waiting"),
                            ("running", "running"),
                            ("done", "done"),
                            ("failed", "failed"),
                            ("delayed", "delayed"),
                        ],
                        default="waiting",
                    ),
                ),
                (
                    "trigger",
                    models.TextField(
                        choices=[
                            ("idle", "idle"),
                            ("signal", "signal"),
                            ("length", "length"),
                            ("end", "end"),
                            ("wait", "wait"),
                        ],
                        default="idle",
                    ),
                ),
                ("run_at", models.DateTimeField(null=True)),
                ("attempts", models.IntegerField(default=0)),
                ("failures", models.IntegerField(default=0)),
                ("error", models.TextField(default="")),
                ("results", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["session", "last"], name="job_by_session"),
                    models.Index(fields=["organization_id", "status", "id"], name="job_by_status"),
                    models.Index(
                        condition=models.Q(("import_id__isnull", False)),
                        fields=["import_id", "status"],
                        name="job_by_import",
                    ),
                    models.Index(
                        condition=models.Q(("run_at__isnull", False)),
                        fields=["organization_id", "run_at"],
                        name="job_due",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Organization",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("is_demo", models.BooleanField(default=False)),
                ("hash_check", models.TextField(default=memories.digests.hash_check)),
                ("public_key", models.TextField(default=audit.signing.public_key)),
                (
                    "frame_origins",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"), name="organization_name"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="memories.organization"
                    ),
                ),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("agent", "Agent"),
                            ("host", "Host application"),
                            ("reviewer", "Reviewer"),
                            ("compliance", "Compliance"),
                            ("admin", "Admin"),
                            ("owner", "Owner"),
                        ]
                    ),
                ),
                ("all_namespaces", models.BooleanField(default=True)),
                (
                    "namespace_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "propose_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.TextField(default="")),
                ("prefix", models.TextField()),
                ("digest", models.TextField(unique=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("last_used_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="memories.organization"
                    ),
                ),
                (
                    "role",
                    models.TextField(
                        choices=[
                            ("agent", "Agent"),
                            ("host", "Host application"),
                            ("reviewer", "Reviewer"),
                            ("compliance", "Compliance"),
                            ("admin", "Admin"),
                            ("owner", "Owner"),
                        ]
                    ),
                ),
                ("all_namespaces", models.BooleanField(default=True)),
                (
                    "namespace_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "propose_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("email", models.EmailField(max_length=254)),
                ("is_active", models.BooleanField(default=True)),
                ("issuer", models.TextField(default="")),
                ("subject", models.TextField(default="")),
                ("follows_groups", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("email", "organization"), name="member_address"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("subject", ""), _negated=True),
                        fields=("organization", "issuer", "subject"),
                        name="member_identity",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PanelLink",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("digest", models.TextField(unique=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
                ("spent_at", models.DateTimeField(null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="memories.organization"
                    ),
                ),
                ("owner_ref", models.UUIDField(db_index=True)),
                (
                    "issued_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="memories.apikey"
                    ),
                ),
                ("all_namespaces", models.BooleanField()),
                (
                    "namespace_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                ("read_only", models.BooleanField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("digest", models.TextField(unique=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
                ("spent_at", models.DateTimeField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ModelUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                (
                    "namespace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="memories.namespace",
                    ),
                ),
                ("day", models.DateField()),
                ("calls", models.BigIntegerField(default=0)),
                ("prompt_tokens", models.BigIntegerField(default=0)),
                ("completion_tokens", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("namespace", "day"), name="model_use_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="Operation",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.TextField(choices=[("retire", "Retire"), ("roll_back", "Roll back")]),
                ),
                (
                    "stage",
                    models.TextField(
                        choices=[
                            ("running", "Running"),
                            ("done", "Finished"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                            ("skipped", "Skipped"),
                        ],
                        default="running",
                    ),
                ),
                ("criteria", models.JSONField(default=dict)),
                ("total", models.IntegerField(default=0)),
                ("changed", models.IntegerField(default=0)),
                ("undone", models.IntegerField(default=0)),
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
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OperationItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                (
                    "operation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="items",
                        to="memories.operation",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.memory",
                    ),
                ),
                (
                    "stage",
                    models.TextField(
                        choices=[
                            ("running", "Running"),
                            ("done", "Finished"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                            ("skipped", "Skipped"),
                        ],
                        default="running",
                    ),
                ),
                ("versions", models.JSONField()),
                ("replacement", models.IntegerField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["operation", "stage", "id"], name="operation_work")
                ],
            },
        ),
        migrations.CreateModel(
            name="Recall",
            fields=[
                ("organization_id", models.BigIntegerField()),
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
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
                ("owner_ref", models.UUIDField(null=True)),
                ("asked", models.BooleanField(db_default=True)),
                ("results", models.SmallIntegerField(db_default=0)),
                ("delivered", models.SmallIntegerField(db_default=0)),
                ("microseconds", models.BigIntegerField(db_default=0)),
                ("succeeded", models.BooleanField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["organization_id", "at"], name="recall_by_time")],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "memory_id",
                        "at",
                        "recall_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("memory_id", models.UUIDField()),
                (
                    "recall",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="deliveries",
                        to="memories.recall",
                    ),
                ),
                ("version", models.IntegerField()),
                ("at", models.DateTimeField()),
                ("answered", models.BooleanField()),
                ("helpful", models.BooleanField(null=True)),
                ("wrong", models.BooleanField(db_default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Scrub",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("requested_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(db_index=True, null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "unreached",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                (
                    "error",
                    models.TextField(
                        choices=[
                            ("open_transaction", "open_transaction"),
                            ("table_in_use", "table_in_use"),
                            ("wal_kept", "wal_kept"),
                            ("interrupted", "interrupted"),
                            ("unexpected", "unexpected"),
                        ],
                        default="",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("started_at__isnull", True)),
                        fields=("started_at",),
                        name="one_waiting_scrub",
                        nulls_distinct=False,
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.base.new_id, primary_key=True, serialize=False
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="sources",
                        to="memories.version",
                    ),
                ),
                (
                    "origin",
                    models.TextField(
                        choices=[
                            ("stated", "stated"),
                            ("confirmed", "confirmed"),
                            ("inferred", "inferred"),
                            ("event", "event"),
                            ("imported", "imported"),
                            ("edited", "edited"),
                            ("reverted", "reverted"),
                        ]
                    ),
                ),
                ("session_id", models.TextField(default="")),
                ("message_id", models.TextField(default="")),
                ("import_id", models.TextField(default="")),
                ("speaker", models.TextField(default="")),
                ("text", models.TextField(default="")),
                ("extractor", models.TextField(default="")),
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
                ("occurred_at", models.DateTimeField()),
                ("recorded_at", models.DateTimeField()),
            ],
            options={
                "ordering": ["id"],
                "indexes": [
                    models.Index(fields=["version", "id"], name="source_by_version"),
                    models.Index(
                        condition=models.Q(("speaker", ""), _negated=True),
                        fields=["organization_id", "speaker"],
                        name="source_by_speaker",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                ("hour", models.DateTimeField()),
                ("namespace_id", models.BigIntegerField()),
                ("measure", models.TextField()),
                ("count", models.BigIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("organization_id", "hour", "namespace_id", "measure"),
                        name="one_tally",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="TallyMark",
            fields=[
                ("organization_id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("until", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                (
                    "shelf",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="memories.shelf",
                    ),
                ),
                ("memory_id", models.UUIDField()),
                ("number", models.IntegerField()),
                ("fingerprint", models.TextField()),
                ("key_digest", models.TextField(default="")),
                ("attribute_digests", models.JSONField(default=list)),
                ("deleted_at", models.DateTimeField()),
                ("rejected", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["shelf", "fingerprint"], name="tombstone_repeats"),
                    models.Index(fields=["memory_id"], name="tombstone_by_memory"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                ("organization_id", models.BigIntegerField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "digest",
                        "version_id",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("digest", models.BigIntegerField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="memories.version",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
