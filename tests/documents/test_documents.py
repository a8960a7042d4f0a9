import io
from datetime import timedelta
from email.message import EmailMessage

import docx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from petitions.documents.extraction import extract
from petitions.imports.erasure import forget
from petitions.imports.tasks import tidy_exchange
from petitions.lib import limits
from petitions.lib.errors import Refusal
from petitions.office.models import AuditEntry, Role
from petitions.privacy.secrecy import reveal_identity
from petitions.records.models import Attachment, Identity
from petitions.storage.models import FileChunk


def pdf(*pages):
    """The smallest PDF with a line of text on each page. Readers rebuild the index that it lacks."""
    font = "<</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding>> >> >>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type /Catalog /Pages 2 0 R>>", f"<</Type /Pages /Kids [{kids}] /Count {len(pages)}>>"]
    for n, text in enumerate(pages):
        drawing = f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
        objects.append(
            f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources {font} /Contents {4 + 2 * n} 0 R>>"
        )
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
    return pdf_of(objects)


def pdf_of(objects):
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def word_document():
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph("Peço\tprovidências.")
    document.add_table(1, 1).cell(0, 0).text = "Falta remédio."
    document.add_paragraph("Obrigada.")
    document.save(file)
    return file.getvalue()


@pytest.fixture
def drop(client_for, clerk):
    def post(content, name="ofício.pdf", user=clerk):
        return client_for(user).post(reverse("read_document"), {"file": SimpleUploadedFile(name, content)})

    return post


@pytest.fixture
def attached(drop, make_petition):
    def make(**fields):
        petition, pk = make_petition(**fields), drop(pdf("Falta remédio.")).json()["id"]
        Attachment.objects.filter(pk=pk).update(petition=petition)
        return petition, reverse("attachment", args=[pk])

    return make


def test_a_pdf_gives_its_text_and_says_which_pages_have_none():
    found = extract(pdf("Falta remédio.", "", "Peço ajuda."), "a.pdf")
    assert found.text == "Falta remédio.\n\nPeço ajuda."
    assert found.warnings == ["Páginas sem texto, talvez digitalizadas: 2."]


def test_a_pdf_form_gives_what_was_typed_into_it():
    font = "<</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding>> >> >>"
    form = pdf_of(
        [
            f"<</Type /Catalog /Pages 2 0 R /AcroForm <</Fields [4 0 R] /DR {font} /DA (/F 12 Tf)>> >>",
            "<</Type /Pages /Kids [3 0 R] /Count 1>>",
            "<</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Annots [4 0 R]>>",
            "<</Type /Annot /Subtype /Widget /FT /Tx /T (relato) /V (Falta remédio.) /Rect [50 600 500 700]>>",
        ]
    )
    assert extract(form, "a.pdf").text == "Falta remédio."


def test_a_scan_says_so_and_is_still_attached(drop):
    answer = drop(pdf("")).json()
    assert answer["text"] == "" and "não tem texto" in answer["unread"][0]
    assert Attachment.objects.get(pk=answer["id"]).filename == "ofício.pdf"


def test_a_docx_gives_its_paragraphs_and_tables_in_order():
    assert extract(word_document(), "a.DOCX").text == "Peço\tprovidências.\nFalta remédio.\nObrigada."


def test_an_e_mail_gives_its_message_and_documents_but_not_its_sender():
    message = EmailMessage()
    message["From"], message["Subject"] = "zuleica@mail.example", "Denúncia"
    page = "<style>p {color: red}</style><p>Segue o\n<b>ofício</b>.</p><p>At&eacute; logo</p>"
    message.set_content(page, subtype="html", charset="iso-8859-1")
    message.add_attachment(pdf("Falta remédio."), maintype="application", subtype="pdf", filename="a.pdf")
    message.add_attachment(b"\xff\xd8\xff", maintype="image", subtype="jpeg", filename="foto.jpg")
    found = extract(message.as_bytes(), "mensagem.EML")
    assert found.text == "Denúncia\n\nSegue o ofício.\nAté logo\n\nFalta remédio."
    assert found.warnings == ["Abra a mensagem para ver o anexo “foto.jpg”."]


def test_a_forwarded_e_mail_is_read_too():
    inner, outer = EmailMessage(), EmailMessage()
    inner.set_content("Falta merenda.")
    inner.add_attachment(pdf("Lista."), maintype="application", subtype="pdf", filename="a.pdf")
    outer.set_content("Segue.")
    outer.add_attachment(inner)
    assert extract(outer.as_bytes(), "a.eml").text == "Segue.\n\nFalta merenda.\n\nLista."


def test_a_text_too_long_for_the_form_is_cut_with_a_warning():
    found = extract(b"Subject: x\n\n" + b"palavra " * 20_000, "a.eml")
    assert len(found.text) == 100_000 and "longo demais" in found.warnings[0]


@pytest.mark.parametrize(
    ("content", "name"),
    [(b"%PDF-1.4 nothing", "a.pdf"), (word_document()[:2000], "a.docx"), (b"MZ", "a.pdf"), (b"\x00\x01", "a.eml")],
    ids=["pdf", "docx", "program", "eml"],
)
def test_what_is_not_a_document_is_refused(content, name):
    with pytest.raises(Refusal, match="danificado"):
        extract(content, name)


@pytest.mark.parametrize("limit", ["DOCUMENT_BYTES", "DOCUMENT_UNZIPPED_BYTES"])
def test_past_a_limit_nothing_is_stored(drop, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1000)
    response = drop(word_document(), "a.docx")
    assert response.status_code == 400 and "limite" in response.json()["error"]
    assert not FileChunk.objects.exists()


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
    tidy_exchange()
    assert FileChunk.objects.get().name == Attachment.objects.exclude(petition=None).get().file.name


def test_forgetting_reaches_unsaved_documents(drop, make_petition):
    drop(pdf("Sou Zuleica."))
    other = drop(pdf("Sou outra pessoa.")).json()["id"]
    forget(make_petition(), lambda text: "Zuleica" in text)
    assert (Attachment.objects.get().pk, FileChunk.objects.count()) == (other, 1)
