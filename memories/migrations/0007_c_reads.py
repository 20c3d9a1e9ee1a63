from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0007_b_undo"),
    ]

    operations = [
        migrations.AddField(
            model_name="recall",
            name="kind",
            field=models.TextField(
                choices=[("recall", "recall"), ("read", "read")], db_default="recall"
            ),
        ),
        migrations.AddField(
            model_name="recall",
            name="namespace_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="recall",
            name="session_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddIndex(
            model_name="recall",
            index=models.Index(
                condition=models.Q(("kind", "read")), fields=["owner_ref"], name="read_by_owner"
            ),
        ),
    ]
