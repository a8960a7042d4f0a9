"""Django's SMTP backend, with passwords in UTF-8 as RFC 4616 allows. `smtplib` takes only ASCII."""

import smtplib
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from django.core.mail.backends import smtp

DATA_SECONDS = 120  # for a large upload and its virus scan: giving up then leaves the message in doubt


class Smtp(smtplib.SMTP):
    before_data: Callable[[], None] | None = None  # called once the server has accepted the recipient

    def data(self, msg: Any) -> tuple[int, bytes]:
        if self.before_data:
            self.before_data()
            self.sock.settimeout(DATA_SECONDS)  # type: ignore[union-attr]
        return super().data(msg)

    def login(self, user: str, password: str, **options: Any) -> tuple[int, bytes]:
        if (user + password).isascii():
            return super().login(user, password, **options)
        self.ehlo_or_helo_if_needed()
        code, reply = self.docmd("AUTH PLAIN", b64encode(f"\0{user}\0{password}".encode()).decode())
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, reply)
        return code, reply


class SmtpSsl(Smtp, smtplib.SMTP_SSL):
    pass


class EmailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[Smtp]:
        return SmtpSsl if self.use_ssl else Smtp
