import json
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import parsers
from rest_framework.exceptions import ParseError


class JSONParser(parsers.JSONParser):
    """Says what is wrong in the reader's language, and refuses text that no database could store."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            json.dumps(data, ensure_ascii=False).encode()
            return data
        except ParseError as error:
            if isinstance(cause := error.__context__, json.JSONDecodeError):
                message = _("The JSON is malformed at line %(lineno)s, column %(colno)s.") % vars(cause)
                raise ParseError(message) from None
            raise ParseError(_("The body is not JSON in UTF-8.")) from None
        except UnicodeEncodeError:
            raise ParseError(_("The JSON has half of a surrogate pair, such as a cut emoji.")) from None
        except RecursionError:
            raise ParseError(_("The JSON is nested too deeply.")) from None
