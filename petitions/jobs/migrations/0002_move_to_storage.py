from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable("FileChunk", "storage_filechunk")],
            state_operations=[migrations.DeleteModel("FileChunk")],
        ),
    ]
