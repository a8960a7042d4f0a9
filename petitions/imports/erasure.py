"""A redaction also reaches the copies that are on their way in."""

from collections.abc import Callable
from contextlib import suppress

from petitions.documents.extraction import extract
from petitions.imports import uploads
from petitions.imports.models import Import, RejectedRow
from petitions.intake import attachments
from petitions.lib.errors import Refusal
from petitions.records.models import Attachment, Petition


def forget(petition: Petition, mentions: Callable[[str], bool]) -> None:
    """Delete the rejected rows, unconfirmed files and unattached documents that speak of a petition or person."""

    def concerns(cells: list[str]) -> bool:
        return petition.external_id in cells or mentions(" ; ".join(cells))

    rows = RejectedRow.objects.values_list("pk", "cells").iterator()
    RejectedRow.objects.filter(pk__in=[pk for pk, cells in rows if concerns(cells)]).delete()
    for draft in Import.objects.filter(state=Import.State.DRAFT):
        with suppress(Refusal):
            if any(concerns(row.cells) for row in uploads.table_of(draft).rows):
                uploads.discard_draft(draft)
    for attachment in Attachment.objects.filter(petition=None):
        with attachment.file.open() as file:
            if mentions(f"{attachment.filename} ; {extract(file.read(), attachment.filename).text}"):
                attachments.discard([attachment])
