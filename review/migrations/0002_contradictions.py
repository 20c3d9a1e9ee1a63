from django.db import migrations


class Migration(migrations.Migration):
    """The table stays. Its model is now in the memories app."""

    dependencies = [("review", "0001_initial"), ("memories", "0004_contradictions")]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel("Contradiction")]
        )
    ]
