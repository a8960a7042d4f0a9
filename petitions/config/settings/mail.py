"""Outgoing e-mail."""

from typing import Any

from petitions.config.settings.environment import env


def _mailer(url: str) -> dict[str, Any]:
    """django-environ reads the URL into the settings that MAILERS replaced."""
    parts = env.email_url_config(url)
    options = {}
    if url.startswith("smtp"):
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
    return {"BACKEND": parts["EMAIL_BACKEND"], "OPTIONS": options}


_mail_url = env.str("EMAIL_URL", default="")
MAIL_IS_SET_UP = bool(_mail_url)
MAILERS = {"default": _mailer(_mail_url or "dummymail://")}
SILENCED_SYSTEM_CHECKS = [] if MAIL_IS_SET_UP else ["mail.E001"]  # mail is optional
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", default="triagem@localhost")
