from django.db import migrations, models


def start_reindexing(apps, schema_editor):
    """A worker rebuilds the terms after start-up. Those that may hold a covered identity cannot wait for it."""
    if newest := apps.get_model("intake", "Petition").objects.order_by("pk").values_list("pk", flat=True).last():
        apps.get_model("intake", "SearchEntry").objects.exclude(petition__identity="identified").update(terms="")
        apps.get_model("intake", "Reindexing").objects.create(up_to=newest)


class Migration(migrations.Migration):
    dependencies = [("intake", "0005_covered_and_unscreened")]

    operations = [
        migrations.CreateModel(
            name="Reindexing",
            fields=[
                (
                    "id",
                    models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID"),
                ),
                ("up_to", models.BigIntegerField()),
            ],
        ),
        migrations.RunPython(start_reindexing),
    ]
