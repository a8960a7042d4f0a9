"""An attached picture or PDF as page images. It runs in a child process, and so imports no models.

Only pixels are copied, which leaves behind metadata, scripts, embedded files and the EXIF of photos inside a PDF.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypdfium2
from PIL import Image, ImageOps

from petitions.documents import pictures
from petitions.documents.result import Unreadable
from petitions.lib.limits import require_size

LONGER_SIDE = 1754  # pixels: A4 at 150 dpi
PIXELS = 3_000_000
QUALITY = 72


def draw(data: bytes, is_pdf: bool, stem: Path, room: int, with_text: bool) -> list[dict[str, Any]]:
    """Write the pages beside `stem`, in `room` bytes at most. Their text lets a reader search them."""
    pages: list[dict[str, Any]] = []
    for image, text in _of_pdf(data) if is_pdf else ((frame, "") for frame in pictures.frames(data)):
        if (scale := math.sqrt(PIXELS / (image.width * image.height))) < 1:  # by area, for long screenshots
            image = ImageOps.scale(image, scale)
        path = stem.with_name(f"{stem.name}-{len(pages)}.jpg")
        image.save(path, quality=QUALITY, optimize=True)
        size = {"bytes": path.stat().st_size, "width": image.width, "height": image.height}
        pages.append({"file": path.name, "text": text if with_text else "", **size})
        require_size(sum(page["bytes"] for page in pages), room)
    return pages


def _of_pdf(data: bytes) -> Iterator[tuple[Image.Image, str]]:
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            pdf.init_forms()
            for page in pdf:
                image = page.render(scale=LONGER_SIDE / max(page.get_size())).to_pil()
                yield image.convert("RGB"), page.get_textpage().get_text_bounded()
                page.close()
    except pypdfium2.PdfiumError as error:
        raise Unreadable from error
