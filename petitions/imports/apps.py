from django.apps import AppConfig


class ImportsConfig(AppConfig):
    name = "petitions.imports"
    label = "exchange"  # stored in table names, migrations and backups
