"""Downloads and uploads."""

from collections.abc import Iterator

from django.core.files.uploadedfile import UploadedFile
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from petitions.exports import files
from petitions.lib.errors import Refusal
from petitions.web.permissions import StaffRequest


def download(pieces: Iterator[bytes], name: str, format: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{format}")}
    return StreamingHttpResponse(pieces, content_type=files.CONTENT_TYPES[format], headers=headers)


def uploaded(request: StaffRequest) -> UploadedFile:
    if not isinstance(upload := request.FILES.get("file"), UploadedFile):
        raise Refusal(_("Choose a file."))
    return upload
