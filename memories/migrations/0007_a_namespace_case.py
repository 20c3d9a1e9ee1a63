import unicodedata

from django.db import migrations, models


def fold_names(apps, schema_editor):
    """Of names that differ only in case, the oldest takes the other spellings. All stay."""
    namespaces = apps.get_model("memories", "Namespace").objects.using(
        schema_editor.connection.alias
    )
    oldest = {}
    for id, organization_id, name in namespaces.order_by("id").values_list(
        "id", "organization_id", "name"
    ):
        oldest.setdefault((organization_id, unicodedata.normalize("NFKC", name).casefold()), id)
    for (_organization_id, folded), id in oldest.items():
        namespaces.filter(id=id).update(folded_name=folded)


class Migration(migrations.Migration):
    dependencies = [("memories", "0006_pauses_from_the_audit_log")]
    operations = [
        migrations.AddField("namespace", "folded_name", models.TextField(null=True)),
        migrations.AddConstraint(
            "namespace",
            models.UniqueConstraint(
                fields=("organization_id", "folded_name"), name="namespace_folded_name"
            ),
        ),
        migrations.RunPython(fold_names, migrations.RunPython.noop),
    ]
