"""What a petition's PDF holds, and what it leaves out."""

from datetime import timedelta

import pypdfium2
import pytest
import typst
from django.urls import reverse
from django.utils import timezone

from petitions.handoff import building, dossiers, isolated
from petitions.handoff.dossiers import Options
from petitions.handoff.models import Dossier, Status
from petitions.intake import additions, attachments
from petitions.lib.errors import Refusal
from petitions.office.models import Area, AuditEntry, Role
from petitions.privacy import secrecy, withholding
from petitions.records import history
from petitions.records.models import Identity
from petitions.review import decisions
from petitions.review.labelling import Choice
from petitions.storage.models import FileChunk
from tests.conftest import ACCOUNT, pass_screening

PERSON = {"name": "Zuleica Brandalise", "cpf": "529.982.247-25", "contact": "zt@exemplo.test"}
SCAN = typst.compile(b'#set document(author: "ScanOwner")\nLaudo um #pagebreak() Laudo dois')


class Pdf:
    def __init__(self, data):
        self.data, document = data, pypdfium2.PdfDocument(data)
        self.pages = [" ".join(page.get_textpage().get_text_range().split()) for page in document]
        self.text = " ".join(self.pages)
        self.pictures = [
            each.get_px_size()
            for page in document
            for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
        ]
        embedded = map(document.get_attachment, range(document.count_attachments()))
        self.files = {each.get_name(): bytes(each.get_data()) for each in embedded}
        self.everything = f"{self.text} {self.files} {document.get_metadata_dict()}".lower()


@pytest.fixture
def make_pdf(prosecutor):
    def make(petition, by=prosecutor, **options):
        dossier = dossiers.request_pdf(by, petition.pk, Options(**options))
        building.build_dossiers()
        return Pdf(dossiers.fetch(by, petition.pk, dossier.pk)[1].read())

    return make


def stored_pdfs():
    return FileChunk.objects.filter(name__startswith="dossiers/").count()


@pytest.mark.once
def test_one_pdf_holds_the_whole_petition(body, make_petition, attach, photo, prosecutor, clerk, make_pdf):
    petition = make_petition(**PERSON, unsafe_to_contact=True)
    attach(petition, "foto.jpg", photo)
    attach(petition, "laudo.pdf", SCAN)
    attach(petition, "áudio.mp3", sound := b"ID3\x03 som")
    attachments.remove(clerk, petition, [attach(petition, "engano.txt", b"de outro caso").pk])
    additions.add(clerk, petition, additions.Kind.INFORMATION, "A loja fechou ontem.")
    history.add_note(clerk, petition.pk, "Conversa interna.")
    choice = Choice(Area.objects.get(pk="CON"))
    decisions.decide(prosecutor, petition.pk, petition.revision, choice, note="Relação de consumo.")

    pdf = make_pdf(petition, letter="Seguem os autos.")

    assert all(part in pdf.pages[0] for part in ["Procon", "Seguem os autos.", petition.protocol, prosecutor.name])
    for part in [
        ACCOUNT,
        *PERSON.values(),
        "A loja fechou ontem.",
        "Relação de consumo.",
        "Consumidor",
        clerk.name,
    ]:
        assert part in pdf.text
    assert "NÃO É SEGURO" in pdf.text
    assert "Laudo um" in pdf.pages[-2] and "Laudo dois" in pdf.pages[-1]
    assert len(pdf.pictures) == 3 and pdf.pictures[0] == (200, 300)
    assert pdf.files.keys() == {"relato.txt", "3-áudio.mp3"} and pdf.files["3-áudio.mp3"] == sound
    assert b"CameraOwner" not in pdf.data and b"ScanOwner" not in pdf.data
    assert "engano" not in pdf.everything and "interna" not in pdf.everything


def test_staffs_notes_go_only_when_asked_for(in_process, make_referred, clerk, make_pdf):
    history.add_note(clerk, (petition := make_referred()).pk, "Conversa interna.")
    assert "Conversa interna." in make_pdf(petition, with_notes=True).text


def test_any_text_stays_text_and_on_the_page(in_process, make_referred, make_pdf):
    odd = ['#read("/x")', "*a* _b_ $c$ <d> @e \\", "中文", "🙏", "Привет", "ʉ"]
    text = f"{ACCOUNT} {' '.join(odd)}\r\n\tمرحبا\x07 {'x' * 400} fim"
    petition = make_referred(text)
    pdf = make_pdf(petition, letter=odd[0])
    assert all(each in pdf.pages[1] for each in odd) and odd[0] in pdf.pages[0]
    assert max(map(len, pdf.text.split())) < 150
    assert petition.text in pdf.files["relato.txt"].decode()


@pytest.mark.parametrize("identity", [Identity.WITHHELD, Identity.ANONYMOUS])
def test_a_hidden_identity_is_nowhere_in_it(in_process, identity, make_referred, attach, photo, clerk, make_pdf):
    signed = f"Meu nome é Zuleica Brandalise, CPF 529.982.247-25. {ACCOUNT} Trabalho na portaria noturna."
    petition = make_referred(signed, identity=identity, **PERSON)
    card = attach(petition, "rg-zuleica.jpg", photo)
    attach(petition, "brandalise.txt", b"zt@exemplo.test")
    additions.add(clerk, petition, additions.Kind.FILE, "Xerimbabo, filiação", source=card)
    additions.add(clerk, petition, additions.Kind.REPLY, "Aqui é Zuleica Brandalise, da portaria noturna.")
    history.add_note(clerk, petition.pk, "Liguei para Zuleica.")
    withholding.cover(clerk, petition.pk, "portaria noturna")

    pdf = make_pdf(petition, letter=f"{dossiers.default_letter()} Ass.: Zuleica.", with_notes=True)

    traces = ["zuleica", "brandalise", "529.982", "zt@exemplo", "xerimbabo", "portaria noturna"]
    assert [trace for trace in traces if trace in pdf.everything] == []
    assert (pdf.pictures, list(pdf.files), pdf.text.count("Não incluído")) == ([], ["relato.txt"], 2)
    assert "remédio de pressão" in pdf.text and " ".join(dossiers.default_letter().split()) in pdf.text


def test_only_a_prosecutor_includes_a_protected_file_and_downloads_it(
    in_process, make_referred, attach, photo, clerk, prosecutor, make_pdf
):
    petition = make_referred(identity=Identity.WITHHELD, **PERSON)
    attach(petition, "rg-zuleica.jpg", photo)
    chosen = [attach(petition, "zuleica.pdf", SCAN).pk, attach(petition, "zuleica.mp3", b"ID3\x03").pk]
    for user, reason in [(clerk, "Prova."), (prosecutor, "")]:
        with pytest.raises(Refusal):
            dossiers.request_pdf(user, petition.pk, Options(attachment_ids=chosen, reason=reason))

    pdf = make_pdf(petition, attachment_ids=chosen, reason="São a prova.")

    assert len(pdf.pictures) == 2 and "3-anexo.mp3" in pdf.files
    assert "zuleica" not in pdf.everything and "laudo" not in pdf.everything
    assert history.events(petition).filter(action=dossiers.FILE_RELEASED).count() == 2
    with pytest.raises(Refusal):
        dossiers.fetch(clerk, petition.pk, Dossier.objects.get().pk)


def test_an_original_email_goes_only_when_ticked(in_process, make_referred, attach, make_pdf, clerk, client_for):
    petition = make_referred()
    original, text = attach(petition, "mensagem.EML", b"Subject: ABCD-EFGH-JKMN"), attach(petition, "a.txt", b"a")
    page = client_for(clerk).get(reverse("dossier", args=[petition.pk]))
    assert page.context["form"]["attachment_ids"].value() == [text.pk] and "vai inteiro" in page.text
    assert make_pdf(petition).files.keys() == {"relato.txt", "2-a.txt"}
    assert make_pdf(petition, attachment_ids=[original.pk]).files.keys() == {"relato.txt", "1-mensagem.EML"}


def test_a_file_that_cannot_be_shown_is_embedded_or_listed(
    in_process, make_referred, attach, make_pdf, monkeypatch
):
    monkeypatch.setattr(building, "DOWNLOAD_BYTES", 100)
    petition = make_referred()
    for name, data in [("a.pdf", b"%PDF-1.7 ..."), ("b.jpg", b"\xff\xd8\xff ..."), ("c.txt", b"c" * 95)]:
        attach(petition, name, data)
    pdf = make_pdf(petition)
    assert pdf.files.keys() == {"relato.txt", "1-a.pdf"}
    assert pdf.text.count("Grande demais ou ilegível") == Dossier.objects.get().omitted == 2


@pytest.mark.parametrize("change", ["cover", "secrecy", "removal"])
def test_an_earlier_pdf_is_withdrawn_when_more_is_hidden(
    in_process, change, make_referred, attach, clerk, make_pdf
):
    petition = make_referred()
    file = attach(petition, "a.txt", b"a")
    make_pdf(petition)
    {
        "cover": lambda: withholding.cover(clerk, petition.pk, "posto do bairro"),
        "secrecy": lambda: secrecy.impose_secrecy(clerk, petition.pk),
        "removal": lambda: attachments.remove(clerk, petition, [file.pk]),
    }[change]()
    with pytest.raises(Refusal):
        dossiers.fetch(clerk, petition.pk, Dossier.objects.get().pk)


def test_the_pages_make_it_without_parsing_and_audit_its_download(
    in_process, make_referred, clerk, client_for, make_user, other_unit
):
    petition, client = make_referred(), client_for(clerk)
    page = client.post(reverse("dossier", args=[petition.pk]), {"letter": "Segue."}, follow=True).text
    assert "Preparando o PDF" in page and "Segue." in page and not stored_pdfs()
    building.build_dossiers()
    url = reverse("dossier_download", args=[petition.pk, Dossier.objects.get().pk])
    assert url in client.get(reverse("dossier_status", args=[petition.pk])).text
    assert client_for(make_user(Role.PROSECUTOR, units=[other_unit])).get(url).status_code == 404
    assert "Segue." in Pdf(client.get(url).getvalue()).text
    assert AuditEntry.objects.get(action=dossiers.DOWNLOADED).user == clerk


def test_an_undecided_petition_has_none(make_petition, prosecutor):
    with pytest.raises(Refusal):
        dossiers.request_pdf(prosecutor, make_petition(blind=True).pk, Options())


def test_a_download_is_replaced_by_the_next_and_kept_a_week(in_process, make_referred, make_pdf, time_machine):
    pass_screening(petition := make_referred())
    make_pdf(petition)
    make_pdf(petition)
    assert stored_pdfs() == 1
    time_machine.move_to(timezone.now() + timedelta(days=8))
    building.build_dossiers()
    assert (stored_pdfs(), Dossier.objects.count()) == (0, 0)


def test_a_pdf_that_keeps_stopping_the_worker_fails_visibly(make_referred, prosecutor, monkeypatch, time_machine):
    def die(*arguments):
        raise SystemExit

    monkeypatch.setattr(isolated, "typeset", die)
    dossiers.request_pdf(prosecutor, make_referred().pk, Options())
    for _ in range(building.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            building.build_dossiers()
        building.build_dossiers()  # another worker leaves it alone
        time_machine.move_to(timezone.now() + building.LEASE)
    building.build_dossiers()
    assert Dossier.objects.get().status == Status.FAILED
