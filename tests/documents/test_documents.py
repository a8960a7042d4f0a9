from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from petitions.documents import extraction
from petitions.imports.erasure import forget
from petitions.imports.tasks import delete_expired_uploads
from petitions.lib import limits
from petitions.office.models import AuditEntry, Role
from petitions.privacy.secrecy import reveal_identity
from petitions.records.models import Attachment, Identity
from petitions.storage.models import FileChunk
from tests.documents.samples import pdf, word_xml


@pytest.fixture
def drop(client_for, clerk):
    def post(content, name="ofício.pdf", user=clerk):
        return client_for(user).post(reverse("read_document"), {"file": SimpleUploadedFile(name, content)})

    return post


@pytest.fixture
def attached(clerk, make_petition):
    def make(**fields):
        petition, file = make_petition(**fields), SimpleUploadedFile("a.pdf", pdf("Falta remédio."))
        stored = Attachment.objects.create(petition=petition, uploaded_by=clerk, filename=file.name, file=file)
        return petition, reverse("attachment", args=[stored.pk])

    return make


def test_a_pdf_with_no_text_says_so_and_is_still_attached(drop):
    answer = drop(pdf("")).json()
    assert answer["text"] == "" and "não tem texto" in answer["unread"][0]
    assert Attachment.objects.get(pk=answer["id"]).filename == "ofício.pdf"


def test_a_huge_docx_is_read_within_little_memory(monkeypatch):
    monkeypatch.setattr(extraction, "MEGABYTES", 150)
    found = extraction.extract(word_xml("<w:p><w:r><w:t>palavra</w:t></w:r></w:p>" * 1_000_000), "a.docx")
    assert len(found.text) == 100_000 and "longo demais" in found.unread[0]


def test_a_document_past_the_readers_limits_is_attached_unread(drop, monkeypatch):
    monkeypatch.setattr(extraction, "MEGABYTES", 100)
    answer = drop(b"Subject: x\n\n" + b"ab\n" * 3_000_000, "a.eml").json()
    assert answer["unread"][0].startswith("a.eml: A leitura do arquivo exige mais de 100 MB")
    assert Attachment.objects.get().partly_unread


@pytest.mark.parametrize(
    ("content", "name", "reason"),
    [
        (bytes(limits.DOCUMENT_BYTES + 1), "a.docx", "limite"),
        (b"MZ", "a.exe", "não é aceito"),
        (b"", "a.pdf", "vazio"),
    ],
    ids=["large", "program", "empty"],
)
def test_what_is_refused_is_not_stored(drop, content, name, reason):
    response = drop(content, name)
    assert response.status_code == 400 and reason in response.json()["error"]
    assert not FileChunk.objects.exists()


def test_a_document_that_is_too_large_once_unzipped_is_attached_unread(drop):
    assert "limite" in drop(word_xml(" " * limits.DOCUMENT_UNZIPPED_BYTES), "a.docx").json()["unread"][0]
    assert Attachment.objects.get().reading == "failed"


def test_an_upload_past_every_limit_is_not_even_read(drop, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 0)
    assert drop(pdf("x") + bytes(limits.MEGABYTE)).status_code == 400


def test_a_download_is_within_scope_and_audited(attached, client_for, prosecutor, make_user, other_unit, manager):
    petition, url = attached(secret=True)
    response = client_for(prosecutor).get(url)
    assert response.getvalue() == pdf("Falta remédio.")
    assert response["Content-Disposition"].startswith("attachment")
    assert AuditEntry.objects.get(action="read.attachment").petition_id == petition.pk
    others = [make_user(Role.CLERK), make_user(Role.PROSECUTOR, units=[other_unit]), manager]
    assert [client_for(user).get(url).status_code for user in others] == [404, 404, 403]


def test_a_withheld_identity_guards_the_documents_too(attached, client_for, prosecutor):
    petition, url = attached(identity=Identity.WITHHELD, name="Zuleica")
    assert client_for(prosecutor).get(url).status_code == 409
    reveal_identity(prosecutor, petition.pk, "Para ouvir a noticiante.")
    assert client_for(prosecutor).get(url).getvalue() == pdf("Falta remédio.")


def test_an_unsaved_document_is_its_senders_and_is_swept_away(drop, attached, client_for, prosecutor):
    attached()
    url = reverse("attachment", args=[drop(pdf("Rascunho.")).json()["id"]])
    assert client_for(prosecutor).get(url).status_code == 404
    Attachment.objects.update(created=timezone.now() - timedelta(days=4))
    delete_expired_uploads()
    assert FileChunk.objects.get().name == Attachment.objects.exclude(petition=None).get().file.name


def test_forgetting_reaches_unsaved_documents(drop, make_petition):
    drop(pdf("Sou Zuleica."))
    other = drop(pdf("Sou outra pessoa.")).json()["id"]
    forget(make_petition(), lambda text: "Zuleica" in text)
    assert (Attachment.objects.get().pk, FileChunk.objects.count()) == (other, 1)
