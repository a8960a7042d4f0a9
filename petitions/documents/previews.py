"""What a page shows of a file: pixels or sound encoded afresh, with none of its bytes or metadata."""

import io

from PIL import Image

from petitions.documents import pdf, pictures
from petitions.documents.result import Preview
from petitions.lib.filetypes import RECORDINGS, Kind

SIZE = (1600, 6400)  # tall enough for a scrolled screenshot


def make(data: bytes, kind: Kind, index: int = 0) -> Preview:
    if kind in RECORDINGS:
        from petitions.documents import recordings  # FFmpeg's libraries, which a picture does not need

        frame = recordings.still(data) if kind == Kind.VIDEO else None
        return Preview(_jpeg(frame), kind) if frame else Preview(recordings.as_mp3(data), Kind.AUDIO)
    source = pdf if kind == Kind.PDF else pictures
    return Preview(_jpeg(source.page(data, index)), kind, source.count(data))


def _jpeg(picture: Image.Image) -> bytes:
    picture.thumbnail(SIZE)
    picture.save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
