from pathlib import Path

from django.db import migrations

FUNCTION = Path(__file__).parents[1] / "recall/session.sql"


class Migration(migrations.Migration):
    dependencies = [("memories", "0008_speakers_under_holds")]

    operations = [migrations.RunSQL([FUNCTION.read_text()], "DROP FUNCTION memories_read_session")]
