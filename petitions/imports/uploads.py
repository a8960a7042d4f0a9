"""An import made in the browser: the file is stored, previewed, and then left to a worker."""

import uuid

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from petitions.imports import rejections
from petitions.imports.columns import COLUMNS
from petitions.imports.models import OPTIONS, Import
from petitions.imports.summary import Summary, read_summary
from petitions.lib.errors import Refusal
from petitions.office.models import Role, User
from petitions.tables import Table, read_isolated, read_table


def receive(user: User, upload: UploadedFile) -> Import:
    user.require(Role.ADMINISTRATOR)
    summary = read_isolated(read_summary, upload)
    name = f"imports/{uuid.uuid4().hex}"
    batch = Import(user=user, filename=upload.name or "", upload=name, mapping=summary.likeliest_mapping())
    rejections.inherit_choices(batch, summary.table)
    batch.save()  # first, so that the periodic clean-up deletes the file even if saving it stops halfway
    default_storage.save(name, upload)
    default_storage.save(_summary_name(batch), ContentFile(summary.to_json()))
    return batch


def summary_of(batch: Import) -> Summary:
    """What previews are made from, so that none reads the file again."""
    if default_storage.exists(_summary_name(batch)):
        with default_storage.open(_summary_name(batch)) as file:
            return Summary.from_json(file.read())
    with _open(batch) as file:  # the request that sent it was cut off, or an earlier release took it
        summary = read_isolated(read_summary, file)
    with transaction.atomic():
        if Import.objects.select_for_update().filter(pk=batch.pk, state=Import.State.DRAFT).first():
            default_storage.save(_summary_name(batch), ContentFile(summary.to_json()))
    return summary


def table_of(batch: Import) -> Table:
    """The whole file, with the columns that the person chose. Only workers call this."""
    with _open(batch) as file:
        table = read_table(file, COLUMNS, ["text"])
    table.mapping = batch.mapping
    return table


def _open(batch: Import) -> File:
    if not batch.upload or not default_storage.exists(batch.upload.name):
        raise Refusal(_("The file is no longer stored. Send it again."))
    return default_storage.open(batch.upload.name)


def _summary_name(batch: Import) -> str:
    return f"{batch.upload.name}.json"


def remember_choices(batch: Import) -> None:
    draft = Import.objects.filter(pk=batch.pk, state=Import.State.DRAFT)
    draft.update(**{name: getattr(batch, name) for name in (*OPTIONS, "mapping", "ignored")})


def discard_upload(batch: Import) -> None:
    if batch.upload:
        default_storage.delete(_summary_name(batch))
        batch.upload.delete(save=False)
        Import.objects.filter(pk=batch.pk).update(upload="")


@transaction.atomic
def discard_draft(batch: Import) -> None:
    if Import.objects.filter(pk=batch.pk, state=Import.State.DRAFT).delete()[0]:
        discard_upload(batch)
