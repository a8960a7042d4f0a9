from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def count_removed(apps: Any, schema_editor: Any) -> None:
    undone = apps.get_model("exchange", "Import").objects.using(schema_editor.connection.alias)
    undone.filter(state="undone").update(removed=models.F("added") - models.F("kept"))


class Migration(migrations.Migration):
    dependencies = [
        ("exchange", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="corrects",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="exchange.import"
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="ignored",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="removed",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="shared",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="rejectedrow",
            name="occurrence",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="SharedPetitions",
            fields=[
                (
                    "id",
                    models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID"),
                ),
                ("petition_ids", models.JSONField()),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shared_petitions",
                        to="exchange.import",
                    ),
                ),
            ],
        ),
        migrations.RunPython(count_removed, migrations.RunPython.noop),
    ]
