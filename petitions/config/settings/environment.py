"""The environment variables that several groups of settings share."""

from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured

from petitions.config.paths import DEFAULT_HOME

env = environ.FileAwareEnv()


def server_url(variable: str, *schemes: str) -> str:
    """An optional address. The error does not repeat it, since it may hold a password."""
    url = env.str(variable, default="")
    if url and url.partition("://")[0] not in schemes:
        raise ImproperlyConfigured(f"{variable} must start with {schemes[0]}://")
    return url


HOME = Path(env.str("TRIAGEM_HOME", default="") or DEFAULT_HOME).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

# The address at which people reach the app, for links in e-mail.
SITE_URL = env.str("TRIAGEM_URL", default="http://127.0.0.1:8000").rstrip("/")
# The one for citizens. If it is another host, no staff page answers there.
PUBLIC_URL = env.str("TRIAGEM_PUBLIC_URL", default="").rstrip("/") or SITE_URL
