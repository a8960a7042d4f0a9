from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_cache"),
    ]

    operations = [
        migrations.AlterField(
            model_name="groupgrant",
            name="role",
            field=models.CharField(
                blank=True,
                choices=[
                    ("clerk", "Clerk"),
                    ("aide", "Aide"),
                    ("prosecutor", "Prosecutor"),
                    ("manager", "Manager"),
                    ("administrator", "Administrator"),
                ],
                max_length=20,
                verbose_name="role",
            ),
        ),
    ]
