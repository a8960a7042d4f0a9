from django.db import migrations

# A list is read newest first, off `by_date`. These spare a filter that few petitions meet from reading it all.
INDEXES = {
    "in_triage": "(received, id) WHERE state IN ('waiting', 'confirming', 'forwarded')",
    "urgent": "(received, id) WHERE urgent",
    "returned": "(received, id) WHERE returns > 0",
    "area": "(area_id) WHERE area_id IS NOT NULL",
    "suggested_area": "(suggested_area_id) WHERE area_id IS NULL AND suggested_area_id IS NOT NULL",
    "unit": "(unit_id)",
    "destination": "(destination_id) WHERE destination_id IS NOT NULL",
    "clerk": "(registered_by_id) WHERE registered_by_id IS NOT NULL",
    "comarca": "(comarca)",
    "municipality": "(municipality)",
}


def create_indexes(apps, schema_editor):
    """Not on SQLite, which keeps no statistics and so would use them for the commonest values too."""
    if schema_editor.connection.vendor == "postgresql":
        for name, columns in INDEXES.items():
            schema_editor.execute(f"CREATE INDEX filter_{name} ON intake_petition {columns}")


class Migration(migrations.Migration):
    dependencies = [("intake", "0002_search_index")]

    operations = [migrations.RunPython(create_indexes)]
