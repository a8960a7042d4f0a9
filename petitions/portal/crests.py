"""Redrawing an uploaded crest as a small PNG. It runs in a child process, so it imports no models."""

import io

from django.utils.translation import gettext as _

from petitions.lib.errors import Refusal

PIXELS = 132  # three times its size on the page


def redraw(data: bytes) -> bytes:
    from PIL import Image, ImageOps

    try:
        picture = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP", "GIF"]))
        picture = picture.convert("RGBA")
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise Refusal(_("The crest must be a PNG, JPEG, WebP or GIF picture.")) from None
    picture.thumbnail((PIXELS, PIXELS))
    picture.info.clear()
    picture.save(drawn := io.BytesIO(), "PNG", optimize=True)
    return drawn.getvalue()
