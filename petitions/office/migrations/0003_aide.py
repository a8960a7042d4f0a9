from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("office", "0002_auditentry_agent"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="is_aide",
            field=models.BooleanField(db_default=False, default=False, verbose_name="Aide"),
        ),
    ]
