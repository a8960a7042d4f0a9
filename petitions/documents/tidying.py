"""Making a document's text fit to be stored and screened."""

import re

import ftfy
from django.utils.translation import gettext as _

from petitions.documents.result import Extract
from petitions.records.validators import MAX_CHARACTERS

CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffd-\uffff]")


def tidy(found: Extract) -> Extract:
    # Repairs mojibake and ligatures. Twice the limit leaves room for the blanks that go below.
    text = ftfy.fix_text(
        found.text[: 2 * MAX_CHARACTERS], uncurl_quotes=False, unescape_html=False, remove_control_chars=False
    )
    if len(found.text) > 2 * MAX_CHARACTERS:
        found.unread.append(_("The document is too long, so only its beginning was read."))
    if CONTROLS.search(text):
        found.unread.append(_("Some characters could not be read. Check the text."))
    text = re.sub("[\xad\u200b\u200c\u200e\ufeff]", "", CONTROLS.sub(" ", text)).replace("\xa0", " ")
    return Extract("\n".join(line.rstrip() for line in text.splitlines()), found.unread)
