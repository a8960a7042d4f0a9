"""Each reader, called in this process. `test_documents.py` goes through the child."""

import base64
import io
from contextlib import suppress
from email.message import EmailMessage

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from petitions.documents import ocr
from petitions.documents.formats import read
from petitions.documents.word import OLE
from petitions.lib.errors import Refusal
from tests.documents.samples import (
    FONT,
    pdf,
    pdf_of,
    pdf_picture,
    picture,
    run,
    stream,
    word_document,
    word_xml,
    zipped,
)

THREAT = "Ele me ameaçou de morte e não vai parar."


def letter(kind, body, headers=""):
    return f"From: a@mail.example\nContent-Type: {kind}\n{headers}\n".encode("cp1252") + body


def multipart(subtype, *parts):
    return letter(f"multipart/{subtype}; boundary=B", b"".join(b"--B\n%s\n" % part for part in parts) + b"--B--\n")


def encoded(kind, content):
    return letter(kind, base64.encodebytes(content), "Content-Transfer-Encoding: base64\n")


def test_a_pdf_gives_its_text_and_says_which_pages_have_none():
    found = read(pdf("Falta remédio.", "", "Peço ajuda."), "a.pdf")
    assert found.text == "Falta remédio.\n\nPeço ajuda."
    assert found.unread == ["a.pdf: Páginas sem texto: 2."]


def test_a_pdf_form_gives_what_was_typed_into_it():
    form = pdf_of(
        [
            f"<</Type /Catalog /Pages 2 0 R /AcroForm <</Fields [4 0 R] /DR <<{FONT}>> /DA (/F 12 Tf)>> >>",
            "<</Type /Pages /Kids [3 0 R] /Count 1>>",
            "<</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Annots [4 0 R]>>",
            "<</Type /Annot /Subtype /Widget /FT /Tx /T (relato) /V (Falta remédio.) /Rect [50 600 500 700]>>",
        ]
    )
    assert read(form, "a.pdf").text == "Falta remédio."


def test_a_docx_gives_its_paragraphs_and_tables_in_order():
    assert read(word_document(), "a.DOCX").text == "Peço\tprovidências.\nFalta remédio.\nObrigada."


def test_an_e_mail_gives_its_message_and_documents_but_not_its_sender():
    message = EmailMessage()
    message["From"], message["Subject"] = "zuleica@mail.example", "Denúncia"
    page = "<style>p {color: red}</style><p>Segue o\n<b>ofício</b>.</p><p>At&eacute; logo</p>"
    message.set_content(page, subtype="html", charset="iso-8859-1")
    message.add_attachment(pdf("Falta remédio."), maintype="application", subtype="pdf", filename="a.pdf")
    message.add_attachment(b"\xff\xd8\xff", maintype="image", subtype="jpeg", filename="foto.jpg")
    found = read(message.as_bytes(), "mensagem.EML")
    assert found.text == "Denúncia\n\nSegue o ofício.\n\nAté logo\n\nFalta remédio."
    assert found.unread == ["mensagem.EML: foto.jpg: Este anexo não foi lido. Abra-o para ver o que contém."]
    assert "foto" not in found.problems[0] and "não foi lido" in found.problems[0]


def test_a_forwarded_e_mail_is_read_too():
    inner, outer = EmailMessage(), EmailMessage()
    inner.set_content("Falta merenda.")
    inner.add_attachment(pdf("Lista."), maintype="application", subtype="pdf", filename="a.pdf")
    outer.set_content("Segue.")
    outer.add_attachment(inner)
    assert read(outer.as_bytes(), "a.eml").text == "Segue.\n\nFalta merenda.\n\nLista."


def test_a_text_too_long_for_the_form_is_cut_with_a_warning():
    found = read(b"Subject: x\n\n" + b"palavra " * 20_000, "a.eml")
    assert len(found.text) == 100_000 and "longo demais" in found.unread[0]


@pytest.mark.parametrize(
    ("content", "name"),
    [(b"%PDF-1.4 nothing", "a.pdf"), (word_document()[:2000], "a.docx"), (b"MZ", "a.pdf"), (b"\x00\x01", "a.eml")],
    ids=["pdf", "docx", "program", "eml"],
)
def test_what_is_not_a_document_is_refused(content, name):
    with pytest.raises(Refusal, match="danificado"):
        read(content, name)


@pytest.mark.parametrize("drawing", ["", "0 1 -1 0 595 0 cm", "0 -1 1 0 0 842 cm"])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_the_lines_of_a_pdf_stay_apart_and_in_order_however_it_is_turned(drawing, degrees):
    text = "Meu ex-\nmarido me ameaçou\nde morte."
    assert read(pdf(text, drawing=drawing, page_options=f"/Rotate {degrees}"), "a.pdf").text == text


def test_a_stamped_scan_is_read_or_reported_and_a_letterhead_is_not(monkeypatch):
    seen = iter([f"Protocolo 12\n{THREAT}", ""])
    monkeypatch.setattr(ocr, "read", lambda picture: next(seen))
    scan, letterhead = (pdf("Protocolo 12", drawing=pdf_picture(595, *box)) for box in [(842, 0), (100, 740)])
    assert read(scan, "a.pdf").text == f"Protocolo 12\n{THREAT}"
    assert read(scan, "a.pdf").unread == [
        "a.pdf: Páginas com digitalização ou imagem em que não se achou texto: 1."
    ]
    assert read(letterhead, "a.pdf").unread == []


def test_a_scans_wrapped_sentences_are_joined(monkeypatch):
    monkeypatch.setattr(ocr, "read", lambda picture: f"Senhor,\nsocorro.\n{THREAT} Peço\nproteção.\nObrigada.")
    found = read(pdf("", drawing=pdf_picture(595, 842, 0)), "a.pdf")
    assert found.text == f"Senhor,\nsocorro.\n{THREAT} Peço proteção.\nObrigada."


def test_a_pdf_gives_its_comments_and_embedded_files():
    comment = f"/Annots [<</Subtype /FreeText /Rect [50 50 500 90] /Contents ({THREAT})>>]"
    files = "/Names <</EmbeddedFiles <</Names [(a) <</F (b.pdf) /EF <</F 5 0 R>> >>]>> >>"
    document = pdf("Ofício.", page_options=comment, catalog=files, more=[stream(pdf("Laudo.").decode())])
    assert read(document, "a.pdf").text == f"Ofício.\n{THREAT}\n\nLaudo."


def test_a_docx_gives_its_header_and_reports_its_picture():
    def change(document):
        document.sections[0].header.paragraphs[0].text = "URGENTE"
        document.add_picture(io.BytesIO(picture()))

    found = read(word_document(change), "a.docx")
    assert found.text.startswith("URGENTE\n\nPeço")
    assert found.unread == ["a.docx: Há imagens, gráficos ou arquivos embutidos que não foram lidos."]


def test_a_strict_docx_with_a_broken_link_gives_its_text_boxes_and_footnotes():
    box = f"<w:txbxContent><w:p>{run('caixa')}</w:p></w:txbxContent>"
    body = (
        f"<w:p>{run('antes')}{box}<w:Fallback>{box}</w:Fallback><w:del>{run('não')}</w:del>{run('depois')}</w:p>"
    )
    members = {
        "word/_rels/document.xml.rels": '<Relationships><Relationship Id="1" Target="../NULL"/></Relationships>',
        "word/footnotes.xml": f"<w:footnotes><w:p>{run('nota')}</w:p></w:footnotes>",
    }
    document = word_xml(body, "http://purl.oclc.org/ooxml/wordprocessingml/main", **members)
    assert read(document, "a.docx").text == "antes\ncaixa\ndepois\n\nnota"


def test_a_password_and_an_old_format_are_named():
    assert "tem senha" in read(OLE + "EncryptedPackage".encode("utf-16-le"), "a.docx").unread[0]
    with pytest.raises(Refusal, match="formato antigo"):
        read(OLE + bytes(500), "a.doc")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "HEIF", "AVIF"])
def test_a_picture_with_no_text_says_so(format):
    found = read(picture(format), "foto")
    assert found.text == "" and found.unread[0].startswith("foto: Não se achou texto")


def test_an_odt_gives_its_text_and_notes_but_not_what_was_deleted_or_who_commented():
    body = (
        "<text:tracked-changes><text:p>apagado</text:p></text:tracked-changes><text:h>Ofício</text:h>"
        "<text:p>Falta<text:s/><text:span>remédio</text:span>.<office:annotation><dc:creator>Zuleica</dc:creator>"
        "<text:p>Urgente</text:p></office:annotation></text:p>"
    )
    found = read(
        zipped({"content.xml": f"<a>{body}</a>", "styles.xml": "<a><text:p>Rodapé</text:p></a>"}), "a.odt"
    )
    assert (found.text, found.unread) == ("Ofício\nFalta remédio.\nUrgente\n\nRodapé", [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_text_file_is_read_as_notepad_saves_it(encoding):
    assert read(f"{THREAT}\r\nAjudem.".encode(encoding), "a.txt").text == f"{THREAT}\nAjudem."


def test_a_spreadsheet_gives_the_rows_of_every_sheet():
    with xlsxwriter.Workbook(file := io.BytesIO()) as workbook:
        workbook.add_worksheet().write_row(0, 0, ["Insulina", "", 12, 0.5])
        workbook.add_worksheet()
        workbook.add_worksheet().write(3, 2, THREAT)
    assert read(file.getvalue(), "a.xlsx").text == f"Insulina | 12 | 0.5\n\n{THREAT}"


def test_an_exported_conversation_is_read_and_its_voice_notes_are_reported():
    found = read(
        zipped({"_chat.txt": THREAT, "voz.opus": b"OggS\0", "mais.zip": zipped({"a.txt": "Oi"})}), "a.zip"
    )
    assert found.text == THREAT
    assert "voz.opus: Áudios e vídeos não são lidos" in found.unread[0] and found.unread[1].endswith(": 1.")


def test_pictures_inside_documents_and_e_mails_are_read(monkeypatch):
    monkeypatch.setattr(ocr, "read", lambda picture: THREAT)
    Image.new("RGB", (50, 50)).save(file := io.BytesIO(), "PNG")
    files = {
        "a.docx": word_document(lambda document: document.add_picture(file)),
        "a.odt": zipped({"content.xml": "<a><draw:image/></a>", "Pictures/1.png": file.getvalue()}),
        "a.eml": multipart("mixed", encoded("image/png", file.getvalue())),
    }
    for name, content in files.items():
        found = read(content, name)
        assert found.text.endswith(THREAT) and found.machine_read and not found.unread


MAILS = {
    "no label": letter("text/plain", THREAT.encode("cp1252")),
    "utf-8 labelled latin-1": letter("text/plain; charset=iso-8859-1", THREAT.encode()),
    "latin-1 labelled utf-8": letter("text/plain; charset=utf-8", THREAT.encode("cp1252")),
    "unknown label": letter("text/plain; charset=unknown-8bit", THREAT.encode()),
    "utf-16": encoded("text/plain; charset=utf-16", THREAT.encode("utf-16")),
    "raw subject": letter("text/plain", b"", f"Subject: {THREAT}\n"),
    "flowed": letter("text/plain; format=flowed; delsp=yes", THREAT.replace("mor", " \nmor \n").encode()),
    "blank plain part": multipart("alternative", letter("text/plain", b" "), letter("text/html", THREAT.encode())),
    "blank html part": multipart("alternative", letter("text/plain", THREAT.encode()), letter("text/html", b"")),
    "both parts": multipart("alternative", *(letter(f"text/{k}", THREAT.encode()) for k in ("plain", "html"))),
    "inline file": multipart(
        "mixed", letter("text/plain", b""), letter("text/plain; name=a.txt", THREAT.encode())
    ),
    "forwarded subject": multipart("mixed", letter("message/rfc822", f"Subject: {THREAT}\n\n".encode())),
    "forwarded in base64": multipart("mixed", encoded("message/rfc822", letter("text/plain", THREAT.encode()))),
    "split by a span": letter("text/html", THREAT.replace("morte", "mor<span>te</span>").encode()),
    "after the page": letter("text/html", f"<html><body></body></html>{THREAT}".encode()),
    "deeply nested": letter("text/html", f"{'<div>' * 300}{THREAT}".encode()),
}


@pytest.mark.parametrize("name", MAILS)
def test_an_e_mail_is_read_however_it_was_written(name):
    found = read(MAILS[name], "a.eml")
    assert (found.text, found.unread) == (THREAT, [])


def test_an_e_mail_in_another_alphabet_goes_by_its_label():
    text = "Он угрожал мне смертью."
    assert read(letter("text/plain; charset=koi8-r", text.encode("koi8-r")), "a.eml").text == text


def test_html_blocks_and_cells_are_not_glued():
    html = b"um<div>dois</div>tres<p>quatro</p><table><tr><td>cinco<br>seis</td><td>sete</td></tr></table>"
    assert read(letter("text/html", html), "a.eml").text.split() == [
        "um",
        "dois",
        "tres",
        "quatro",
        "cinco",
        "seis",
        "sete",
    ]


def test_the_text_after_a_photo_is_read_and_each_unread_file_is_named():
    files = [encoded("image/jpeg; name=foto.jpg", picture()), encoded("application/pdf; name=laudo.pdf", pdf(""))]
    parts = [letter("text/plain", b"Segue."), *files, letter("text/plain", THREAT.encode())]
    found = read(multipart("mixed", *parts, encoded("audio/ogg; name=voz.ogg", b"OggS")), "a.eml")

    assert found.text == f"Segue.\n\n{THREAT}"
    assert [each.split(": ")[:2] for each in found.unread] == [
        ["a.eml", name] for name in ("foto.jpg", "laudo.pdf", "voz.ogg")
    ]


def test_html_with_nothing_to_show_is_no_error():
    assert "não tem texto" in read(letter("text/html", b"<!-- never closed"), "a.eml").unread[0]


def test_an_e_mail_cut_short_says_so():
    assert "está cortada" in read(MAILS["both parts"][:-20], "a.eml").unread[0]


SEEDS = [("a.pdf", pdf(THREAT)), ("a.docx", word_xml(run(THREAT))), *(("a.eml", mail) for mail in MAILS.values())]


@given(st.sampled_from(SEEDS[:2]) | st.sampled_from(SEEDS[2:]), st.randoms(use_true_random=False))
def test_a_damaged_file_is_read_or_refused(seed, random):
    name, data = seed[0], bytearray(seed[1])
    for _change in range(random.randint(1, 4)):
        at = random.randrange(len(data))
        data[at : at + random.randint(0, 3)] = random.randbytes(random.randint(0, 3))
    with suppress(Refusal):
        found = read(bytes(data), name)
        assert b"\0" not in found.text.encode() and (found.text or found.unread)
