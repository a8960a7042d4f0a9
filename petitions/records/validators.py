import re

from django.core.exceptions import ValidationError
from django.utils.formats import number_format
from django.utils.translation import gettext as _
from stdnum.br import cpf

MAX_CHARACTERS = 100_000

_LETTER = re.compile(r"[^\W\d_]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_BINARY = re.compile("[\x01-\x08\x0e-\x1b\ufffd]")


def validate_account(text: str) -> None:
    validate_storable(text)
    if not _LETTER.search(text):
        raise ValidationError(_("Write the account in words."))


def validate_storable(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        message = _("The account has %(length)s characters, and the limit is %(limit)s.")
        length, limit = (number_format(n, force_grouping=True) for n in (len(text), MAX_CHARACTERS))
        raise ValidationError(message % {"length": length, "limit": limit})
    # A few stray control characters come with text copied from PDFs.
    if _UNSTORABLE.search(text) or len(_BINARY.findall(text)) > max(3, len(text) // 10):
        raise ValidationError(_("This looks like the inside of a file, not text. Attach the file instead."))


def validate_cpf(number: str) -> None:
    if not cpf.is_valid(number) or len(set(cpf.compact(number))) == 1:
        raise ValidationError(_("This CPF is not valid. Check its digits, or leave it blank."))
