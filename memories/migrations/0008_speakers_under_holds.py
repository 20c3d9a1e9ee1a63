from django.db import migrations, models


def keep_namesakes(apps, schema_editor):
    """Each hold that stands was placed when a hold kept what was said under its owner's id."""
    holds = apps.get_model("memories.LegalHold").objects.using(schema_editor.connection.alias)
    holds.update(keeps_namesakes=True)


class Migration(migrations.Migration):
    dependencies = [("memories", "0007_c_reads")]

    operations = [
        migrations.AddField(
            model_name="erasure",
            name="spoken_in",
            field=models.JSONField(db_default=models.Value([], models.JSONField()), default=list),
        ),
        migrations.AddField(
            model_name="legalhold",
            name="keeps_namesakes",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.RunPython(keep_namesakes, migrations.RunPython.noop),
    ]
