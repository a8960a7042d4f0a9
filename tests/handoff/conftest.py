import io

import pytest
from django.core.files.base import ContentFile
from PIL import Image

from petitions.handoff import isolated
from petitions.intake import attachments


@pytest.fixture
def in_process(monkeypatch):
    """PDFs are made without starting processes, for tests that are not about that."""
    monkeypatch.setattr(isolated, "run_isolated", lambda function, *arguments, **limits: function(*arguments))


@pytest.fixture
def body(rule, settings):
    settings.MAIL_IS_SET_UP = True
    return rule("Procon", area="CON", outside=True, email="protocolo@procon.example")


@pytest.fixture
def make_referred(body, make_petition, decide):
    """A petition that waits to be handed to the outside body."""

    def make(*arguments, **fields):
        decide(petition := make_petition(*arguments, **fields), "CON")
        return petition

    return make


@pytest.fixture
def attach(clerk):
    def add(petition, filename, data):
        stored = attachments.store(clerk, ContentFile(data, name=filename), read=False)
        attachments.link(clerk, petition, [stored])
        return stored

    return add


@pytest.fixture
def photo():
    """Taken sideways, by a camera that names its owner."""
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x013B], exif[0x0112] = "CameraOwner", 6
    Image.new("RGB", (300, 200), "red").save(file, "JPEG", exif=exif, comment=b"CameraOwner")
    return file.getvalue()
