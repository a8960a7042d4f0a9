from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "petitions.config"

    def ready(self) -> None:
        import_module("petitions.config.celery")  # the app through which every job is sent
