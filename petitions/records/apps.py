from django.apps import AppConfig


class RecordsConfig(AppConfig):
    name = "petitions.records"
    label = "intake"  # stored in table names, migrations and backups
