from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("learning", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.AlterModelTable("AutoRule", "automation_autorule"),
                migrations.AlterModelTable("Pick", "automation_pick"),
            ],
            state_operations=[migrations.DeleteModel("AutoRule"), migrations.DeleteModel("Pick")],
        ),
    ]
