from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("workflows", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable("Digest", "inbox_digest")],
            state_operations=[migrations.DeleteModel("Digest")],
        ),
    ]
