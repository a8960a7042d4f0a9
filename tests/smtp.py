"""A throw-away mail server on loopback."""

import asyncio
import threading

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.servers import free_port


class MailServer:
    """Runs inside `with`. It accepts everything, unless told to refuse or to hang."""

    def __init__(self):
        self.port = free_port()
        self.password = None  # any
        self.refusal = None
        self.unknown_addresses = set()
        self.answers = threading.Event()
        self.answers.set()
        self.logins, self.attempts, self.messages = [], [], []

    def __enter__(self):
        self.controller = Controller(
            self, "127.0.0.1", self.port, authenticator=self.authenticate, auth_require_tls=False
        )
        self.controller.start()
        return self

    def __exit__(self, *error):
        self.answers.set()
        self.controller.stop()

    @property
    def recipients(self):
        return sorted(address for message in self.messages for address in message.rcpt_tos)

    def authenticate(self, server, session, envelope, mechanism, credentials):
        self.logins.append(credentials.password.decode())
        return AuthResult(success=self.password in (None, self.logins[-1]), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.attempts.append(address)
        while not self.answers.is_set():
            await asyncio.sleep(0.01)
        if address in self.unknown_addresses:
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        self.messages.append(envelope)
        return "250 OK"
