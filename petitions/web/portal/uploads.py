"""The files that a citizen may send at one time."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, StopUpload
from django.http import HttpRequest
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from petitions.intake import attachments
from petitions.lib import filetypes, limits
from petitions.lib.errors import Refusal
from petitions.lib.limits import MEGABYTE

FIELD = "files"
MAX_FILES = 10
MAX_BYTES = 100 * MEGABYTE  # of them all
_REST_OF_THE_FORM = 3 * MEGABYTE
_MAX_DRAINED = 1024 * MEGABYTE

TOO_MANY = format_lazy(_("You can send up to {count} files at a time."), count=MAX_FILES)
TOO_LARGE = format_lazy(_("Together, the files can have up to {size} MB."), size=MAX_BYTES // MEGABYTE)


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.Field):
    """Name it "files", and put it last in its form: nothing after files that are too large is read."""

    def __init__(self, **options: Any) -> None:
        stated = _(
            "Photos, documents, audio or video. Up to {count} files and {size} MB in all. "
            "A photo or document can have up to {each} MB."
        )
        sizes = {"size": MAX_BYTES // MEGABYTE, "each": limits.DOCUMENT_BYTES // MEGABYTE}
        checks = {  # with which portal.js refuses before any upload
            "data-max-files": MAX_FILES,
            "data-max-bytes": MAX_BYTES,
            "data-too-many": TOO_MANY,
            "data-too-large": TOO_LARGE,
            "data-remove": _("Remove"),
        }
        defaults: dict[str, Any] = {
            "label": _("Files (optional)"),
            "help_text": format_lazy(stated, count=MAX_FILES, **sizes),
            "widget": FilesInput(attrs={"accept": filetypes.ACCEPT, **checks}),
            "required": False,
        }
        super().__init__(**defaults | options)

    def clean(self, value: list[UploadedFile] | None) -> list[UploadedFile]:
        files = value or []
        if len(files) > MAX_FILES:
            raise forms.ValidationError(TOO_MANY)
        if sum(file.size or 0 for file in files) > MAX_BYTES:
            raise forms.ValidationError(TOO_LARGE)
        for file in files:
            try:
                attachments.check(file)
            except Refusal as refusal:
                raise forms.ValidationError(f"{file.name}: {refusal}") from refusal
        return files


class _SkipFiles(FileUploadHandler):
    def new_file(self, *arguments: Any, **options: Any) -> None:
        # A browser shows the answer only once it has sent everything, so the rest is read and thrown away.
        raise StopUpload(connection_reset=_length(self.request) > _MAX_DRAINED)


def skip_if_too_large(request: HttpRequest) -> None:
    """Keep what was typed and write nothing to disk. The field refuses an empty file of the request's size."""
    if (length := _length(request)) > MAX_BYTES + _REST_OF_THE_FORM:
        request.upload_handlers = [_SkipFiles(request)]
        request.FILES[FIELD] = UploadedFile(name=FIELD, size=length)


def _length(request: Any) -> int:
    declared = str(request.META.get("CONTENT_LENGTH", ""))
    return int(declared) if declared.isdecimal() else 0
