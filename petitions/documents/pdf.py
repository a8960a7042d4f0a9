"""A PDF's pages, filled-in fields, comments and embedded files."""

import ctypes
import math
import statistics
from collections.abc import Callable, Iterator

import pypdfium2
from django.utils.translation import gettext as _
from pypdfium2 import raw

from petitions.documents.result import Extract, Unreadable
from petitions.lib import limits

MARGIN = 0.15  # of a page's height. A picture wholly within the top or bottom one is a letterhead.
PICTURE_AREA = 0.04  # of a page. Less is a logo, a signature or a QR code.
_HYPHEN = "\ufffe"  # what PDFium puts for a hyphen and the line break after it
_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET)


def read(data: bytes, read_embedded: Callable[[bytes, str], Extract]) -> Extract:
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            pdf.init_forms()
            files = map(pdf.get_attachment, range(pdf.count_attachments()))
            return sum((read_embedded(bytes(file.get_data()), file.get_name()) for file in files), _pages(pdf))
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            return Extract("", [_("This PDF has a password, so its text could not be read.")])
        raise Unreadable from error


def _pages(pdf: pypdfium2.PdfDocument) -> Extract:
    texts, blank, pictured, with_files = [], [], [], []
    for index in range(min(len(pdf), limits.DOCUMENT_PAGES)):
        page = pdf[index]
        annotations, has_picture = list(_annotations(page)), _has_picture(page)
        if pdf.formenv:  # what was typed into a form is no part of its page until then
            page.flatten()
            page.close()
            page = pdf[index]
        text = _text(page)
        page.close()
        comments = [words for kind, words in annotations if kind not in _NOT_COMMENTS and words not in text]
        texts.append("\n".join([text, *dict.fromkeys(comments)]))
        kinds = {kind for kind, _words in annotations}
        if not texts[-1].strip():
            blank.append(index + 1)
        elif has_picture or raw.FPDF_ANNOT_INK in kinds:
            pictured.append(index + 1)
        if kinds & {raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND}:
            with_files.append(index + 1)

    if len(blank) == len(pdf):
        return Extract("", [_("This PDF has no text: it is probably a scan. Write the account yourself.")])
    listed = [
        (_("Pages with no text, perhaps scanned: %(pages)s."), blank),
        (_("Pages with a scan or picture that was not read: %(pages)s."), pictured),
        (_("Pages with an attached file that was not read: %(pages)s."), with_files),
    ]
    unread = [message % {"pages": ", ".join(map(str, pages))} for message, pages in listed if pages]
    if len(pdf) > len(texts):
        unread.append(_("Only the first %(count)s pages were read.") % {"count": len(texts)})
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        unread.append(_("This is an XFA form, whose fields were not read."))
    return Extract("\n\n".join(texts), unread)


def _text(page: pypdfium2.PdfPage) -> str:
    """PDFium reverses lines that it sees sideways, so the page is turned until most letters stand upright."""
    letters = page.get_textpage()
    angles = [raw.FPDFText_GetCharAngle(letters, index) for index in range(0, letters.count_chars(), 7)]
    upright = statistics.mode([round(-math.degrees(angle) / 90) % 4 * 90 for angle in angles] or [0])
    if upright != page.get_rotation():
        page.set_rotation(upright)
        letters = page.get_textpage()
    return letters.get_text_range().replace(_HYPHEN, "-\n")


def _has_picture(page: pypdfium2.PdfPage) -> bool:
    left, bottom, right, top = page.get_bbox()
    margin, area = MARGIN * (top - bottom), 0.0
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        box, container = picture.get_bounds(), picture.container
        while container:
            box, container = container.get_matrix().on_rect(*box), container.container
        if box[3] > bottom + margin and box[1] < top - margin:
            area += (box[2] - box[0]) * (box[3] - box[1])
    return area > PICTURE_AREA * (right - left) * (top - bottom)


def _annotations(page: pypdfium2.PdfPage) -> Iterator[tuple[int, str]]:
    """The kind and the words of each. pypdfium2 has no wrapper for annotations."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        size = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
        buffer = (ctypes.c_ushort * (size // 2))()
        raw.FPDFAnnot_GetStringValue(annotation, b"Contents", buffer, size)
        yield raw.FPDFAnnot_GetSubtype(annotation), bytes(buffer)[:-2].decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(annotation)
