import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("intake", "0009_statistics_index"),
        ("office", "0002_auditentry_agent"),
        ("routing", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="forwarding",
            name="petition",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="forwardings",
                to="intake.petition",
            ),
        ),
        migrations.AddIndex(
            model_name="forwarding",
            index=models.Index(
                fields=["petition", "status", "destination", "origin", "ended", "sent"],
                name="forwardings_by_petition",
            ),
        ),
    ]
