from django.db import migrations

from petitions.records.search.sql import create_index


class Migration(migrations.Migration):
    dependencies = [("intake", "0001_initial")]

    operations = [migrations.RunPython(create_index)]
