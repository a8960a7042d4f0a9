import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("intake", "0006_reindexing"),
        ("workflows", "0002_move_to_inbox"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID"),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("counts", models.JSONField(default=dict)),
                ("account", models.TextField()),
                ("copies_deleted", models.BooleanField(default=False)),
                ("finished", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="datarequest",
            name="aliases",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="datarequest",
            name="received",
            field=models.DateField(default=django.utils.timezone.localdate, verbose_name="date of the request"),
        ),
        migrations.AddField(
            model_name="requestedrecord",
            name="by_alias",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="requestedrecord",
            name="copied",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="requestedrecord",
            name="answer",
            field=models.CharField(
                blank=True,
                choices=[
                    ("exported", "Copy made"),
                    ("rectified", "Rectified"),
                    ("redacted", "Redacted"),
                    ("covered", "Passages covered"),
                    ("kept", "Left as it is"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddConstraint(
            model_name="requestedrecord",
            constraint=models.UniqueConstraint(fields=("request", "petition"), name="one_record_a_request"),
        ),
        migrations.AddField(
            model_name="erasure",
            name="record",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="erasures",
                to="workflows.requestedrecord",
            ),
        ),
    ]
