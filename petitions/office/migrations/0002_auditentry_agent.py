from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("office", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="auditentry",
            name="agent",
            field=models.CharField(
                blank=True,
                choices=[("operator", "Command line"), ("system", "System"), ("citizen", "Citizen")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
    ]
