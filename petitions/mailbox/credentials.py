"""The mailbox's secret, and the token for which Microsoft trades it."""

from base64 import urlsafe_b64encode

import requests
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from petitions.mailbox.models import Mailbox

TOKEN_URL = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
SCOPE = "https://outlook.office365.com/.default"
SECONDS = 20


class CredentialsRefused(Exception):
    """Trying again soon would not help, and may lock the account."""


def encrypt(secret: str) -> str:
    """With `SECRET_KEY`, which is in neither the database nor its backups."""
    return _cipher().encrypt(secret.encode()).decode()


def secret_of(mailbox: Mailbox) -> str:
    try:
        return _cipher().decrypt(mailbox.encrypted_secret).decode()
    except InvalidToken:
        raise CredentialsRefused(_("The password was saved with another SECRET_KEY. Type it again.")) from None


def fetch_token(mailbox: Mailbox, secret: str) -> str:
    """The client credentials flow, in which no person signs in. Raises `OSError` if Microsoft does not answer."""
    form = {"grant_type": "client_credentials", "client_id": mailbox.client_id, "client_secret": secret}
    url = TOKEN_URL.format(tenant=mailbox.tenant)
    response = requests.post(url, form | {"scope": SCOPE}, timeout=SECONDS, allow_redirects=False)
    if response.status_code not in (400, 401):
        response.raise_for_status()
    answer = response.json()
    if not (token := answer.get("access_token")):
        reason = answer.get("error_description") or answer.get("error")
        raise CredentialsRefused(_("Microsoft refused the application: %(reply)s") % {"reply": reason})
    return token


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("mailbox secret", "", algorithm="sha256").digest()))
