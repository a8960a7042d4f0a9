"""Which files are accepted as evidence, told by their first bytes and their name. Nothing here parses one."""

import re
import unicodedata
from pathlib import PurePosixPath

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from petitions.lib.errors import Refusal

HEAD = 1024  # bytes that `identify` looks at
MAX_STEM = 200


class Kind(models.TextChoices):
    PICTURE = "picture", _("Picture")
    PDF = "pdf", _("PDF")
    DOCUMENT = "document", _("Document")
    SPREADSHEET = "spreadsheet", _("Spreadsheet")
    AUDIO = "audio", _("Audio")
    VIDEO = "video", _("Video")


RECORDINGS = (Kind.AUDIO, Kind.VIDEO)
PREVIEWED = (Kind.PICTURE, Kind.PDF, *RECORDINGS)
# A list of what is allowed, because staff open what they download: no programs, scripts or web pages.
SUFFIXES = {
    suffix: kind
    for kind, suffixes in {
        Kind.PICTURE: ".jpg .jpeg .jfif .png .gif .bmp .tif .tiff .webp .heic .heif .avif",
        Kind.PDF: ".pdf",
        Kind.DOCUMENT: ".docx .odt .txt .eml .zip .doc .rtf .msg",
        Kind.SPREADSHEET: ".xlsx .xls .ods .csv .tsv",
        Kind.AUDIO: ".mp3 .m4a .aac .ogg .oga .opus .wav .flac .amr .wma",
        Kind.VIDEO: ".mp4 .m4v .mov .3gp .webm .mkv .avi .wmv",
    }.items()
    for suffix in suffixes.split()
}
ACCEPT = ",".join(["image/*", "audio/*", "video/*", *SUFFIXES])  # for a file input

_SIGNATURES = {
    ".jpg": rb"\xff\xd8\xff",
    ".png": rb"\x89PNG",
    ".gif": rb"GIF8[79]a",
    ".bmp": rb"BM.{4}\0{4}",
    ".tif": rb"II\*\0|MM\0\*",
    ".webp": rb"RIFF.{4}WEBP",
    ".heic": rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    ".avif": rb".{4}ftypavi[fs]",
    ".pdf": rb"\s*%PDF-",
    ".m4a": rb".{4}ftypM4A",
    ".mp4": rb"\0.{3}ftyp",
    ".ogg": rb"OggS\0",
    ".mp3": rb"ID3[\x02-\x04]",
    ".wav": rb"RIFF.{4}WAVE",
}


def identify(head: bytes, filename: str) -> tuple[Kind, str]:
    """A file's kind, and a name that is safe to store and to download it under. Refuses other kinds."""
    name = PurePosixPath(clean_name(filename))
    stem, suffix = name.stem[:MAX_STEM] or gettext("file"), name.suffix
    named, found = SUFFIXES.get(suffix.lower()), suffix_by_content(head)
    # Phones and chat programs often drop or mistake the extension. Sound and video share their containers.
    if found and SUFFIXES[found] != named and not {SUFFIXES[found], named} <= set(RECORDINGS):
        return SUFFIXES[found], f"{(stem + suffix)[:MAX_STEM]}{found}"
    if named is None:
        raise Refusal(
            gettext(
                "This type of file is not accepted. Send a photo, PDF, text document, spreadsheet, audio or video."
            )
        )
    return named, f"{stem}{suffix}"


def suffix_by_content(head: bytes) -> str | None:
    return next((suffix for suffix, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


def clean_name(filename: str) -> str:
    """Without folders, and without the invisible characters that can disguise an extension."""
    shown = "".join(char for char in filename if not unicodedata.category(char).startswith("C"))
    return unicodedata.normalize("NFC", re.split(r"[/\\]", shown)[-1]).strip(" .")
