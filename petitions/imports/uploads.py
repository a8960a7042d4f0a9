"""An import made in the browser: the file is stored, previewed, and then left to a worker."""

import uuid

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from petitions.imports.columns import COLUMNS
from petitions.imports.models import Import
from petitions.lib.errors import Refusal
from petitions.office.models import Role, User
from petitions.tables import Table, read_table


def receive(user: User, upload: UploadedFile) -> Import:
    user.require(Role.ADMINISTRATOR)
    table = read_table(upload, COLUMNS, ["text"])
    table.require_rows()
    # The row comes first, so that the file is swept away even if saving it stops halfway.
    name = f"imports/{uuid.uuid4().hex}"
    batch = Import.objects.create(user=user, filename=upload.name or "", upload=name, mapping=table.mapping)
    batch.upload.storage.save(name, upload)
    return batch


def table_of(batch: Import) -> Table:
    """The stored file, with the columns that the person chose."""
    if not batch.upload or not batch.upload.storage.exists(batch.upload.name):
        raise Refusal(_("The file is no longer stored. Send it again."))
    with batch.upload.storage.open(batch.upload.name) as file:
        table = read_table(file, COLUMNS, ["text"])
    table.mapping = batch.mapping
    return table


def remember_choices(batch: Import) -> None:
    choices = ("unit", "reviewed", "live", "month_first", "create_areas", "mapping", "labels")
    draft = Import.objects.filter(pk=batch.pk, state=Import.State.DRAFT)
    draft.update(**{name: getattr(batch, name) for name in choices})


def discard_upload(batch: Import) -> None:
    if batch.upload:
        batch.upload.delete(save=False)
        Import.objects.filter(pk=batch.pk).update(upload="")


@transaction.atomic
def discard_draft(batch: Import) -> None:
    if Import.objects.filter(pk=batch.pk, state=Import.State.DRAFT).delete()[0]:
        discard_upload(batch)
