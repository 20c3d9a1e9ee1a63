from django.db import migrations, models

import audit.events


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="entry",
            name="event",
            field=models.TextField(choices=audit.events.event_choices),
        ),
    ]
