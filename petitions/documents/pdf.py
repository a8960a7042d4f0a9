"""A PDF's pages, typed or scanned, and its filled-in fields, comments and embedded files."""

import ctypes
import math
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pypdfium2
from django.utils.translation import gettext as _
from PIL import Image
from pypdfium2 import raw

from petitions.documents.result import Extract, Reader, Unreadable
from petitions.documents.scanning import Scanner
from petitions.lib import limits

MARGIN = 0.15  # of a page's height. A picture wholly within the top or bottom one is a letterhead.
PICTURE_AREA = 0.04  # of a page. Less is a logo, a signature or a QR code.
PIXELS = 3_900_000  # A4 at 200 dpi
STAMP = 500  # characters. A page with more typed text than this is more than a stamped scan.
_DRAWN = [raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]
_HYPHEN = "\ufffe"  # what PDFium puts for a hyphen and the line break after it
_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET)


def read(data: bytes, scanner: Scanner, read_embedded: Reader) -> Extract:
    try:
        with _opened(data) as pdf:
            files = map(pdf.get_attachment, range(pdf.count_attachments()))
            pages = _pages(pdf, scanner)
            return sum((read_embedded(bytes(file.get_data()), file.get_name()) for file in files), pages)
    except _Locked as error:
        return Extract("", [str(error)])


def count(data: bytes) -> int:
    with _opened(data) as pdf:
        return min(len(pdf), limits.DOCUMENT_PAGES)


def page(data: bytes, index: int = 0) -> Image.Image:
    with _opened(data) as pdf:
        return _render(pdf[index])


class _Locked(Unreadable):
    pass


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            pdf.init_forms()
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise _Locked(_("This PDF has a password, so its text could not be read.")) from error
        raise Unreadable from error


def _pages(pdf: pypdfium2.PdfDocument, scanner: Scanner) -> Extract:
    texts, blank, illegible, inked, with_files = [], [], [], [], []
    for index in range(min(len(pdf), limits.DOCUMENT_PAGES)):
        page = pdf[index]
        annotations, has_picture = list(_annotations(page)), _has_picture(page)
        if pdf.formenv:  # what was typed into a form is no part of its page until then
            page.flatten()
            page.close()
            page = pdf[index]
        text = _text(page)
        # A page with drawings and no text may have had its letters turned into outlines.
        is_scan = has_picture or (not text.strip() and any(page.get_objects(_DRAWN)))
        scanned = scanner.read(partial(_render, page), known=text) if is_scan else None
        page.close()
        comments = [words for kind, words in annotations if kind not in _NOT_COMMENTS and words not in text]
        texts.append("\n".join(filter(None, [text, scanned, *dict.fromkeys(comments)])))
        kinds = {kind for kind, _words in annotations}
        if scanned == "" and len(text) < STAMP:
            illegible.append(index + 1)
        elif not is_scan and not texts[-1].strip():
            blank.append(index + 1)
        if raw.FPDF_ANNOT_INK in kinds:
            inked.append(index + 1)
        if kinds & {raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND}:
            with_files.append(index + 1)

    if len(blank) == len(pdf) and not inked:
        return Extract("", [_("This document has no text.")])
    listed = [
        (_("Pages with no text: %(pages)s."), blank),
        (_("Pages with a scan or picture in which no text was found: %(pages)s."), illegible),
        (_("Pages with handwritten notes that were not read: %(pages)s."), inked),
        (_("Pages with an attached file that was not read: %(pages)s."), with_files),
    ]
    found = Extract("\n\n".join(texts))
    found.unread += [message % {"pages": ", ".join(map(str, pages))} for message, pages in listed if pages]
    if len(pdf) > len(texts):
        found.unread.append(_("Only the first %(count)s pages were read.") % {"count": len(texts)})
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        found.unread.append(_("This is an XFA form, whose fields were not read."))
    return found


def _render(page: pypdfium2.PdfPage) -> Image.Image:
    """At the same number of pixels whatever size it claims: a phone's scanner gives a page a point per pixel."""
    width, height = page.get_size()
    return page.render(math.sqrt(PIXELS / max(width * height, 1))).to_pil().convert("RGB")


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
