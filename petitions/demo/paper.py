"""Pictures of a printed letter, as a scanner and a phone would make them. The OCR benchmark draws them too."""

import io
import textwrap
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
DPI = 200
A4 = (1654, 2339)
MARGIN = 180


def printed(text: str, font: str = "STIXGeneral", points: int = 12, size: tuple[int, int] = A4) -> Image.Image:
    face = ImageFont.truetype(FONTS / f"{font}.ttf", points * DPI / 72)
    width = size[0] - 2 * MARGIN
    lines = "\n".join(
        textwrap.fill(each, int(width / face.getlength(each) * len(each)))
        for each in filter(None, text.splitlines())
    )
    page = Image.new("L", size, 255)
    ImageDraw.Draw(page).multiline_text((MARGIN, MARGIN), lines, fill=25, font=face, spacing=face.size * 0.55)
    return page


def scanned(page: Image.Image, degrees: int = 90, seed: int = 0) -> Image.Image:
    """Fed in sideways and a little askew."""
    random = np.random.default_rng(seed)
    turned = page.rotate(degrees + random.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, True, fillcolor=255)
    return _with_noise(np.asarray(turned.filter(ImageFilter.GaussianBlur(0.6))) * 0.95, random)


def photographed(page: Image.Image, seed: int = 0) -> Image.Image:
    """On a table: tilted, in perspective, slightly blurred, lit from one side and under a hand's shadow."""
    random = np.random.default_rng(seed)
    tilted = page.rotate(
        random.choice([-1, 1]) * random.uniform(4, 12), Image.Resampling.BICUBIC, True, fillcolor=90
    )
    lean = (random.uniform(-5e-5, 5e-5), random.uniform(2e-5, 6e-5))
    seen = tilted.transform(
        tilted.size,
        Image.Transform.PERSPECTIVE,
        (1.06, 0.04, -60, 0, 1.1, -30, *lean),
        Image.Resampling.BICUBIC,
        fillcolor=90,
    )
    y, x = np.ogrid[0 : 1 : seen.height * 1j, 0 : 1 : seen.width * 1j]
    shadow = 1 - 0.45 / (1 + np.exp(-60 * (x + y * random.uniform(0.3, 0.9) - random.uniform(0.7, 0.9))))
    grey = _with_noise(np.asarray(seen.filter(ImageFilter.GaussianBlur(1.1))) * (0.95 - 0.25 * x) * shadow, random)
    return Image.merge(
        "RGB", [grey, grey.point(lambda level: level * 0.96), grey.point(lambda level: level * 0.86)]
    )


def saved(format: str, *pages: Image.Image) -> bytes:
    more = {"save_all": True, "append_images": pages[1:]} if pages[1:] else {}
    pages[0].save(file := io.BytesIO(), format, quality=70, resolution=DPI, **more)
    return file.getvalue()


def _with_noise(levels: np.ndarray, random: np.random.Generator) -> Image.Image:
    return Image.fromarray(
        np.clip(levels + 5 * random.standard_normal(levels.shape, np.float32), 0, 255).astype(np.uint8)
    )
