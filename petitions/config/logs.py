"""Logs hold no petition text. It would get in through error messages, task arguments and addresses."""

import copy
import logging
import os
import traceback
from collections.abc import Mapping
from typing import Any

from petitions.config.paths import PACKAGE

OWN_CODE = (str(PACKAGE), str(PACKAGE.parent / "classifier"))
# They quote messages, results, errors and query strings in their lines.
QUOTING_LIBRARIES = ("celery", "kombu", "gunicorn")


class RedactingFormatter(logging.Formatter):
    """Says what failed and where, and leaves out the values."""

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.exc_text = None
        if isinstance(record.msg, BaseException):
            record.msg = describe(record.msg)
        if isinstance(record.args, Mapping):
            record.args = {k: v if k == "name" else _redact(v, record) for k, v in record.args.items()}
        elif record.args:
            record.args = tuple(_redact(value, record) for value in record.args)
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(_format_frames(error) + describe(error) for error in reversed(chain))


def describe(error: BaseException) -> str:
    """An error's kind, with the system's own words for it if there are any."""
    kind = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, OSError) and error.errno:
        return f"{kind} ({os.strerror(error.errno)})"
    code = getattr(error, "sqlite_errorname", None)
    return f"{kind} ({code})" if code else kind


def _format_frames(error: BaseException) -> str:
    """The frames in Triagem's code, and the last one."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames[:-1] if frame.filename.startswith(OWN_CODE)]
    return "".join(traceback.format_list(own + frames[-1:]))


def _redact(value: object, record: logging.LogRecord) -> object:
    if isinstance(value, BaseException):
        return describe(value)
    if record.name.startswith(QUOTING_LIBRARIES) and not isinstance(value, int | float):
        return "…"
    if hasattr(record, "request") and str(value).startswith("/"):  # a path may hold a one-time key
        match = record.request.resolver_match
        return f"/{match.route}" if match else "…"
    return value
