from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("intake", "0009_statistics_index")]

    operations = [
        migrations.AddField(
            model_name="petition", name="matter", field=models.JSONField(blank=True, editable=False, null=True)
        ),
        migrations.AddIndex(
            model_name="petition",
            index=models.Index(condition=models.Q(("matter__isnull", True)), fields=["id"], name="to_find_matter"),
        ),
    ]
