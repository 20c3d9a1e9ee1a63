from pathlib import Path

from django.db import migrations

FUNCTIONS = Path(__file__).parents[1] / "recall/functions.sql"


class Migration(migrations.Migration):
    dependencies = [("memories", "0001_initial")]
    operations = [
        migrations.RunSQL([FUNCTIONS.read_text()], "DROP FUNCTION memories_deliver, memories_reach")
    ]
