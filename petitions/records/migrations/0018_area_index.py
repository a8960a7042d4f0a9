from django.db import migrations, models
from django.db.models.functions import Coalesce

SUGGESTED = models.Func(
    "outcome", "suggested_area", arg_joiner=" WHEN '' THEN ", template="CASE %(expressions)s END"
)
COLUMNS = (
    "received", "id", "state", "unit", "destination", "registered_by", "secret", "urgent", "priority", "returns",
    "area", "suggested_area", "clerk_area", "source", "outcome", "channel", "comarca", "municipality",
    "validated_at", "acknowledged_at",
)  # fmt: skip


class Migration(migrations.Migration):
    dependencies = [("intake", "0017_preview_timeouts")]

    operations = [
        migrations.AddIndex(
            model_name="petition",
            index=models.Index(
                Coalesce("area", SUGGESTED, output_field=models.CharField()), *COLUMNS, name="by_area"
            ),
        ),
        # It replaces these two, which only Postgres had.
        migrations.RunSQL(["DROP INDEX IF EXISTS filter_area", "DROP INDEX IF EXISTS filter_suggested_area"]),
    ]
