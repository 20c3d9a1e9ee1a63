import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "event",
                    models.TextField(
                        choices=[
                            ("memory.created", "Remembered"),
                            ("memory.repeated", "Said again"),
                            ("memory.superseded", "Replaced by a new version"),
                            ("memory.historical", "Kept as history"),
                            ("memory.held", "Held for review"),
                            ("memory.suppressed", "Suppressed"),
                            ("memory.refused", "Refused"),
                            ("memory.merged", "Merged into another memory"),
                            ("memory.rated", "Rated by an agent"),
                            ("memory.flagged", "Reported as wrong"),
                            ("memory.unflagged", "Found to be right"),
                            ("memory.withdrawn", "Withdrawn"),
                            ("memory.unconfirmed", "Long unconfirmed"),
                            ("memory.archived", "Archived"),
                            ("memory.deleted", "Deleted"),
                            ("memory.expired", "Expired"),
                            ("memory.purged", "Purged"),
                            ("memory.erased", "Erased for good"),
                            ("review.approved", "Approved"),
                            ("review.amended", "Edited and approved"),
                            ("review.rejected", "Rejected"),
                            ("review.outdated", "Closed as outdated"),
                            ("review.lapsed", "Lapsed undecided"),
                            ("review.reopened", "Reopened"),
                            ("review.purged", "Old version purged"),
                            ("review.undone", "Decision undone"),
                            ("review.kept_both", "Kept beside the other"),
                            ("contradiction.found", "Contradiction found"),
                            ("contradiction.settled", "Contradiction settled"),
                            ("report.settled", "Report settled"),
                            ("recall.task_reported", "Task outcome reported"),
                            ("evaluation.cases_exported", "Evaluation cases downloaded"),
                            ("session.messages_stored", "Messages stored"),
                            ("session.summarized", "Conversation summarized"),
                            ("session.deleted", "Conversation deleted"),
                            ("session.purged", "Old messages purged"),
                            ("session.state_set", "Working state set"),
                            ("session.states_expired", "Expired working states cleared"),
                            ("job.failed", "Extraction failed"),
                            ("job.retried", "Extraction retried"),
                            ("owner.named", "Owner named"),
                            ("owner.paused", "Remembering paused"),
                            ("owner.resumed", "Remembering resumed"),
                            ("owner.read", "Read by staff"),
                            ("owner.revealed", "Sensitive values revealed"),
                            ("owner.exported", "Owner's data downloaded"),
                            ("owner.erased", "Owner erased"),
                            ("erasure.deferred", "Withheld under a legal hold"),
                            ("legal_hold.placed", "Legal hold placed"),
                            ("legal_hold.lifted", "Legal hold lifted"),
                            ("request.received", "Request received"),
                            ("request.cancelled", "Request cancelled"),
                            ("scrub.requested", "Scrub requested"),
                            ("bulk.started", "Bulk change started"),
                            ("bulk.undone", "Bulk change undone"),
                            ("import.received", "File uploaded"),
                            ("import.started", "Import started"),
                            ("import.finished", "Import finished"),
                            ("import.failed", "Import failed"),
                            ("import.undone", "Import undone"),
                            ("import.file_read", "Uploaded file downloaded"),
                            ("import.file_removed", "Uploaded file removed"),
                            ("memory.imported", "Copied from an export"),
                            ("export.made", "Memories exported"),
                            ("audit.exported", "Audit log exported"),
                            ("backup.taken", "Backup taken"),
                            ("backup.restored", "Restored from a backup"),
                            ("panel.link_issued", "Panel link issued"),
                            ("panel.opened", "Panel opened"),
                            ("organization.created", "Organization created"),
                            ("organization.changed", "Organization settings changed"),
                            ("namespace.created", "Namespace created"),
                            ("namespace.changed", "Namespace policy changed"),
                            ("key.created", "Key created"),
                            ("key.changed", "Key changed"),
                            ("key.rotated", "Key rotated"),
                            ("key.revoked", "Key revoked"),
                            ("webhook.created", "Webhook added"),
                            ("webhook.changed", "Webhook changed"),
                            ("webhook.rotated", "Webhook secret rotated"),
                            ("webhook.tested", "Webhook tested"),
                            ("webhook.retried", "Webhook deliveries retried"),
                            ("webhook.removed", "Webhook removed"),
                            ("channel.created", "Reminder channel added"),
                            ("channel.changed", "Reminder channel changed"),
                            ("channel.tested", "Reminder channel tested"),
                            ("channel.removed", "Reminder channel removed"),
                            ("member.created", "Member added"),
                            ("member.changed", "Member's access changed"),
                            ("member.sign_in_failed", "Wrong password"),
                            ("member.locked_out", "Sign-in paused after wrong passwords"),
                            ("member.signed_on", "Signed on"),
                            ("member.sign_on_refused", "Single sign-on refused"),
                            ("member.linked", "Identity linked"),
                            ("member.suspended", "Member suspended"),
                            ("member.removed", "Member removed"),
                            ("member.link_issued", "Password link issued"),
                            ("member.password_set", "Password set"),
                        ]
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
                ("owner_ref", models.UUIDField(null=True)),
                ("namespace_id", models.BigIntegerField(null=True)),
                ("memory_id", models.UUIDField(null=True)),
                ("version", models.IntegerField(null=True)),
                ("details", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(fields=["organization_id", "id"], name="entry_by_organization"),
                    models.Index(fields=["organization_id", "event", "id"], name="entry_by_event"),
                    models.Index(fields=["organization_id", "at"], name="entry_by_time"),
                    models.Index(fields=["namespace_id", "id"], name="entry_by_namespace"),
                    models.Index(
                        condition=models.Q(("actor_kind", "key"), _negated=True),
                        fields=["organization_id", "actor_kind", "id"],
                        name="entry_by_person",
                    ),
                    models.Index(fields=["actor_id", "id"], name="entry_by_actor"),
                    models.Index(fields=["owner_ref", "id"], name="entry_by_owner"),
                    models.Index(
                        condition=models.Q(("memory_id__isnull", False)),
                        fields=["memory_id"],
                        name="entry_by_memory",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Seal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("organization_id", models.BigIntegerField()),
                ("number", models.BigIntegerField()),
                ("at", models.DateTimeField()),
                ("through", models.BigIntegerField()),
                ("settled", models.BigIntegerField()),
                ("head", models.TextField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("organization_id", "number"), name="seal_by_number"
                    )
                ],
            },
        ),
    ]
