"""Alphabetical order. SQLite, and Postgres in the C locale, would put "Água" after "Zinco"."""

from typing import Any

from django.db.backends.signals import connection_created
from django.db.models import Func
from django.dispatch import receiver

from petitions.ml.text import fold

_ACCENTED = "áàâãäçéèêëíìîïñóòôõöúùûü"


class Folded(Func):
    """A name in lower case and without accents."""

    template = f"lower(translate(%(expressions)s, '{_ACCENTED}{_ACCENTED.upper()}', '{fold(_ACCENTED) * 2}'))"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="fold(%(expressions)s)", **extra)


@receiver(connection_created)
def _add_fold_function(connection: Any, **details: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function("fold", 1, lambda name: name and fold(name), deterministic=True)
