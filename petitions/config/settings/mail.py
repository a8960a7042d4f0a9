"""Outgoing e-mail."""

import re
from email.utils import formataddr
from typing import Any

from petitions.config.settings.environment import env


def _mailer(url: str) -> dict[str, Any]:
    """django-environ reads the URL into the settings that MAILERS replaced."""
    parts = env.email_url_config(url)
    backend, options = parts["EMAIL_BACKEND"], {}
    if url.startswith("smtp"):
        backend = "petitions.office.smtp.EmailBackend"
        options = {
            "host": parts["EMAIL_HOST"],
            "port": parts["EMAIL_PORT"] or None,
            "username": parts["EMAIL_HOST_USER"],
            "password": parts["EMAIL_HOST_PASSWORD"],
            "use_tls": parts.get("EMAIL_USE_TLS", False),
            "use_ssl": parts.get("EMAIL_USE_SSL", False),
            "timeout": 10,
        }
    elif url.startswith("filemail"):
        options = {"file_path": parts["EMAIL_FILE_PATH"]}
    return {"BACKEND": backend, "OPTIONS": options}


def _sender(value: str) -> str:
    """Quote the name in `Triagem, MPPR <a@b>`, or its comma would make two addresses of it."""
    named = re.fullmatch(r'([^"<]*)<([ -~]+)>', value)
    return formataddr((named[1].strip(), named[2])) if named else value


_mail_url = env.str("EMAIL_URL", default="").strip()
MAIL_IS_SET_UP = bool(_mail_url)
MAILERS = {"default": _mailer(_mail_url or "dummymail://")}
SILENCED_SYSTEM_CHECKS = [] if MAIL_IS_SET_UP else ["mail.E001"]  # mail is optional
DEFAULT_FROM_EMAIL = _sender(env.str("EMAIL_FROM", default="").strip() or "triagem@localhost")
