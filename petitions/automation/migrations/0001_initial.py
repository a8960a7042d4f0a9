import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("learning", "0002_move_to_automation"),
        ("intake", "0003_filter_indexes"),
        ("office", "0002_auditentry_agent"),
        ("suggestions", "0001_initial"),
    ]

    # The migration of learning above has renamed the tables, rows and all.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="AutoRule",
                    fields=[
                        (
                            "area",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.PROTECT,
                                primary_key=True,
                                related_name="auto_rule",
                                serialize=False,
                                to="office.area",
                            ),
                        ),
                        ("target", models.FloatField()),
                        ("since", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "stopped",
                            models.CharField(
                                blank=True,
                                choices=[
                                    ("audits", "The audits found too many errors."),
                                    ("returns", "The receiving units corrected or returned too many petitions."),
                                    ("unaudited", "Too few petitions are being reviewed blind to audit it."),
                                ],
                                max_length=20,
                            ),
                        ),
                        ("member", models.CharField(blank=True, max_length=20)),
                        ("threshold", models.FloatField(null=True)),
                        (
                            "version",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="suggestions.modelversion",
                            ),
                        ),
                    ],
                ),
                migrations.CreateModel(
                    name="Pick",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        (
                            "fate",
                            models.CharField(
                                choices=[("forwarded", "Forwarded"), ("audited", "Audited"), ("left", "Left")],
                                max_length=10,
                            ),
                        ),
                        ("created", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "area",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="office.area"
                            ),
                        ),
                        (
                            "petition",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="pick",
                                to="intake.petition",
                            ),
                        ),
                    ],
                ),
            ]
        )
    ]
