"""How much one file may hold. Each limit is checked before the work that it protects."""

import zipfile
from typing import IO, Any

from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal

MEGABYTE = 2**20
TABLE_BYTES = 256 * MEGABYTE
TABLE_UNZIPPED_BYTES = 1024 * MEGABYTE
SMALL_TABLE_BYTES = 10 * MEGABYTE
TABLE_MEMORY = 4096 * MEGABYTE
TABLE_SECONDS = 300
TABLE_ROWS = 1_000_000
TABLE_COLUMNS = 1_000
DOCUMENT_BYTES = 25 * MEGABYTE
DOCUMENT_UNZIPPED_BYTES = 100 * MEGABYTE
DOCUMENT_PAGES = 500
DOCUMENT_SCANS = 100  # pictures and scanned pages read by OCR
PICTURE_PIXELS = 120_000_000  # phones reach 108 million
RECORDING_BYTES = 100 * MEGABYTE
ATTACHMENTS = 20  # sent at a time


class UploadLimit(MemoryFileUploadHandler):
    """Refuses a request that no page would take, before any of it is written to disk."""

    def handle_raw_input(self, input_data: Any, meta: Any, content_length: int, *rest: Any) -> None:
        if content_length > TABLE_BYTES + MEGABYTE:
            raise RequestDataTooBig("The upload is past the size limit.")
        super().handle_raw_input(input_data, meta, content_length, *rest)


def require_size(size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(_("The file is larger than the limit of %(limit)s MB.") % {"limit": limit // MEGABYTE})


def read_up_to(file: IO[bytes], limit: int) -> bytes:
    require_size(file.seek(0, 2), limit)
    file.seek(0)
    if not (data := file.read()):
        raise Refusal(_("The file is empty."))
    return data


def require_unzipped_size(archive: zipfile.ZipFile, limit: int) -> None:
    if sum(member.file_size for member in archive.infolist()) > limit:
        message = _("Once unzipped, the file is larger than the limit of %(limit)s MB.")
        raise Refusal(message % {"limit": limit // MEGABYTE})


def require_table_size(rows: int, columns: int) -> None:
    if rows > TABLE_ROWS:
        raise Refusal(_("The file has more than a million rows. Split it into smaller files."))
    if columns > TABLE_COLUMNS:
        raise Refusal(_("The file has more than %(limit)s columns.") % {"limit": TABLE_COLUMNS})
