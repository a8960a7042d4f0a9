from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("suggestions", "0001_initial")]

    operations = [
        migrations.AddField("ModelVersion", "starter_share", models.FloatField(default=0)),
        migrations.AddField("ModelVersion", "has_erased_text", models.BooleanField(default=False)),
        migrations.AddField("ModelVersion", "files_deleted", models.DateTimeField(null=True)),
    ]
