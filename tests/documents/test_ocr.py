"""The real models, on small pages. `benchmarks/ocr.py` measures whole ones."""

import pytest
from PIL import Image

from petitions.demo import paper
from petitions.documents import ocr, pictures
from petitions.documents.formats import read
from petitions.lib.errors import Refusal

TEXT = "Peço proteção à família.\nEle me ameaçou de morte\ne não vai parar."


@pytest.fixture
def note(monkeypatch):
    monkeypatch.setattr(ocr, "DETECTION_PIXELS", 200_000)
    return paper.printed(TEXT, size=(900, 560))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_scanned_pdf_is_read_in_order_however_it_was_fed(note, degrees):
    found = read(paper.saved("PDF", paper.scanned(note, degrees)), "a.pdf")
    assert (found.text, found.unread, found.machine_read) == (TEXT, [], True)


def test_a_shaded_tilted_heic_photo_is_read(note):
    assert read(paper.saved("HEIF", paper.photographed(note)), "IMG_0001.HEIC").text == TEXT


def test_a_page_with_nothing_on_it_gives_no_text(note):
    assert read(paper.saved("JPEG", paper.photographed(Image.new("L", (400, 300), 255))), "a.jpg").text == ""


def test_transparent_and_16_bit_pictures_keep_their_look():
    assert pictures.page(paper.saved("PNG", Image.new("RGBA", (4, 4)))).getpixel((0, 0)) == (255, 255, 255)
    assert pictures.page(paper.saved("PNG", Image.new("I;16", (4, 4), 25_600))).getpixel((0, 0)) == (100, 100, 100)


def test_a_picture_with_too_many_pixels_is_refused_before_it_is_decoded(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 99)
    with pytest.raises(Refusal, match="milhões de pixels"):
        read(paper.saved("PNG", Image.new("L", (10, 10))), "a.png")
