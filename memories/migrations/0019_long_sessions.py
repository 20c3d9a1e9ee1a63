from pathlib import Path

from django.db import migrations

FUNCTION = Path(__file__).parents[1] / "recall/session.sql"


class Migration(migrations.Migration):
    dependencies = [("memories", "0018_undo_in_place")]

    operations = [migrations.RunSQL([FUNCTION.read_text()], migrations.RunSQL.noop)]
