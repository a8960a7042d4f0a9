import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("learning", "0002_move_to_automation")]

    operations = [
        migrations.RenameModel("Doubt", "LabelIssue"),
        migrations.RenameModel("Trial", "HeldOutPrediction"),
        migrations.RenameField("HeldOutPrediction", "origin", "source"),
        migrations.AlterField("HeldOutPrediction", "source", models.CharField(max_length=20)),
        migrations.AlterField(
            "HeldOutPrediction",
            "petition",
            models.ForeignKey("intake.petition", django.db.models.deletion.SET_NULL, null=True, related_name="+"),
        ),
        migrations.AlterField(
            "HeldOutPrediction",
            "report",
            models.ForeignKey("learning.report", django.db.models.deletion.CASCADE, related_name="predictions"),
        ),
        migrations.AlterField(
            "LabelIssue",
            "petition",
            models.OneToOneField("intake.petition", django.db.models.deletion.CASCADE, related_name="label_issue"),
        ),
        migrations.AlterField(
            "LabelIssue",
            "decision",
            models.OneToOneField(
                "review.decision", django.db.models.deletion.PROTECT, null=True, related_name="label_issue"
            ),
        ),
    ]
