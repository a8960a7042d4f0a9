from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


class ProjectConfig(AppConfig):
    name = "petitions.config"

    def ready(self) -> None:
        import_module("petitions.config.celery")  # the app through which every job is sent
        connection_created.connect(_without_jit)


def _without_jit(connection: Any, **details: Any) -> None:
    """Postgres would spend a third of a second compiling a query that then runs in milliseconds."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
