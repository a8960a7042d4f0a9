from django.db import migrations, models
from django.utils import timezone


def hold_unscreened(apps, schema_editor):
    """1.0.0 left a live petition open while it waited for screening."""
    exposed = apps.get_model("intake", "Petition").objects.filter(screened=False, secret=False, secret_reason="")
    exposed.update(secret=True, secret_reason="unscreened", updated=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("intake", "0004_alert_access_until"),
    ]

    operations = [
        migrations.AddField(
            model_name="petition",
            name="covered",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AlterField(
            model_name="petition",
            name="secret_reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("person", "Marked by staff"),
                    ("phrase", "The account has a listed phrase"),
                    ("model", "The model saw signs of risk"),
                    ("area", "The area is always secret"),
                    ("unscreened", "Not yet screened"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="petition",
            name="urgent_reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("person", "Marked by staff"),
                    ("phrase", "The account has a listed phrase"),
                    ("model", "The model saw signs of risk"),
                    ("area", "The area is always secret"),
                    ("unscreened", "Not yet screened"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="petition",
            name="clerk_area",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=models.PROTECT,
                related_name="+",
                to="office.area",
                verbose_name="area at the counter",
            ),
        ),
        migrations.RunPython(hold_unscreened),
    ]
