from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0019_long_sessions")]

    operations = [
        migrations.AddField("bulkchangeitem", "plans", models.JSONField(db_default={})),
    ]
