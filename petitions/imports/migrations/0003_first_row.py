from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("exchange", "0002_undo_and_corrections")]

    operations = [migrations.AddField(model_name="import", name="first_row", field=models.UUIDField(null=True))]
