from django.db import migrations


class Migration(migrations.Migration):
    """Renames two models in Python alone. Their tables keep their names."""

    dependencies = [("memories", "0002_recall_functions")]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Operation", "memories_operation"),
                migrations.AlterModelTable("OperationItem", "memories_operationitem"),
                migrations.RenameModel("Operation", "BulkChange"),
                migrations.RenameModel("OperationItem", "BulkChangeItem"),
            ]
        )
    ]
