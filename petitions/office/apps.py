from django.apps import AppConfig
from django.db.models.signals import post_migrate


class OfficeConfig(AppConfig):
    name = "petitions.office"

    def ready(self) -> None:
        from petitions.office.defaults import create_office  # it imports models, which load after apps

        post_migrate.connect(create_office, sender=self)
