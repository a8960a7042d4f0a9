"""The tables that hold personal text about a petition, beside its own row.

A model with a `petition` key lists such columns, with their labels, in `PERSONAL_TEXT`. Data-subject requests
then search and cover them, and a redaction deletes the rows and their files. Its `COPIES` names the files
that quote the petition, which covering deletes too.
"""

from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.db.models import FileField, Model

from petitions.records.models import Petition


def declared() -> dict[type[Model], dict[str, str]]:
    return {model: model.PERSONAL_TEXT for model in apps.get_models() if hasattr(model, "PERSONAL_TEXT")}


def rows_of(petition: Petition) -> list[Any]:
    return [row for model in declared() for row in model._default_manager.filter(petition=petition).order_by("pk")]


def delete_copies(rows: Iterable[Model]) -> None:
    for row in rows:
        for name in getattr(row, "COPIES", ()):
            getattr(row, name).delete()


def delete_with_files(rows: Iterable[Model]) -> None:
    for row in rows:
        for field in row._meta.concrete_fields:
            if isinstance(field, FileField):
                getattr(row, field.name).delete(save=False)
        row.delete()
