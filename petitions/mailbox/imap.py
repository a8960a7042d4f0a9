"""A read-only IMAP session. Triagem never flags, moves or deletes a message."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from itertools import batched
from typing import NamedTuple

from django.utils.translation import gettext as _
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from petitions.jobs import heartbeats
from petitions.lib.limits import MEGABYTE
from petitions.mailbox import credentials
from petitions.mailbox.credentials import CredentialsRefused
from petitions.mailbox.models import Mailbox

MESSAGE_BYTES = 50 * MEGABYTE  # of a larger one, only this much is fetched
SECONDS = 30  # of silence from the server
LISTED_AT_ONCE = 500


class MailboxError(Exception):
    """Its message is for administrators, and holds no secret."""

    def __init__(self, message: str, *, refused: bool = False) -> None:
        super().__init__(message)
        self.refused = refused  # the credentials were


class Listed(NamedTuple):
    uid: int
    size: int
    received: datetime


class Session:
    def __init__(self, mailbox: Mailbox) -> None:
        self._secrets: list[str] = []
        self._client: IMAPClient = None
        self._folder = mailbox.folder
        with self._errors():
            self._sign_in(mailbox)

    def select(self) -> int:
        """Return the folder's UIDVALIDITY. Each poll selects it anew, or it might watch one that was replaced."""
        with self._errors():
            return int(self._client.select_folder(self._folder, readonly=True).get(b"UIDVALIDITY", 0))

    def close(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.shutdown()

    def list_after(self, last_uid: int, start: datetime) -> list[Listed]:
        """The messages with a higher UID, from a little before `start`: a server counts days in its own zone."""
        listed = []
        with self._errors():
            found = self._client.search(["UID", f"{last_uid + 1}:*", "SINCE", start.date() - timedelta(days=1)])
            new = [uid for uid in found if uid > last_uid]  # "n:*" always has the last message
            for uids in batched(new, LISTED_AT_ONCE, strict=False):
                heartbeats.advance()
                rows = self._client.fetch(uids, ["RFC822.SIZE", "INTERNALDATE"])
                listed += [Listed(uid, row[b"RFC822.SIZE"], row[b"INTERNALDATE"]) for uid, row in rows.items()]
        return listed

    def fetch(self, uid: int) -> bytes | None:
        """None if the message has been deleted or moved."""
        with self._errors():
            row = self._client.fetch([uid], [f"BODY.PEEK[]<0.{MESSAGE_BYTES}>"]).get(uid, {})
            if body := row.get(b"BODY[]<0>", row.get(b"BODY[]")):
                return body
            self._client.noop()
            if uid not in self._client.search(["UID", uid]):
                return None
            if body is None:
                raise IMAPClientError(f"No content for UID {uid}")
            return body

    def _sign_in(self, mailbox: Mailbox) -> None:
        self._secrets.append(secret := credentials.secret_of(mailbox))
        if mailbox.sign_in == Mailbox.SignIn.MICROSOFT:
            self._secrets.append(secret := credentials.fetch_token(mailbox, secret))
        tls, is_tls = ssl.create_default_context(), mailbox.security == Mailbox.Security.TLS
        self._client = IMAPClient(mailbox.host, mailbox.port, ssl=is_tls, ssl_context=tls, timeout=SECONDS)
        self._client.normalise_times = False
        if mailbox.security == Mailbox.Security.STARTTLS:
            self._client.starttls(tls)
        if mailbox.sign_in == Mailbox.SignIn.MICROSOFT:
            self._client.oauth2_login(mailbox.username, secret)
        elif (mailbox.username + secret).isascii():
            self._client.login(mailbox.username, secret)
        else:
            self._client.plain_login(mailbox.username, secret)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        """Any failure ends the session. The server's reply is passed on, less any secret that it repeats."""
        try:
            yield
        except (OSError, ValueError, KeyError, IMAPClientError, CredentialsRefused) as error:
            self.close()
            message = str(error) if isinstance(error, CredentialsRefused) else f"{type(error).__name__}: {error}"
            for secret in self._secrets:
                message = message.replace(secret, "•••")
            # The library also calls it a LoginError when the connection drops, or the server is not ready.
            is_passing = isinstance(error.__context__, IMAPClient.AbortError) or "[UNAVAILABLE]" in message
            if refused := isinstance(error, LoginError) and not is_passing:
                message = _("The server refused the sign-in: %(reply)s") % {"reply": message}
            raise MailboxError(message, refused=refused or isinstance(error, CredentialsRefused)) from None
