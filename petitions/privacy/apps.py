from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "petitions.privacy"
    label = "workflows"  # stored in table names, migrations and backups
