"""Files from being stored to being read."""

from datetime import timedelta

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image
from rest_framework.test import APIClient

from petitions.api import tokens
from petitions.demo import paper
from petitions.demo.evidence import hum
from petitions.documents import extraction, ocr
from petitions.intake import attachments, reading
from petitions.intake.reading import read_attachments
from petitions.intake.registration import register
from petitions.lib import filetypes, limits
from petitions.lib.errors import Refusal
from petitions.lib.isolation import Interrupted, TimedOut
from petitions.office.actors import CITIZEN
from petitions.office.models import Role
from petitions.records.filters import PetitionFilter
from petitions.records.models import Attachment, Channel, Identity, Petition
from petitions.screening.tasks import screen_petitions
from petitions.storage.models import FileChunk
from tests.documents.samples import pdf, picture

THREAT = "Ele disse que vai me matar."


def scan(*shades):
    return paper.saved("TIFF", *(Image.new("L", (30, 30), shade) for shade in shades))


@pytest.fixture
def page_a_turn(in_process, monkeypatch):
    """Each turn reads one page of a `scan`, whose text is its shade."""
    monkeypatch.setattr(extraction, "TURN_SECONDS", 0)
    monkeypatch.setattr(ocr, "read", lambda page: f"Folha {page.getpixel((0, 0))[0]}")


def texts(petition):
    return [addition.text for addition in petition.additions.all()]


@pytest.mark.once
def test_a_photographed_threat_is_read_in_a_child_process_and_flagged(with_files):
    petition = with_files({"foto.jpg": paper.saved("JPEG", paper.printed(THREAT, size=(800, 400)))})
    screen_petitions()
    petition.refresh_from_db()
    assert (petition.screened, petition.secret, petition.urgent) == (False, True, False)

    read_attachments()
    screen_petitions()
    petition.refresh_from_db()
    assert (texts(petition), petition.screened, petition.urgent) == ([THREAT], True, True)
    assert petition.attachments.get().machine_read


def test_a_long_scan_shows_progress_and_lets_other_petitions_pass(page_a_turn, with_files, client_for, clerk):
    long = with_files({"a.tif": scan(1, 2, 3)})
    read_attachments()
    tile = client_for(clerk).get(reverse("attachment_status", args=[long.attachments.get().pk])).text
    assert "1 de 3" in tile and "every 2s" in tile

    album, short = (
        with_files({"a.tif": scan(4), "b.tif": scan(5), "c.tif": scan(6)}),
        with_files({"a.tif": scan(7)}),
    )
    read_attachments(), read_attachments()
    assert [texts(each) for each in (long, album, short)] == [["Folha 1"], ["Folha 4"], ["Folha 7"]]
    for _turn in range(5):
        read_attachments()
    assert texts(long) == ["Folha 1", "Folha 2", "Folha 3"] and not Attachment.objects.unread()


def test_scans_past_the_limit_are_reported(page_a_turn, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_SCANS", 2)
    found = extraction.extract(scan(1, 2, 3), "a.tif")
    assert found.text == "Folha 1\n\nFolha 2" and "primeiras 2" in found.unread[0]


def test_the_desk_gets_the_first_pages_and_the_worker_adds_only_the_rest(page_a_turn, client_for, clerk):
    file = SimpleUploadedFile("a.tif", scan(1, 2))
    answer = client_for(clerk).post(reverse("read_document"), {"file": file}).json()
    assert answer["text"] == "Folha 1" and "por máquina" in answer["unread"][0] and ": 1" in answer["unread"][1]
    read_attachments()  # which leaves alone a file whose form is not saved
    petition, _ = register(clerk, Petition(text=answer["text"], channel=Channel.IN_PERSON), [answer["id"]])
    read_attachments(), read_attachments()
    assert texts(petition) == ["Folha 2"] and petition.attachments.get().machine_read


def test_a_threat_that_the_clerk_cuts_from_a_dropped_file_is_still_flagged(in_process, client_for, clerk):
    file = SimpleUploadedFile("a.pdf", pdf(f"Falta pensão.\n{THREAT}"))
    answer = client_for(clerk).post(reverse("read_document"), {"file": file}).json()
    petition, _ = register(clerk, Petition(text="Falta pensão.", channel=Channel.IN_PERSON), [answer["id"]])
    read_attachments()
    petition.refresh_from_db()
    assert texts(petition) == [THREAT] and petition.urgent


def test_a_damaged_file_stays_attached_says_so_and_can_be_tried_again(in_process, with_files, client_for, clerk):
    petition = with_files({"a.pdf": b"%PDF-1.4 nada", "voz.wav": hum(1)})
    read_attachments(), screen_petitions()
    petition.refresh_from_db()
    page = client_for(clerk).get(petition.get_absolute_url()).text
    assert petition.screened and "danificado" in page and "Não lido" in page

    client_for(clerk).post(reverse("attachment_read_again", args=[petition.attachments.get(kind="pdf").pk]))
    petition.refresh_from_db()
    assert not petition.screened and petition.attachments.unread().get().problems == []


@pytest.mark.parametrize(("deaths", "expected"), [(1, ["Falta remédio."]), (reading.MAX_ATTEMPTS, [])])
def test_a_killed_workers_file_is_taken_up_again_but_not_for_ever(in_process, with_files, deaths, expected):
    def die(*arguments):
        raise SystemExit

    petition = with_files({"a.pdf": pdf("Falta remédio.")})
    with time_machine.travel(timezone.now()) as clock:
        for _death in range(deaths):
            with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
                patch.setattr(extraction, "read_turn", die)
                read_attachments()
            read_attachments()
            assert Attachment.objects.unread()  # for all that anyone knows, the other worker is still at it
            clock.shift(reading.CLAIM + timedelta(seconds=1))
        read_attachments()
    assert texts(petition) == expected and not Attachment.objects.unread()


def test_stopping_the_app_does_not_count_against_a_file(with_files, monkeypatch):
    def stop(*arguments):
        raise Interrupted

    with_files({"a.pdf": pdf("Falta remédio.")})
    monkeypatch.setattr(extraction, "read_turn", stop)
    read_attachments()
    assert Attachment.objects.unread().filter(attempts=0, claimed_until=None)


def test_a_file_that_runs_out_of_time_fails_only_at_the_third_try(with_files, monkeypatch):
    def time_out(*arguments):
        raise TimedOut("Demorou.")

    with_files({"a.pdf": pdf("Falta remédio.")})
    monkeypatch.setattr(extraction, "read_turn", time_out)
    for expected in [("pending", []), ("pending", []), ("failed", ["Demorou."])]:
        read_attachments()
        assert Attachment.objects.values_list("reading", "problems").get() == expected


def test_removing_a_file_takes_its_text_out_of_the_petition_and_of_search(in_process, with_files, clerk):
    def found():
        return list(PetitionFilter({"q": "insulina"}, Petition.objects.all()).qs)

    petition = with_files({"a.txt": b"Falta insulina."})
    read_attachments()
    assert found() == [petition]
    attachments.remove(clerk, petition, [petition.attachments.get().pk])
    assert found() == texts(petition) == []


def test_a_citizen_cannot_link_an_upload_by_its_id(unit, clerk):
    def send(upload):
        return register(CITIZEN, Petition(text="Vide anexo.", channel=Channel.IN_PERSON, unit=unit), [upload])[0]

    own, staffs = (attachments.store(actor, ContentFile(b"Oi", "a.txt")) for actor in (CITIZEN, clerk))
    for upload in (own.pk, staffs.pk, staffs):
        with pytest.raises(Refusal):
            send(upload)
    assert send(own).attachments.get() == own


@pytest.mark.parametrize(
    ("head", "given", "expected"),
    [
        (picture(), "foto", ("picture", "foto.jpg")),
        (picture(), "foto.hta", ("picture", "foto.hta.jpg")),
        (picture(), "C:\\fotos\\a\u202e\r\n.JPEG", ("picture", "a.JPEG")),
        (b"\0\0\0\x18ftypmp42", "voz.m4a", ("audio", "voz.m4a")),
        (b"Oi", f"../{'a' * 300}.txt", ("document", f"{'a' * 200}.txt")),
    ],
    ids=["no extension", "false extension", "invisible characters", "shared container", "long"],
)
def test_a_file_is_stored_under_a_name_that_says_what_it_is(head, given, expected):
    assert filetypes.identify(head, given) == expected


def test_files_are_attached_on_the_page_all_or_none_and_once(make_petition, client_for, make_user):
    def send(*names):
        return client.post(url, {"files": [SimpleUploadedFile(name, b"<svg>") for name in names]}, follow=True)

    petition, client = make_petition(), client_for(make_user(Role.CLERK))
    url = reverse("attach", args=[petition.pk])
    assert "b.svg: Este tipo" in send("a.txt", "b.svg").text and not FileChunk.objects.exists()
    assert "até 20" in send(*["a.txt"] * 21).text
    for _time in range(2):
        assert "sigil" in send("a.txt", "b.csv").text
    assert petition.attachments.count() == FileChunk.objects.count() == 2
    assert Petition.objects.get().revision == petition.revision + 1


def test_files_are_attached_listed_and_downloaded_by_api(make_petition, make_user, other_unit, administrator):
    def api(user, *scopes):
        secret = tokens.issue(administrator, user, str(scopes), scopes)
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    def send(client):
        return client.post(url, {"file": SimpleUploadedFile("zuleica.txt", b"Oi")})

    clerk = make_user(Role.CLERK, is_system=True)
    petition, own = make_petition(by=clerk), api(clerk, "create", "read")
    stranger = api(make_user(Role.CLERK, units=[other_unit], is_system=True), "create", "read")
    url = f"/api/v1/petitions/{petition.pk}/attachments/"
    assert [send(each).status_code for each in (stranger, api(clerk, "read"), own, own)] == [404, 403, 201, 200]
    [listed] = own.get(url).json()
    assert (listed["name"], listed["reading"], listed["size"]) == ("zuleica.txt", "pending", 2)
    assert own.get(download := f"{url}{listed['id']}/").getvalue() == b"Oi"
    assert [stranger.get(each).status_code for each in (url, download)] == [404, 404]

    too_large = f"/api/v1/petitions/{2**70}/attachments/"
    assert own.get(f"{too_large}{listed['id']}/").status_code == 404
    assert own.post(too_large, {"file": SimpleUploadedFile("a.txt", b"Oi")}).status_code == 404

    petition.change(identity=Identity.ANONYMOUS)
    assert own.get(url).json()[0]["name"] == "Anexo 1" and own.get(download).status_code == 422
