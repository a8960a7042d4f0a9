"""Writing e-mails, and putting them in a mailbox of a test's Dovecot."""

import secrets
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from imapclient import IMAPClient

ADDRESS = "zuleica@correio.example"
SUBJECT = "Falta de remédio"
BODY = "O posto do bairro está sem o remédio de pressão há dois meses."


def write(body=BODY, *, files=(), **headers):
    """A header's name has `_` for `-`, and None leaves it out."""
    message = EmailMessage()
    usual = {"From": f"Zuleica Conceição <{ADDRESS}>", "Subject": SUBJECT, "Date": formatdate()}
    for name, value in (usual | {"Message_ID": make_msgid(domain="correio.example")} | headers).items():
        if value is not None:
            message[name.replace("_", "-")] = value
    message.set_content(body)
    for name, data in files:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


class Account:
    """A new, empty mailbox."""

    def __init__(self, dovecot, folder="INBOX"):
        self.dovecot, self.folder, self.username = dovecot, folder, f"{secrets.token_hex(4)}@mp.example"

    @property
    def settings(self):
        """For `save_settings`. The worker needs the server's certificate in SSL_CERT_FILE."""
        where = {"host": "127.0.0.1", "port": self.dovecot.tls_port, "folder": self.folder}
        return where | {"is_on": True, "username": self.username, "secret": self.dovecot.password}

    @contextmanager
    def open(self):
        with IMAPClient("127.0.0.1", self.dovecot.port, ssl=False, timeout=60) as client:
            client.login(self.username, self.dovecot.password)
            yield client

    def put(self, *originals, received=None):
        with self.open() as client:
            for original in originals:
                client.append(self.folder, original, msg_time=received)
