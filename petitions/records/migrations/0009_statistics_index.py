from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("intake", "0008_to_screen_first"),
        ("office", "0002_auditentry_agent"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="petition",
            index=models.Index(
                condition=models.Q(("secret", True)),
                fields=[
                    "received",
                    "id",
                    "state",
                    "unit",
                    "destination",
                    "registered_by",
                    "secret",
                    "urgent",
                    "priority",
                    "returns",
                    "area",
                    "suggested_area",
                    "clerk_area",
                    "source",
                    "outcome",
                    "channel",
                    "comarca",
                    "municipality",
                    "validated_at",
                    "acknowledged_at",
                ],
                name="secret_by_date",
            ),
        ),
    ]
