from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("intake", "0010_matter"),
        ("office", "0002_auditentry_agent"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="petition",
            name="queue_deadlines",
        ),
        migrations.AddIndex(
            model_name="petition",
            index=models.Index(
                fields=["state", "due", "id", "secret", "unit", "escalate_at", "received"], name="queue_deadlines"
            ),
        ),
        migrations.AddIndex(
            model_name="petition",
            index=models.Index(
                condition=models.Q(("acknowledged_at__isnull", False), ("returns__gt", 0), _connector="OR"),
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
                name="answered_by_date",
            ),
        ),
    ]
