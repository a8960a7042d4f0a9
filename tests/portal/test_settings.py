import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from PIL import Image

from petitions.office.models import AuditEntry
from petitions.portal import configuration
from petitions.portal.models import Portal
from petitions.storage.models import FileChunk
from tests.portal.form import ADDRESS

EXIT = {"exit_url": "https://tempo.example/"}


def picture():
    Image.new("RGB", (600, 400), "navy").save(file := io.BytesIO(), "JPEG", comment="Xerimbabo")
    return SimpleUploadedFile("brasao.jpg", file.getvalue())


def test_switching_on_needs_a_unit_and_is_audited(submit, unit):
    assert "Escolha a unidade" in submit("channels", is_on="on", **EXIT)
    assert Client().get(ADDRESS).status_code == 404

    submit("channels", is_on="on", unit=unit.pk, privacy_contact="dados@mp.example", **EXIT)

    assert "dados@mp.example" in Client().get(ADDRESS).text
    assert Client().get(reverse("portal_exit"))["Location"] == EXIT["exit_url"]
    assert AuditEntry.objects.get(action=configuration.CHANGED).details["changes"]["is_on"] == [False, True]


@pytest.mark.once
def test_the_crest_is_redrawn_small_and_stays_until_removed(submit):
    submit("channels", new_crest=picture(), **EXIT)
    drawing = SimpleUploadedFile("brasao.png", b"<svg/>")
    assert "notice error" in submit("channels", new_crest=drawing, **EXIT)
    submit("channels", **EXIT)

    served = Client().get(reverse("portal_crest")).getvalue()
    assert Image.open(io.BytesIO(served), formats=["PNG"]).size == (132, 88)
    assert b"Xerimbabo" not in served
    submit("channels", remove_crest="on", **EXIT)
    assert (Client().get(reverse("portal_crest")).status_code, FileChunk.objects.count()) == (404, 0)


@pytest.mark.parametrize("change", [{}, {"active": "on", "outside": "on"}])
def test_the_receiving_unit_cannot_be_taken_away(portal, submit, other_unit, change):
    Portal.objects.update(unit=other_unit)
    assert "recebe os relatos" in submit("unit_change", other_unit.pk, name=other_unit.name, **change)
