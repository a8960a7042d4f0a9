import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("automation", "0001_initial")]

    operations = [
        migrations.RenameModel("Pick", "AutoMatch"),
        migrations.RenameField("AutoMatch", "fate", "status"),
        migrations.AlterField(
            "AutoMatch",
            "petition",
            models.OneToOneField("intake.petition", django.db.models.deletion.CASCADE, related_name="auto_match"),
        ),
        migrations.AddField("AutoRule", "withdrawn", models.PositiveIntegerField(null=True)),
    ]
