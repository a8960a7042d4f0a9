from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


class ProjectConfig(AppConfig):
    name = "petitions.config"

    def ready(self) -> None:
        import_module("petitions.config.celery")  # the app through which every job is sent
        connection_created.connect(_plan_for_short_queries)


def _plan_for_short_queries(connection: Any, **details: Any) -> None:
    """Postgres would compile queries, and start helper processes for them, that take milliseconds without."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off; SET parallel_setup_cost = 10000")
