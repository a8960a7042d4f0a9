"""Small documents, built in memory."""

import io
import zipfile

import docx
from PIL import Image

FONT = "/Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding>> >>"
TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def pdf(*pages, drawing="", page_options="", catalog="", more=()):
    """The smallest PDF with lines of text on each page. Readers rebuild the index that it lacks."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type /Catalog /Pages 2 0 R {catalog}>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)}>>",
    ]
    for n, text in enumerate(pages):
        lines = " T* ".join(f"({line}) Tj" for line in text.split("\n"))
        page = f"/MediaBox [0 0 595 842] /Resources <<{FONT}>> /Contents {4 + 2 * n} 0 R {page_options}"
        objects += [
            f"<</Type /Page /Parent 2 0 R {page}>>",
            stream(f"{drawing} BT /F 12 Tf 14 TL 50 500 Td {lines} ET"),
        ]
    return pdf_of([*objects, *more])


def pdf_of(objects):
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def pdf_picture(width, height, bottom):
    return f"q {width} 0 0 {height} 0 {bottom} cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def picture(format="JPEG"):
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), format)
    return file.getvalue()


def word_document(change=lambda document: None):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph("Peço\tprovidências.")
    document.add_table(1, 1).cell(0, 0).text = "Falta remédio."
    document.add_paragraph("Obrigada.")
    change(document)
    document.save(file)
    return file.getvalue()


def word_xml(body, namespace=TRANSITIONAL, **members):
    xml = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": xml, **members})


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"
