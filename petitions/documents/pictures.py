"""Opening a picture of any accepted format, upright and without its metadata."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import pillow_heif
from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from petitions.documents.result import Unreadable
from petitions.lib import limits

SIDE = 2400  # pixels that a picture's shorter side is reduced to at most: A4 at about 300 dpi
# Pillow knows dozens more, and hands some of them to other programs.
FORMATS = ["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF"]

pillow_heif.register_heif_opener(decode_threads=1)
Image.MAX_IMAGE_PIXELS = limits.PICTURE_PIXELS


def count(data: bytes) -> int:
    """How many pages it has. In formats other than TIFF, further frames are an animation or a depth map."""
    with _opened(data) as picture:
        return min(getattr(picture, "n_frames", 1), limits.DOCUMENT_PAGES) if picture.format == "TIFF" else 1


def page(data: bytes, index: int = 0) -> Image.Image:
    """In RGB, on white where it was transparent."""
    with _opened(data) as opened:
        if index:
            opened.seek(index)
        opened.draft(None, (SIDE // 2, SIDE // 2) if max(opened.size) > 3 * SIDE else (SIDE, SIDE))
        ImageOps.exif_transpose(opened, in_place=True)
        picture: Image.Image = opened
        if picture.mode.startswith("I"):  # 16 bits, which a plain conversion would turn white
            picture = picture.convert("I").point(lambda level: level / 256)
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    if (scale := SIDE / min(picture.size)) < 1:
        picture = picture.resize((round(picture.width * scale), round(picture.height * scale)), reducing_gap=2)
    bare = Image.new("RGB", picture.size, "white")  # only the pixels are copied
    bare.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return bare


def frames(data: bytes) -> Iterator[Image.Image]:
    return (page(data, index) for index in range(count(data)))


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(data), formats=FORMATS) as picture,
        ):
            yield picture
    except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
        message = _("The picture has more than %(limit)s million pixels.")
        raise Unreadable(message % {"limit": limits.PICTURE_PIXELS // 10**6}) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        raise Unreadable from error
