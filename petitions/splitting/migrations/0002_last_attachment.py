from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("splitting", "0001_parts")]

    operations = [
        migrations.AddField(model_name="split", name="last_attachment", field=models.BigIntegerField(default=0))
    ]
